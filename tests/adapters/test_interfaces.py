"""The four interfaces are shells round one task."""

import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium as gym
import jax
import numpy as np
import pytest
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from neuralca_gym import SUPPRESSION, InputError, make_jax, make_sb3_vec
from neuralca_gym.task.task import Task

ACTIONS = np.random.default_rng(0).integers(17, size=(34, 3, 5))  # more days than an episode can last


def alike(first, second):
    """Up to rounding, which differs between compiled programs."""
    assert abs(first["map"].astype(int) - second["map"]).mean() < 0.01
    np.testing.assert_allclose(first["vector"], second["vector"], atol=1e-3)


def pick(observations, index):
    return {name: np.asarray(values[index]) for name, values in observations.items()}


@pytest.fixture(scope="module")
def reference():
    """For seeds 7, 8 and 9 and each day: gym.make's step, and the observation after any reset."""
    runs = []
    for index in range(3):
        env, steps = gym.make(SUPPRESSION), []
        env.reset(seed=7 + index)
        for action in ACTIONS[:, index]:
            step = env.step(action)
            steps.append((step, env.reset()[0] if step[2] or step[3] else step[0]))
        runs.append(steps)
    return list(zip(*runs, strict=True))


def test_sb3_follows_gym_make_through_resets(reference):
    envs = make_sb3_vec(SUPPRESSION, 3, seed=7)
    envs.reset()
    for actions, expected in zip(ACTIONS, reference, strict=True):
        observations, rewards, dones, infos = envs.step(actions)
        for index, ((last, reward, terminated, truncated, info), following) in enumerate(expected):
            alike(pick(observations, index), following)
            assert (rewards[index], dones[index]) == (pytest.approx(reward), terminated or truncated)
            assert infos[index]["TimeLimit.truncated"] == truncated
            assert info.items() <= infos[index].items()
            if dones[index]:
                alike(infos[index]["terminal_observation"], last)
    assert np.stack(envs.env_method("action_masks")).shape == (3, 85)


def test_jax_follows_gym_make_through_resets_under_vmap_and_scan(reference):
    @jax.jit
    def run(env, keys):
        def day(states, actions):
            step = jax.vmap(env.step_and_reset)(states, actions)
            return step.state, step[1:4]

        return jax.lax.scan(day, jax.vmap(env.reset)(keys)[0], ACTIONS)[1]

    observations, rewards, terminated = run(make_jax(SUPPRESSION), jax.vmap(jax.random.key)(np.arange(7, 10)))
    for day, expected in enumerate(reference):
        for index, (step, following) in enumerate(expected):
            alike(pick(observations, (day, index)), following)
            assert (rewards[day, index], terminated[day, index]) == (pytest.approx(step[1], abs=1e-4), step[2])


@pytest.mark.parametrize("size", [128, 48])  # slices of one environment, and vmapped slices
@pytest.mark.parametrize("mode", AutoresetMode)
def test_make_vec_equals_gymnasiums_own_loop(mode, size):
    ours = gym.make_vec(SUPPRESSION, 3, autoreset_mode=mode, size=size)
    theirs = SyncVectorEnv([partial(gym.make, SUPPRESSION, size=size)] * 3, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    alike(ours.reset(seed=7)[0], theirs.reset(seed=7)[0])
    endings = 0
    for actions in ACTIONS:
        got, expected = ours.step(actions), theirs.step(actions)
        alike(got[0], expected[0])
        np.testing.assert_allclose(got[1:4], expected[1:4], atol=1e-4)
        assert got[4].keys() == expected[4].keys()
        np.testing.assert_allclose(got[4]["burned_ha"], expected[4]["burned_ha"], rtol=1e-4)
        ended = got[2] | got[3]
        endings += ended.sum()
        if mode is AutoresetMode.SAME_STEP and ended.any():
            alike(got[4]["final_obs"][ended.argmax()], expected[4]["final_obs"][ended.argmax()])
        if mode is AutoresetMode.DISABLED and ended.any():
            alike(ours.reset(options={"reset_mask": ended})[0], theirs.reset(options={"reset_mask": ended})[0])
    assert endings >= 3


def test_a_vector_environment_pickles():
    envs = gym.make_vec(SUPPRESSION, 3)
    envs.reset(seed=0)
    alike(pickle.loads(pickle.dumps(envs)).step(ACTIONS[0])[0], envs.step(ACTIONS[0])[0])


def test_spawned_workers(reference):
    envs = AsyncVectorEnv([partial(gym.make, f"neuralca_gym:{SUPPRESSION}")], context="spawn")
    envs.reset(seed=7)
    alike(pick(envs.step(ACTIONS[0, :1])[0], 0), reference[0][0][0][0])
    envs.close()


def test_a_step_is_traced_once(monkeypatch):
    traces, advance = [], Task.advance
    monkeypatch.setattr(Task, "advance", lambda *arguments: traces.append(1) or advance(*arguments))
    for envs in (
        gym.make_vec(SUPPRESSION, 3, horizon_days=3),
        gym.make_vec(SUPPRESSION, 3, horizon_days=3, split="test"),
    ):
        envs.reset()
        for actions in ACTIONS[:9]:
            envs.step(actions)
    assert len(traces) == 1


def test_windows_on_a_large_map_give_the_whole_grids_result():
    settings = {"size": (200, 260), "weather": {"dryness": 1.5}, "end_on_escape": False}
    env, pure = gym.make(SUPPRESSION, **settings), make_jax(SUPPRESSION, **settings)
    state, observation = pure.reset(jax.random.key(1))
    alike(env.reset(seed=1)[0], jax.device_get(observation))
    for action in ACTIONS[:6, 0]:
        step, (observation, reward, *_) = pure.step(state, action), env.step(action)
        state = step.state
        alike(observation, jax.device_get(step.observation))
        assert reward == pytest.approx(float(step.reward), abs=1e-4)
    assert np.ptp(state.box, axis=0).max() > 128
    np.testing.assert_allclose(env.unwrapped.get_state().fire, state.fire, atol=1e-3)


def test_too_large_a_batch_is_refused():
    with pytest.raises(InputError, match="above the limit"):
        gym.make_vec(SUPPRESSION, 10**9)


def test_importing_the_package_loads_no_jax():
    check = "import sys, neuralca_gym, neuralca_gym.cli; assert 'jax' not in sys.modules and 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[2])
