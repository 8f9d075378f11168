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
        ({}, DIVISIONS, [(139.9, -0.3768, 152.3, 2010), (199.1, -0.2154, 146.8, 2145), (305.9, -0.3107, 175.0, 2260)]),
        (
            {"actions": "segments"},
            SEGMENTS,
            [(140.8, -0.3786, 158.1, 2011), (226.4, -0.2293, 181.4, 2157), (351.8, -0.348, 188.6, 2271)],
        ),
    ],
    "NeuralCA/Historical-v0": [
        (
            {"start": 0},
            DIVISIONS,
            [(40.2, -0.1773, 84.7, 2072), (59.9, -0.1365, 105.5, 2002), (82.8, -0.1428, 119.5, 1941)],
        ),
        (
            {"start": 2},
            DIVISIONS,
            [(75.3, -0.2476, 107.6, 1781), (90.0, -0.1265, 114.2, 1761), (96.9, -0.1108, 123.2, 1739)],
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
