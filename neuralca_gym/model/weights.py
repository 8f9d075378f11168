"""A model: the network's weights and the settings that they were calibrated under."""

from collections.abc import Sequence
from typing import Any, cast

import jax
import jax.numpy as jnp
from flax import struct

from neuralca_gym.errors import InputError
from neuralca_gym.model.network import Ground, Maps, Network
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import MARGIN, Terrain

Params = dict[str, Any]


class Model(struct.PyTreeNode):
    params: Params
    settings: Settings = struct.field(pytree_node=False)

    @classmethod
    def initial(cls, key: jax.Array, settings: Settings) -> "Model":
        """Untrained weights."""
        side = 2 * MARGIN + 1
        cell = Terrain(
            channels=jnp.zeros((side, side, 7)),
            fuel=jnp.zeros((side, side), jnp.int32),
            canopy_absent=jnp.zeros(3),
            upslope=jnp.zeros((2, 1, 1)),
            burnable=jnp.ones((1, 1), bool),
        )
        return cls(Network(settings).init(key, cell, jnp.zeros(2), jnp.array(False))["params"], settings)

    def ground(self, terrain: Terrain) -> Ground:
        return cast(Ground, Network(self.settings).apply({"params": self.params}, terrain, method="ground"))

    def maps(self, ground: Ground, wind: jax.Array, wind_absent: jax.Array) -> Maps:
        network = Network(self.settings)
        return cast(Maps, network.apply({"params": self.params}, ground, wind, wind_absent, method="maps"))

    def with_settings(self, **changes: Any) -> "Model":
        return self.replace(settings=Settings(**self.settings.model_dump() | changes))

    def require(self, source: str, absent_layers: Sequence[str]) -> None:
        """Refuse input that lacks layers, unless these weights were trained for that."""
        if absent_layers and not self.settings.trained_for_absent_layers:
            raise InputError(
                f"{source} lacks {', '.join(absent_layers)}, and these weights were not trained for absent layers. "
                "Add the layers, or use the bundled weights."
            )
