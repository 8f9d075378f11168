import jax
import jax.numpy as jnp
import numpy as np
import pytest
from handmade import plain, square

from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.model.adjoint import advance_for_fitting
from neuralca_gym.model.automaton import FireState, advance, ignite
from neuralca_gym.model.day import Weather, burn_blocks, day_spread, end_day, mean_speed
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.rates import Spread
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import load_model


@pytest.fixture(scope="module")
def model():
    return load_model()


def test_a_neighbour_counts_by_the_square_of_its_burning(model):
    half = jnp.asarray(0.5 * square((1, 2), (1, 2), (3, 3)))
    spread = Spread((jnp.full((3, 3), 0.8),) * 8, jnp.float32(0.9), jnp.float32(0), jnp.float32(1))
    fire = advance(FireState(1 - half, half), spread, model.with_settings(micro_steps=1).settings)
    assert fire.burning[0, 0] == pytest.approx(1 - np.exp(-0.8 * 0.25))
    assert fire.burning[1, 1] == pytest.approx(0.45)


@pytest.mark.parametrize(("wind", "dryness"), [(None, 1), ((0, 0), 2), ((3, 1), 1), ((0, 9), 0.4), ((2, 2), 4)])
def test_the_automaton_burns_the_ellipses_area(model, wind, dryness):
    shape, model = (260, 260), model.with_settings(ember_rate=0)
    ground, weather = prepare_ground(model, plain(shape, 122)), Weather.of(wind, dryness)
    (fire,) = simulate(model, ground, ignite(square((170, 171), (100, 101), shape)), [weather])
    radius = float(mean_speed(model, ground, weather)[0, 0]) / 30
    assert fire.p_fire.sum() == pytest.approx(np.pi * radius**2, rel=0.15)


def test_the_written_gradient_equals_the_derived_one(model):
    model = model.with_settings(hazard_cutoff=0)
    landscape, rng = generate_landscape(1, (24, 30)), np.random.default_rng(0)
    spread = day_spread(model, prepare_ground(model, landscape), Weather.of((2, -1), 0.5))
    fire, weights = ignite(0.9 * square((10, 14), (12, 16), (24, 30))), rng.normal(size=(2, 24, 30))
    derived, written = (
        jax.grad(lambda *inputs, run=run: (weights * jnp.stack(run(*inputs, model.settings))).sum(), (0, 1))(
            fire, spread
        )
        for run in (advance, advance_for_fitting)
    )
    for one, other in zip(jax.tree.leaves(derived), jax.tree.leaves(written), strict=True):
        np.testing.assert_allclose(other, one, atol=2e-3 * abs(one).max())


def test_fast_days_in_windows_equal_those_on_the_whole_grid(model):
    model, landscape = model.with_settings(ember_rate=5), generate_landscape(2, (150, 400))
    ground, fire = prepare_ground(model, landscape), ignite(square((70, 76), (20, 26), landscape.shape))
    weather = Weather.of((12, 1), 1.5)

    @jax.jit
    def whole_grid(key, fire, ground):
        after = burn_blocks(model, ground, weather, fire, jnp.ones(landscape.shape))
        return end_day(key, fire, after, ground, weather, ground.burnable, model.settings)[0]

    for day, windowed in enumerate(simulate(model, ground, fire, [weather] * 2, seed=4)):
        fire = whole_grid(jax.random.fold_in(jax.random.key(4), day), fire, ground)
        np.testing.assert_allclose(windowed, fire, atol=2e-3)
    assert (fire.p_fire[:, 26 + 100 :] > 0.5).any()  # further than two days of 50 micro-steps reach
