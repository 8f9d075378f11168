import jax
import jax.numpy as jnp
import numpy as np
import oracle
import pytest
from handmade import SETTINGS, WATER, plain, square, uniform_model

from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.model.automaton import advance, ignite
from neuralca_gym.model.day import Weather, day_spread, die_down, end_day
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.spotting import throw_embers
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.weights import Model


def random_model(seed, settings):
    model = Model.initial(jax.random.key(seed), settings)
    return model.replace(params=model.params | {"output_bias": jnp.array([-2.0, 0, 0, 0, 0, 0])})


@jax.jit
def one_day(model, ground, fire, weather):
    after = advance(fire, day_spread(model, ground, weather), model.settings)
    return die_down(after, ground, weather.dryness, model.settings)


def test_one_micro_step_by_hand():
    model = uniform_model(0.25, micro_steps=1, p_continue=0.9)
    ground = prepare_ground(model, plain((3, 4)))
    fire = one_day(model, ground, ignite(square((1, 2), (1, 2), (3, 4))), Weather.of([10.0, 0.0]))
    # V = 1, so a neighbour at angle t to the wind has hazard 0.25 exp(1) exp(cos t - 1).
    ahead, oblique, beside, rear, behind = (1 - np.exp(-0.25 * np.exp(np.cos(t))) for t in np.arange(5) * np.pi / 4)
    expected = [[rear, beside, oblique, 0], [behind, 0.9, ahead, 0], [rear, beside, oblique, 0]]
    np.testing.assert_allclose(fire.burning, expected, atol=1e-6)
    assert fire.burned[1, 1] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("shape", "settings"),
    [((37, 150), Settings()), ((61, 23), Settings(wind_channels=4, wind_convolved=False, hazard_cutoff=1e-5))],
)
def test_the_fast_path_equals_the_oracle(shape, settings):
    landscape, model, random = generate_landscape(2, shape), random_model(1, settings), np.random.default_rng(0)
    perimeter = square((15, 20), (10, 14), shape)
    winds = random.normal(0, 3, (2, 2, *shape)).astype(np.float32)
    expected = oracle.start(perimeter)
    days = simulate(model, prepare_ground(model, landscape), ignite(perimeter), map(Weather.of, winds))
    for fire, wind in zip(days, winds, strict=True):
        expected = oracle.day(
            oracle.weights_of(model), oracle.layers_of(landscape), wind, expected, cutoff=settings.hazard_cutoff
        )
        np.testing.assert_allclose([fire.unburned, fire.burning, fire.burned], expected, atol=2e-3)
        np.testing.assert_allclose(fire.unburned + fire.burning + expected[2], 1, atol=2e-3)
    assert fire.p_fire.sum() > 10 * perimeter.sum()


def test_uniform_wind_equals_the_same_wind_as_a_field():
    model = random_model(0, SETTINGS)
    ground = prepare_ground(model, generate_landscape(0, (40, 56)))
    fire, wind = ignite(square((18, 22), (20, 24), (40, 56))), np.array([3.0, -2.0])
    uniform = one_day(model, ground, fire, Weather.of(wind))
    field = one_day(model, ground, fire, Weather.of(np.broadcast_to(wind[:, None, None], (2, 40, 56))))
    np.testing.assert_allclose(uniform, field, atol=2e-3)


@pytest.mark.parametrize("seed", range(6))
def test_invariants_on_random_ground(seed):
    random, model, landscape = (
        np.random.default_rng(seed),
        random_model(seed, SETTINGS),
        generate_landscape(seed, (40, 56)),
    )
    ground, fire = prepare_ground(model, landscape), ignite((random.random((40, 56)) < 0.01) & landscape.burnable)
    for _ in range(3):
        before, fire = fire, one_day(model, ground, fire, Weather.of(random.normal(0, 8, 2), random.uniform(0, 3)))
        assert min(fire.unburned.min(), fire.burning.min(), fire.burned.min()) >= -1e-5
        assert (fire.p_fire >= before.p_fire).all()
        assert not fire.p_fire[~landscape.burnable].any()


