"""What every registered id promises through gym.make."""

import pickle
import warnings

import gymnasium as gym
import jax
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common import env_checker as sb3_checker

from neuralca_gym import HISTORICAL, SUPPRESSION, InputError
from neuralca_gym.wrappers import DiscreteOrders

IDS = [name for name in gym.registry if name.startswith("NeuralCA/")]


@pytest.fixture(params=IDS)
def make(request, small_fire):
    settings = {"fire": small_fire} if request.param == HISTORICAL else {}
    return lambda **more: gym.make(request.param, **settings, **more)


def play(env, seed, days=4):
    env.action_space.seed(seed)
    return [env.reset(seed=seed), *(env.step(env.action_space.sample()) for _ in range(days))]


def same(first, second):
    jax.tree.map(np.testing.assert_array_equal, first, second)


@pytest.mark.parametrize("actions", ["divisions", "segments"])
def test_both_checkers_pass_without_a_warning(make, actions, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = make(actions=actions, render_mode="rgb_array").unwrapped
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)
        sb3_checker.check_env(env)


def test_a_seed_reproduces_an_episode_and_another_does_not(make):
    first = play(make(), 3)
    same(first, play(make(), 3))
    assert first[-1][1] != play(make(), 4)[-1][1]


def test_a_saved_state_and_a_pickle_go_on_alike(make):
    env = make()
    morning = play(env, 1, days=1)[-1][0]
    state, copy, action = env.unwrapped.get_state(), pickle.loads(pickle.dumps(env)), env.action_space.sample()
    expected = env.step(action)
    same(copy.step(action), expected)
    same(env.unwrapped.set_state(state), morning)
    same(env.step(action), expected)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ([0, 0], "shape"),
        ([0, 0, 17, 0, 0], "holds 17"),
        ([0.5] * 5, "whole number"),
        ([np.nan] * 5, "nan"),
        ("north", "numbers"),
    ],
)
def test_an_action_outside_the_space_is_refused(action, message):
    env = gym.make(SUPPRESSION).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match=message):
        env.step(action)


def test_options_set_the_ignition_the_perimeter_and_the_weather():
    env = gym.make(SUPPRESSION).unwrapped
    env.reset(
        seed=0, options={"ignition": (40, 90), "weather": {"wind_ms": [3, 5], "wind_from_deg": 270, "dryness": 0.4}}
    )
    state = env.get_state()
    assert np.argwhere(state.fire.burning).mean(axis=0) == pytest.approx((40, 90), abs=3)
    np.testing.assert_allclose(state.episode.weather[:3], [[3, 0, 0.4], [5, 0, 0.4], [5, 0, 0.4]], atol=1e-5)

    perimeter = np.zeros((128, 128), bool)
    perimeter[60:70, 20:50] = True
    env.reset(seed=0, options={"perimeter": perimeter})
    state = env.get_state()
    burnable = env.world.map_at(tuple(state.episode.offset))[0].burnable
    np.testing.assert_array_equal(state.fire.burning, perimeter & burnable)


@pytest.mark.parametrize(
    "options",
    [
        {"ignition": (128, 0)},
        {"perimeter": np.ones((4, 4))},
        {"wind": 3},
        {"weather": {"wind_ms": -9999, "wind_from_deg": 0, "dryness": 1}},
    ],
)
def test_wrong_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        gym.make(SUPPRESSION).reset(options=options)


def test_the_splits_share_no_ground():
    train, test = (gym.make(SUPPRESSION, split=split).unwrapped.world.landscapes for split in ("train", "test"))
    assert not {landscape.elevation.tobytes() for landscape in train} & {
        landscape.elevation.tobytes() for landscape in test
    }


def test_discrete_orders_make_the_same_day():
    env, wrapped = gym.make(SUPPRESSION), DiscreteOrders(gym.make(SUPPRESSION))
    sb3_checker.check_env(wrapped)
    env.reset(seed=2)
    wrapped.reset(seed=2)
    observation, reward, *_ = env.step(np.array([1, 5, 11, 0, 2]))
    steps = [wrapped.step(order) for order in (1, 5, 11, 0, 2)]
    assert [step[1] for step in steps] == [0, 0, 0, 0, reward]
    assert np.flatnonzero(steps[1][0]["orders"]).tolist() == [1, 17 + 5]
    np.testing.assert_array_equal(steps[-1][0]["map"], observation["map"])


def test_an_episode_on_real_ground_has_its_towns_at_risk(shared):
    env = gym.make(SUPPRESSION, landscape=shared / "landscapes/napa", render_mode="rgb_array")
    steps = play(env, 0)
    assert steps[-1][-1]["burned_ha"] > steps[0][-1]["burned_ha"] > 0
    assert env.render().shape[2] == 3
    world = env.unwrapped.world
    values = np.asarray(world.task.site.values) > 0
    assert values.any() and (world.landscapes[0].fuel_model[values] == 91).all()
