"""A batch of episodes split over every device, of one process or of all that `jax.distributed` has joined."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from flax import struct
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from neuralca_gym.adapters.functional import JaxEnv, Step
from neuralca_gym.errors import InputError
from neuralca_gym.task.observation import Observation
from neuralca_gym.task.state import State

EVERYWHERE, SPLIT = PartitionSpec(), PartitionSpec("episodes")


class ShardedEnv(struct.PyTreeNode):
    """JaxEnv's functions over a leading axis of episodes. Each device keeps its own, and none are exchanged."""

    env: JaxEnv
    mesh: Mesh = struct.field(pytree_node=False)

    @classmethod
    def of(cls, env: JaxEnv) -> "ShardedEnv":
        mesh = Mesh(np.array(jax.devices()), "episodes")
        return cls(jax.tree.map(partial(_distribute, NamedSharding(mesh, EVERYWHERE)), env), mesh)

    def split(self, batch: np.ndarray | jax.Array) -> jax.Array:
        """Share out an array with a row for each episode. Every process passes the whole of it."""
        if len(batch) % self.mesh.size:
            raise InputError(f"{len(batch)} episodes cannot be split evenly among {self.mesh.size} devices.")
        return _distribute(NamedSharding(self.mesh, SPLIT), batch)

    def reset(self, keys: jax.Array) -> tuple[State, Observation]:
        return self._on_each_device(JaxEnv.reset, self.split(jax.random.key_data(keys)))

    def step(self, states: State, actions: jax.Array) -> Step:
        return self._on_each_device(JaxEnv.step, states, actions)

    def step_and_reset(self, states: State, actions: jax.Array) -> Step:
        return self._on_each_device(JaxEnv.step_and_reset, states, actions)

    @partial(jax.jit, static_argnums=1)
    def _on_each_device(self, method: Callable[..., Any], *batches: Any) -> Any:
        def local(env: JaxEnv, batches: tuple[Any, ...]) -> Any:
            return jax.vmap(partial(method, env))(*batches)

        specs = EVERYWHERE, SPLIT
        return jax.shard_map(local, mesh=self.mesh, in_specs=specs, out_specs=SPLIT, check_vma=False)(self.env, batches)


def _distribute(sharding: NamedSharding, array: np.ndarray | jax.Array) -> jax.Array:
    return jax.make_array_from_callback(array.shape, sharding, np.asarray(array).__getitem__)
