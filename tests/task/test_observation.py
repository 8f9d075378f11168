import jax
import numpy as np
import pytest
from handmade import GRASS, WATER, advance, observe, plain, square, start, task_on

from neuralca_gym.task.chance import draw_conditions, forecast_of
from neuralca_gym.task.config import WeatherConfig
from neuralca_gym.task.observation import CHANNELS, action_mask, division_features

FIRE = square((24, 40), (24, 40))


def test_divisions_describe_a_fire_with_a_lake_to_its_west():
    task = task_on(plain(fuel=np.where(square((0, 64), (0, 24)), WATER, GRASS)))
    vector = np.asarray(observe(task, start(task, FIRE))["vector"])
    features = division_features(vector)
    # The ring round the fire has 68 cells, and 18 of them are water.
    np.testing.assert_allclose(features["edge"] * 32, [8, 9, 8, 9, 8, 4, 0, 4], atol=1e-4)
    assert features["crew_days"][0] == pytest.approx(8 * 30 / (17 * 20.1) / task.rules.crews.hours)
    mask = action_mask(vector, task.rules)
    assert mask[0].tolist() == [True] + 2 * [True, True, True, True, True, True, False, True]
    assert not mask[4, 9:].any()  # no line for the helicopter to support


def test_the_map_shows_things_where_they_are():
    task = task_on(plain(), values=square((5, 7), (50, 53)).astype(np.float32))
    state, _ = advance(task, start(task, FIRE, dryness=1e-4), np.array([0, 0, 1, 0, 0], np.int32))
    channels = dict(zip(CHANNELS, np.asarray(observe(task, state)["map"]), strict=True))
    np.testing.assert_array_equal(channels["p_fire"] > 127, FIRE)
    np.testing.assert_array_equal(channels["line"], 255 * state.works.dozer_line)
    np.testing.assert_array_equal(channels["values"], 255 * square((5, 7), (50, 53)))


def test_nothing_from_the_future_is_observed():
    task = task_on(plain())
    state, _ = advance(task, start(task, FIRE), np.zeros(5, np.int32))
    imagined = task.imagine(state, jax.random.key(1))
    for name in ("key", "waves"):
        assert (getattr(imagined.episode, name) != getattr(state.episode, name)).any()
    assert (imagined.episode.weather[1:] != state.episode.weather[1:]).all()
    jax.tree.map(np.testing.assert_array_equal, observe(task, imagined), observe(task, state))
    # And what is imagined owes nothing to the true future.
    again = task.imagine(task.imagine(state, jax.random.key(2)), jax.random.key(1))
    jax.tree.map(np.testing.assert_array_equal, again.episode, imagined.episode)


def test_weather_has_the_stated_spread_persistence_and_forecast_error():
    config = WeatherConfig(wind_ms=0, dryness=0.5)
    weather, errors, _ = jax.vmap(lambda key: draw_conditions(key, config, 10))(
        jax.random.split(jax.random.key(0), 2000)
    )
    east = np.asarray(weather[..., 0])
    np.testing.assert_allclose(east.std(axis=0), 1.2, rtol=0.06)
    assert np.corrcoef(east[:, 4], east[:, 5])[0, 1] == pytest.approx(0.7, abs=0.04)
    assert np.median(weather[..., 2]) == pytest.approx(0.5, rel=0.02)
    assert (forecast_of(weather, errors) - weather)[..., 1].std() == pytest.approx(0.6, rel=0.03)
