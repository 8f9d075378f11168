"""The task as pure functions, for programs written wholly in JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from gymnasium import Space

from neuralca_gym.adapters import spaces
from neuralca_gym.errors import InputError
from neuralca_gym.task.actions import action_shape
from neuralca_gym.task.chance import next_episode_key
from neuralca_gym.task.observation import Observation, action_mask
from neuralca_gym.task.openings import Start
from neuralca_gym.task.state import State
from neuralca_gym.task.task import NOTHING_FIXED, Task


class Step(NamedTuple):
    state: State
    observation: Observation
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: dict[str, jax.Array]


class JaxEnv(struct.PyTreeNode):
    """A pytree. Pass it to your jitted function as an argument: closed over, its landscapes are compiled in."""

    task: Task

    @property
    def observation_space(self) -> Space:
        return spaces.observation_space()

    @property
    def action_space(self) -> Space:
        return spaces.action_space(self.task.rules)

    def reset(self, key: jax.Array, start: Start = NOTHING_FIXED) -> tuple[State, Observation]:
        """`jax.random.key(seed)` begins the episode that the other interfaces begin with that seed."""
        return _reset(self.task, jax.random.key_data(key), start)

    def step(self, state: State, action: jax.Array) -> Step:
        return _step(self.task, state, jnp.asarray(action), autoreset=False)

    def step_and_reset(self, state: State, action: jax.Array) -> Step:
        """Like `step`, but where the episode ends, the state and observation are the next episode's first."""
        return _step(self.task, state, jnp.asarray(action), autoreset=True)

    def action_mask(self, observation: Observation) -> jax.Array:
        """(..., resources, 17) the "divisions" choices that have something to work on."""
        return action_mask(observation["vector"], self.task.rules)


@jax.jit
def _reset(task: Task, key: jax.Array, start: Start) -> tuple[State, Observation]:
    def reset(task: Task, key: jax.Array, start: Start, in_turn: bool) -> tuple[State, Observation]:
        state = task.begin(key, start)
        return state, task.observe(state)

    return _batchable(reset, task)(task, key, start)


@partial(jax.jit, static_argnames="autoreset")
def _step(task: Task, state: State, action: jax.Array, autoreset: bool) -> Step:
    if action.shape != action_shape(task.rules):
        raise InputError(f"action has shape {action.shape}; it must be {action_shape(task.rules)}.")

    def step(task: Task, state: State, action: jax.Array, in_turn: bool) -> Step:
        state, _ = task.advance(state, action)
        outcome = task.outcome(state)
        ended, following = outcome.terminated | outcome.truncated, next_episode_key(state.episode.key)
        if autoreset and in_turn:
            state = jax.lax.cond(ended, lambda state: task.begin(following), lambda state: state, state)
        elif autoreset:  # vmap would give each episode its own copy of the landscapes that a `cond` reads
            state = jax.tree.map(partial(jnp.where, ended), task.begin(following), state)
        return Step(state, task.observe(state), *outcome)

    return _batchable(step, task)(task, state, action)


def _batchable(function: Callable[..., Any], task: Task) -> Callable[..., Any]:
    """On a CPU, vmap then runs the episodes in turn, so that each one's 50 micro-steps stay in the cache."""
    side_by_side = partial(function, in_turn=False)
    if jax.default_backend() != "cpu" or task.rules.relaxed:
        return side_by_side
    in_turn = jax.custom_jvp(jax.custom_batching.sequential_vmap(lambda *inputs: function(*inputs, in_turn=True)))
    in_turn.defjvp(partial(jax.jvp, side_by_side))
    return in_turn
