"""A model: the network's weights, the settings that they were calibrated under, and what a forecast adds."""

from collections.abc import Sequence
from typing import Any, cast

import jax
import jax.numpy as jnp
from flax import struct

from neuralca_gym.errors import InputError
from neuralca_gym.model.ellipse import LATTICE_POWERS
from neuralca_gym.model.network import Ground, Maps, Network
from neuralca_gym.model.outlook import Outlook
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import MARGIN, Terrain

Params = dict[str, Any]


class Model(struct.PyTreeNode):
    params: Params
    settings: Settings = struct.field(pytree_node=False)
    outlook: Outlook | None = None  # none in the paper's weights, nor in those of format 1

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
            links=jnp.zeros((1, 1), jnp.uint8),
            cell_m=jnp.ones(()),
        )
        params = Network(settings).init(key, cell, method="ground")["params"]
        lattice = {"lattice": jnp.zeros((2, len(LATTICE_POWERS)))} if settings.elliptical else {}
        return cls({**params, **lattice}, settings)

    def ground(self, terrain: Terrain) -> Ground:
        return cast(Ground, Network(self.settings).apply({"params": self.params}, terrain, method="ground"))

    def maps(self, ground: Ground, wind: jax.Array, wind_absent: jax.Array) -> Maps:
        network = Network(self.settings)
        return cast(Maps, network.apply({"params": self.params}, ground, wind, wind_absent, method="maps"))

    def with_settings(self, **changes: Any) -> "Model":
        return self.replace(settings=Settings(**self.settings.model_dump() | changes))

    def for_spreading(self) -> "Model":
        """Without what only a day's end or a forecast reads, so that models that differ in it share their programs."""
        unread = ("ember_rate", "ember_distance_m", "first_dryness", "dryness_decay")
        defaults = {name: Settings.model_fields[name].default for name in unread}
        return Model(self.params, self.settings.model_copy(update=defaults))

    def require(self, source: str, absent_layers: Sequence[str]) -> None:
        """Refuse input that lacks layers, unless these weights were trained for that."""
        if absent_layers and not self.settings.trained_for_absent_layers:
            raise InputError(
                f"{source} lacks {', '.join(absent_layers)}, and these weights were not trained for absent layers. "
                "Add the layers, or use the bundled weights."
            )
