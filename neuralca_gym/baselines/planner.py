"""An agent that tries its orders in the simulator before it gives them.

It starts from the heuristic's orders. Each resource in turn then tries all its choices, on the same imagined day,
and keeps the one with the least loss: that of the day itself, plus the prospects of the fire that it leaves.
`Task.imagine` draws that day, so the planner never meets the episode's own weather or random draws.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.adapters.runner import Mask, Runner
from neuralca_gym.baselines.agent import Policy
from neuralca_gym.baselines.commander import turns
from neuralca_gym.baselines.heuristic import heuristic
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.model.window import Shape, window_shapes
from neuralca_gym.task.actions import action_shape
from neuralca_gym.task.config import REACH
from neuralca_gym.task.observation import Observation, action_mask, division_features
from neuralca_gym.task.state import State
from neuralca_gym.task.task import Task

MOST_AT_RISK_USD = 8e6  # on a large map an escape is far off, and the ground that burns today counts in full


class Prospects(NamedTuple):
    """Weights on `danger_signs`. `agents/fit_planner.py` fits them to the heuristic's play on training landscapes."""

    escape: tuple[float, ...]  # give the log odds of an escape
    effort: tuple[float, ...]  # give the log of the dollars that a fire which stays on the map still costs


FITTED = Prospects(
    escape=(-11.5, 1.76, 0.33, 0, 1.5, 0.19, 0.34, 0.53, 1.25),
    effort=(10.57, 0.32, 0.45, 0.22, 0.23, 0, 0, 0, 0.36),
)


def danger_signs(vector: jax.Array) -> jax.Array:
    """1, and then measures of how hard a fire is to stop."""
    features = division_features(vector)
    edge, growth = features["edge"], features["edge"] * features["spread"]
    amounts = [
        edge,
        features["indirect_edge"],
        4 * growth,
        16 * growth * features["spread"],
        16 * growth * features["near_border"] ** 3,
        4 * edge * features["too_hot_for_crews"],
        4 * edge * features["too_steep"],
        features["crew_days"] / 2,
    ]
    return jnp.concatenate([jnp.ones(1), jnp.log1p(jnp.stack(amounts).sum(axis=1))])


def loss_to_come_usd(signs: jax.Array, unburned_stake_usd: jax.Array, prospects: Prospects = FITTED) -> jax.Array:
    escapes = jax.nn.sigmoid(signs @ jnp.asarray(prospects.escape))
    effort = jnp.exp(signs @ jnp.asarray(prospects.effort))
    at_risk = jnp.minimum(unburned_stake_usd, MOST_AT_RISK_USD)
    return escapes * at_risk + (1 - escapes) * jnp.minimum(effort, at_risk)


def plan(task: Task, state: State, vector: np.ndarray, key: jax.Array) -> np.ndarray:
    """The "divisions" action for one state and its observation's vector. `key` draws the imagined day."""
    imagined, windows = _imagine(task, state, key), list(window_shapes(state.box, REACH, task.grid))

    def loss_of(orders: np.ndarray) -> float:
        while True:
            loss, held = _try_orders(task, imagined, orders, windows[0], FITTED)
            if held:
                return float(loss)
            windows.pop(0)

    best, allowed = np.array(heuristic(vector, task.rules)), action_mask(vector, task.rules)
    least = loss_of(best)
    for resource in turns(task.rules):
        for choice in np.setdiff1d(np.flatnonzero(allowed[resource]), best[resource]):
            orders = best.copy()
            orders[resource] = choice
            if (loss := loss_of(orders)) < least:
                best, least = orders, loss
    return best


def planner(runner: Runner, seeds: Sequence[int]) -> Policy:
    """NumPy's generators share nothing with the episodes' JAX keys, although their seeds are the same."""
    task, generators = runner.task, [np.random.default_rng(seed) for seed in seeds]

    def policy(observation: Observation, running: Mask) -> np.ndarray:
        def decide(episode: int) -> np.ndarray:
            key = jax.random.key(generators[episode].integers(2**31))
            return plan(task, runner.get_state(episode), observation["vector"][episode], key)

        actions = np.zeros((runner.count, *action_shape(task.rules)), int)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            actions[running] = list(threads.map(decide, np.flatnonzero(running)))
        return actions

    return policy


_imagine = jax.jit(Task.imagine)


@fast_jit(static_argnames="window")
def _try_orders(
    task: Task, state: State, orders: jax.Array, window: Shape, prospects: Prospects
) -> tuple[jax.Array, jax.Array]:
    """The loss in dollars of a day under these orders and of what follows, and whether the window held that day."""
    after, held = task.advance(state, orders, window)
    tally = after.tally
    to_come = loss_to_come_usd(danger_signs(task.observe(after, window)["vector"]), tally.unburned_stake_usd, prospects)
    settled = tally.out | tally.escaped | (after.day >= task.rules.horizon_days)
    return jnp.where(settled, 0, to_come) - after.terms.sum() * task.rules.reward.scale_usd, held
