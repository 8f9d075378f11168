"""What each id does in this minor version. A change that fails here raises that, and goes in the changelog."""

import gymnasium as gym
import numpy as np
import pytest
from made_fires import disc, drawn_fire

import neuralca_gym  # noqa: F401 (registers the environments)
from neuralca_gym.data.generator import generate_landscape

SHAPE = (90, 110)
DIVISIONS = [[1, 2, 11, 4, 5], [3, 12, 5, 6, 7], [8, 7, 6, 13, 1]]
SEGMENTS = [[1, 0.3, 0.2, 0.5] * 3 + [1, -0.3, 0.2, 0.5] * 2, [0.6, -0.4, 0, 1] * 5, [1, 0, -0.5, 0] * 5]

# Settings, actions, and for each day: burned_ha, the reward, the vector's sum of sizes, the map's sum in thousands
PINNED = {
    "NeuralCA/Suppression-v0": [
        ({}, DIVISIONS, [(113.8, -0.3245, 132.0, 2137), (151.8, -0.1731, 146.0, 2174), (203.1, -0.1995, 155.1, 2222)]),
        (
            {"actions": "segments"},
            SEGMENTS,
            [(113.8, -0.3246, 137.8, 2138), (165.2, -0.161, 157.5, 2182), (252.9, -0.2723, 164.8, 2261)],
        ),
    ],
    "NeuralCA/Historical-v0": [
        (
            {"start": 0},
            DIVISIONS,
            [(138.6, -0.3741, 178.1, 2255), (514.0, -1.5641, 155.6, 2773), (789.4, -0.097, 59.9, 3046)],
        ),
        (
            {"start": 2},
            DIVISIONS,
            [(64.3, -0.2257, 112.3, 2144), (99.5, -0.1673, 141.9, 2199), (133.3, -0.1647, 151.1, 2256)],
        ),
    ],
}


@pytest.mark.parametrize("env_id", [name for name in gym.registry if name.startswith("NeuralCA/")])
@pytest.mark.parametrize("case", [0, 1])
def test_a_trajectory_is_as_pinned(env_id, case):
    settings, actions, expected = PINNED[env_id][case]
    if "start" in settings:
        perimeters = [disc(SHAPE, radius) for radius in range(5, 21, 3)]
        settings = settings | {"fire": drawn_fire(generate_landscape(3, SHAPE), perimeters, wind=(2, 1))}
    env = gym.make(env_id, **settings)
    env.reset(seed=0)
    days = [
        (info["burned_ha"], reward, abs(observation["vector"]).sum(), observation["map"].sum() / 1000)
        for observation, reward, _, _, info in map(env.step, actions)
    ]
    np.testing.assert_allclose(days, expected, rtol=3e-3)  # processors round differently