def test_a_batch_equals_its_members():
    model = random_model(0, SETTINGS)
    grounds = [prepare_ground(model, generate_landscape(seed, (40, 56))) for seed in range(3)]
    fires = [ignite(square((row, row + 3), (20, 24), (40, 56))) for row in (0, 10, 30)]
    weathers = [Weather.of([speed, 1.0], 0.5) for speed in (-3.0, 0.0, 5.0)]
    stacked = [jax.tree.map(lambda *parts: jnp.stack(parts), *trees) for trees in (grounds, fires, weathers)]
    together = jax.vmap(one_day, (None, 0, 0, 0))(model, *stacked)
    for index, member in enumerate(zip(grounds, fires, weathers, strict=True)):
        np.testing.assert_allclose(together.unburned[index], one_day(model, *member).unburned, atol=2e-3)


def test_the_gradient_matches_finite_differences():
    model = uniform_model(0.03, hazard_cutoff=0, burnout_cutoff=0)
    ground, fire = prepare_ground(model, plain((24, 24))), ignite(square((11, 13), (11, 13), (24, 24)))

    def area(dryness):
        return one_day(model, ground, fire, Weather.of([1.0, 0.0], dryness)).p_fire.sum()

    assert jax.grad(area)(0.4) == pytest.approx(float(area(0.41) - area(0.39)) / 0.02, rel=0.01)


def test_a_fire_with_no_fuel_ahead_goes_out():
    island = square((20, 30), (20, 30))
    model = uniform_model(0.05)
    ground = prepare_ground(model, plain(fuel=np.where(island, 102, WATER)))
    *_, fire = simulate(model, ground, ignite(square((24, 26), (24, 26))), [Weather.of(None)] * 5)
    assert not fire.burning.any()
    np.testing.assert_array_equal(fire.p_fire > 0.5, island)


def test_windows_lose_no_fire_even_when_it_outruns_them():
    shape, model = (150, 330), uniform_model(0.3, ember_rate=3, ember_distance_m=1500)
    ground, fire = prepare_ground(model, plain(shape)), ignite(square((70, 74), (20, 24), shape))
    weather = Weather.of([5.0, 0.0])

    @jax.jit
    def whole_grid(key, fire, ground):
        after = advance(fire, day_spread(model, ground, weather), model.settings)
        return end_day(key, fire, after, ground, weather, ground.burnable, model.settings)[0]

    for day, windowed in enumerate(simulate(model, ground, fire, [weather] * 3, seed=4)):
        fire = whole_grid(jax.random.fold_in(jax.random.key(4), day), fire, ground)
        np.testing.assert_allclose(windowed, fire, atol=1e-5)
    assert fire.p_fire[:, 24 + 150 :].any()  # further than three days' micro-steps reach


def test_a_cell_does_not_depend_on_the_window_round_it():
    model, landscape, weather = load_model(), generate_landscape(3, (140, 150)), Weather.of([2.0, 1.0])
    whole = np.stack(day_spread(model, prepare_ground(model, landscape), weather).rates)
    part = np.stack(day_spread(model, prepare_ground(model, landscape.crop(80, 80, 50, 66)), weather).rates)
    np.testing.assert_allclose(part[:, 15:-15, 15:-15], whole[:, 95:115, 95:131], rtol=1e-3)  # relief looks 12 cells


@pytest.mark.parametrize(("cell_m", "number", "flight"), [(30, 1.8, 19), (60, 7.2, 9.5)])
def test_embers_fly_downwind_from_new_burn_in_the_stated_number(cell_m, number, flight):
    settings = SETTINGS.model_copy(update={"ember_rate": 20.0, "ember_distance_m": 600.0})
    before, after = (
        ignite(np.zeros((64, 64))),
        ignite(square((30, 40), (20, 30))),
    )  # 9 ha of 30 m cells, so 1.8 embers at 5 m/s
    keys = jax.random.split(jax.random.key(0), 2000)
    embers = jax.vmap(lambda key: throw_embers(key, before, after, jnp.array([0.0, 5.0]), False, cell_m, settings))(
        keys
    )
    assert embers.alight.sum(axis=1).mean() == pytest.approx(number, rel=0.05)
    row, column = np.median(np.asarray(embers.cells)[embers.alight], axis=0)
    assert (row, column) == (pytest.approx(34.5 - flight, abs=2), pytest.approx(24.5, abs=1))
