"""The task as pure functions, for programs written wholly in JAX."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from gymnasium import Space
from jax.sharding import Mesh, NamedSharding, PartitionSpec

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

    @jax.jit
    def reset(self, key: jax.Array, start: Start = NOTHING_FIXED) -> tuple[State, Observation]:
        """`jax.random.key(seed)` begins the episode that the other interfaces begin with that seed."""
        state = self.task.begin(key, start)
        return state, self.task.observe(state)

    def step(self, state: State, action: jax.Array) -> Step:
        return self._step(state, jnp.asarray(action), False)

    def step_and_reset(self, state: State, action: jax.Array) -> Step:
        """Like `step`, but where the episode ends, the state and observation are the next episode's first."""
        return self._step(state, jnp.asarray(action), True)

    def action_mask(self, observation: Observation) -> jax.Array:
        """(..., resources, 17) the "divisions" choices that have something to work on."""
        return action_mask(observation["vector"], self.task.rules)

    def shard(self, keys: np.ndarray | jax.Array) -> tuple["JaxEnv", jax.Array]:
        """This environment on every device of every process, and the keys split among them.

        Every process passes the same keys. `vmap` over them, and over the states that follow, then runs on all devices.
        """
        if len(keys) % jax.device_count():
            raise InputError(f"{len(keys)} keys cannot be split evenly among {jax.device_count()} devices.")
        mesh = Mesh(np.array(jax.devices()), "episodes")

        def spread(array: np.ndarray | jax.Array, spec: PartitionSpec) -> jax.Array:
            return jax.make_array_from_callback(array.shape, NamedSharding(mesh, spec), np.asarray(array).__getitem__)

        everywhere = jax.tree.map(partial(spread, spec=PartitionSpec()), self)
        return everywhere, spread(jax.random.key_data(keys), PartitionSpec("episodes"))

    @partial(jax.jit, static_argnames="autoreset")
    def _step(self, state: State, action: jax.Array, autoreset: bool) -> Step:
        if action.shape != action_shape(self.task.rules):
            raise InputError(f"action has shape {action.shape}; it must be {action_shape(self.task.rules)}.")
        state, _ = self.task.advance(state, action)
        outcome = self.task.outcome(state)
        if autoreset:
            ended = outcome.terminated | outcome.truncated
            following = self.task.begin(next_episode_key(state.episode.key))
            state = jax.tree.map(partial(jnp.where, ended), following, state)
        return Step(state, self.task.observe(state), *outcome)
