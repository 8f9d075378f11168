"""The multi-scale CNN, cut where the wind enters so that the rest is computed once per landscape.

Three parallel convolutions, ReLU and a 1x1 convolution give the maps. The first layer is linear, so it is the sum of
a part from terrain and fuel and a part from the wind. Elliptical weights have no such part: their four maps say how a
cell responds to wind, and are the cell's fuel embedding plus what the convolutions make of its surroundings.
"""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from neuralca_gym.data.landscape import CANOPY_LAYERS
from neuralca_gym.model.settings import BRANCH_CHANNELS, Settings
from neuralca_gym.model.terrain import MARGIN, OUTSIDE, Terrain

KERNELS = (3, 5, 7)
EMBEDDING_SIZE = 4
WIND_SCALE_MS = 10.0
EXACT = jax.lax.Precision.HIGHEST  # GPUs would otherwise round the products to ten bits


class Maps(NamedTuple):
    """The paper's parameters, each (rows, columns)."""

    p_base: jax.Array
    alpha_w1: jax.Array
    alpha_w2: jax.Array
    alpha_s: jax.Array
    alpha_gamma: jax.Array
    fuel_factor: jax.Array


class Ground(NamedTuple):
    """All that a day needs from a landscape."""

    logits: jax.Array  # (maps, rows, columns) the output layer over the channels that do not see the wind
    sums: jax.Array  # (3 * wind_channels, rows, columns) the first layer of those that do, without the wind
    upslope: jax.Array  # (2, rows, columns) as in Terrain
    burnable: jax.Array  # (rows, columns) bool
    links: jax.Array  # (rows, columns) as in Terrain
    cell_m: jax.Array  # ()


@jax.custom_jvp
def softplus(logits: jax.Array) -> jax.Array:
    """Within 1e-5 of `jax.nn.softplus`, in proportion, without its slow log1p."""
    small = jnp.exp(-abs(logits))
    return jnp.maximum(logits, 0) + jnp.where(
        small < 0.02, small * (1 - small * (1 / 2 - small / 3)), jnp.log(1 + small)
    )


softplus.defjvps(lambda tangent, _, logits: tangent * nn.sigmoid(logits))


def _convolve(inputs: jax.Array, kernel: jax.Array, *args: Any, **kwargs: Any) -> jax.Array:
    """XLA convolves 16 channels three times as fast as 11 on a CPU, so the rest are filled with zeros."""
    spare = (0, -inputs.shape[-1] % 16)
    inputs, kernel = jnp.pad(inputs, [(0, 0)] * 3 + [spare]), jnp.pad(kernel, [(0, 0), (0, 0), spare, (0, 0)])
    return jax.lax.conv_general_dilated(inputs, kernel, *args, **kwargs)


class Network(nn.Module):
    settings: Settings

    def setup(self) -> None:
        windy = self.settings.wind_channels
        hidden = (len(KERNELS), BRANCH_CHANNELS)
        self.embedding = nn.Embed(self.settings.fuel_rows, EMBEDDING_SIZE, embedding_init=nn.initializers.normal(0.1))
        self.branch = [
            nn.Conv(BRANCH_CHANNELS, (size, size), padding="VALID", precision=EXACT, conv_general_dilated=_convolve)
            for size in KERNELS
        ]
        if windy:
            self.wind_kernels = [
                self.param(f"wind_{index}", nn.initializers.lecun_normal(), (size, size, 2, windy))
                for index, size in enumerate(KERNELS if self.settings.wind_convolved else (1,) * len(KERNELS))
            ]
        # An absent layer reads as zero and adds its own bias, which tells it from bare ground or a calm day.
        self.canopy_absent = self.param("canopy_absent", nn.initializers.zeros, (len(CANOPY_LAYERS), *hidden))
        if windy:
            self.wind_absent = self.param("wind_absent", nn.initializers.zeros, (len(KERNELS) * windy,))
        maps = EMBEDDING_SIZE if self.settings.elliptical else len(Maps._fields)
        self.output_kernel = self.param("output_kernel", nn.initializers.lecun_normal(in_axis=(0, 1)), (*hidden, maps))
        self.output_bias = self.param("output_bias", nn.initializers.zeros, (maps,))

    def ground(self, terrain: Terrain) -> Ground:
        fuel = jnp.asarray(terrain.fuel)
        embedded = jnp.where((fuel == OUTSIDE)[..., None], 0, self.embedding(jnp.maximum(fuel, 0)))
        inputs = jnp.concatenate([terrain.channels, embedded], axis=-1)
        absent_bias = jnp.tensordot(terrain.canopy_absent, self.canopy_absent, 1, precision=EXACT)
        windy = self.settings.wind_channels
        logits, sums = self.output_bias, []
        for index, size in enumerate(KERNELS):
            spare = MARGIN - size // 2
            reach = inputs[spare : inputs.shape[0] - spare, spare : inputs.shape[1] - spare]
            hidden = self.branch[index](reach) + absent_bias[index]
            logits += jnp.dot(nn.relu(hidden[..., windy:]), self.output_kernel[index, windy:], precision=EXACT)
            sums.append(hidden[..., :windy])
        if self.settings.elliptical:
            logits += embedded[MARGIN:-MARGIN, MARGIN:-MARGIN]
        return Ground(
            logits=jnp.moveaxis(logits, -1, 0),
            sums=jnp.moveaxis(jnp.concatenate(sums, axis=-1), -1, 0),
            upslope=jnp.asarray(terrain.upslope),
            burnable=jnp.asarray(terrain.burnable),
            links=jnp.asarray(terrain.links),
            cell_m=jnp.asarray(terrain.cell_m),
        )

    def maps(self, ground: Ground, wind: jax.Array, wind_absent: jax.Array) -> Maps:
        """The paper's. `wind` is in m/s: (2,) where it is uniform, even beyond the grid, or (2, rows, columns)."""
        kernel = self.output_kernel[:, : self.settings.wind_channels].reshape(-1, len(Maps._fields))
        bias = (wind_absent * self.wind_absent)[:, None, None]
        hidden = nn.relu(ground.sums + (self._wind_sums(wind / WIND_SCALE_MS) + bias))
        logits = ground.logits + jnp.tensordot(kernel.T, hidden, 1, precision=EXACT)
        return Maps(nn.sigmoid(logits[0]), *softplus(logits[1:]))

    def _wind_sums(self, wind: jax.Array) -> jax.Array:
        if wind.ndim == 3 and self.settings.wind_convolved:
            layout = ("NCHW", "HWIO", "NCHW")
            branches = [
                jax.lax.conv_general_dilated(wind[None], kernel, (1, 1), "SAME", None, None, layout, precision=EXACT)
                for kernel in self.wind_kernels
            ]
            return jnp.concatenate(branches, axis=1)[0]
        east, north = jnp.concatenate([kernel.sum((0, 1)) for kernel in self.wind_kernels], axis=-1)[..., None, None]
        return east * wind[0] + north * wind[1]
