"""Invariants over random ground, weather and actions."""

import jax
import numpy as np
import pytest
from handmade import advance, observe, outcome, start, task_on

from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.model.storage import load_model

SHAPE = (17, 83)
EXTREME = {
    "actions": "segments",
    "crews": {"count": 1, "hours": 0},
    "dozers": {"count": 3, "hours": 24, "holds_flame_m": 0.01},
    "tankers": {"count": 0},
    "helicopters": {"knockdown": 1},
    "incident": {"rate_noise": 1, "breach_chance": 1},
    "reward": {"value_distance_m": 0},
}


@pytest.mark.parametrize("settings", [{"incident": {"breach_chance": 0.02}}, EXTREME], ids=["usual", "extreme"])
@pytest.mark.parametrize("seed", range(5))
def test_invariants(seed, settings):
    random, landscape = np.random.default_rng(seed), generate_landscape(seed, SHAPE)
    task = task_on(landscape, load_model(), random.random(SHAPE, np.float32), **settings)
    perimeter = random.random(SHAPE) < random.choice([0.002, 0.02, 1])  # on the border too
    dryness, wind = random.choice([0, 0.5, 10]), random.choice([0, 3, 40]) * random.uniform(-1, 1, 2)
    state, total = jax.device_get(start(task, perimeter, dryness, wind, seed)), 0
    for _ in range(5):
        action = random.uniform(-1, 1, 20).astype(np.float32) if settings is EXTREME else random.integers(17, size=5)
        before, state = state, jax.device_get(advance(task, state, action)[0])
        fire, result = state.fire, outcome(task, state)
        total += float(result.reward)
        assert np.isfinite(observe(task, state)["vector"]).all() and result.reward <= 1e-6
        assert min(fire.unburned.min(), fire.burning.min(), fire.burned.min()) >= -1e-5
        assert (fire.p_fire >= before.fire.p_fire).all() and not fire.p_fire[~landscape.burnable].any()
        line = np.asarray(state.works.line) > 0
        np.testing.assert_array_equal(fire.p_fire[line], before.fire.p_fire[line])
        assert (line | state.works.breached)[np.asarray(before.works.line) > 0].all()
    whole_map = landscape.burnable.sum() * 0.09 * 2000 + float(task.site.values.sum()) * 5000
    assert -total * 1e6 - state.tally.cost_usd <= whole_map * (1 + 1e-5)
