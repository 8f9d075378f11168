import gymnasium as gym
import jax
import numpy as np

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import BASELINES
from neuralca_gym.baselines.evaluation import evaluate
from neuralca_gym.baselines.heuristic import heuristic
from neuralca_gym.baselines.planner import plan


def test_orders_do_not_depend_on_the_true_future():
    env = gym.make(SUPPRESSION).unwrapped
    vector = env.reset(seed=0)[0]["vector"]
    vector = env.step(heuristic(vector, env.rules))[0]["vector"]
    state = env.get_state()
    episode, ahead = state.episode, (np.arange(len(state.episode.weather)) >= 1)[:, None]
    other = episode._replace(
        key=episode.key + 1,
        weather=np.where(ahead, episode.weather * [-3, -3, 4], episode.weather).astype(np.float32),
        forecast=np.concatenate([episode.forecast[:2], 2 * episode.forecast[2:]]),
        waves=1 - episode.waves,
    )
    states = state, state._replace(episode=other)
    orders = [plan(env.world.task, one, vector, jax.random.key(0)) for one in states]
    assert orders[0].any() and orders[0].tolist() == orders[1].tolist()

    burned = []
    for one in states:
        env.set_state(one)
        burned.append(env.step(orders[0])[-1]["burned_ha"])
    assert burned[1] > 1.2 * burned[0]


def test_it_loses_less_than_the_heuristic():
    task = build_world(SUPPRESSION).task
    planned, usual = (evaluate(BASELINES[name], task, range(12))["return"] for name in ("planner", "heuristic"))
    assert planned.mean() > 0.85 * usual.mean()
