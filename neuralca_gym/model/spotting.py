"""Embers: at a day's end, the ground that has just burned throws a few spot fires downwind."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.ellipse import REFERENCE_WIND_MS, STAND_IN_WIND_MS
from neuralca_gym.model.rates import dilate
from neuralca_gym.model.settings import Settings

MAX_EMBERS = 16  # a day
FAR = 2**20  # beyond any grid
# Assumptions
DIRECTION_SPREAD = 0.35  # radians, one standard deviation
LOG_DISTANCE_SPREAD = 0.5
WEIGHT_LEVELS = 32  # whole-number weights add up to the same in any window


class Embers(NamedTuple):
    cells: jax.Array  # (MAX_EMBERS, 2) row and column where each lands, perhaps off the grid
    alight: jax.Array  # (MAX_EMBERS,) bool

    @property
    def box(self) -> jax.Array:
        """Round those that are alight, as in window.py."""
        alight = self.alight[:, None]
        return jnp.stack([jnp.where(alight, self.cells, FAR).min(0), jnp.where(alight, self.cells + 1, -FAR).max(0)])


def throw_embers(
    key: jax.Array,
    before: FireState,
    after: FireState,
    wind: jax.Array,
    wind_absent: jax.Array,
    cell_m: jax.Array,
    settings: Settings,
) -> Embers:
    """With elliptical weights they leave the edge of the day's burn: a fast fire overruns those from further back."""
    # One draw for all: each call to the generator costs more than the rest of this function.
    draws = jax.random.uniform(key, (4, MAX_EMBERS), jnp.float32, minval=1e-6)
    weights = ((before.unburned - after.unburned) * WEIGHT_LEVELS).astype(jnp.int32)
    sources, total = _sample_cells(weights * dilate(after.unburned > 0.5) if settings.elliptical else weights, draws[0])
    burned_ha = (total > 0) * weights.sum() / WEIGHT_LEVELS * cell_m**2 / 10_000
    at_sources = wind if wind.ndim == 1 else wind[:, sources[:, 0], sources[:, 1]]
    flight, number = fly(draws[2:], at_sources, wind_absent, burned_ha)
    cells = jnp.round(flight * settings.ember_distance_m / cell_m).astype(jnp.int32)
    return Embers(sources + cells, draws[1] < settings.ember_rate * number / MAX_EMBERS)


def fly(draws: jax.Array, wind: jax.Array, wind_absent: jax.Array, burned_ha: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each ember's flight (embers, 2), south and east, over `ember_distance_m`; and their number over `ember_rate`.

    `draws` (2, embers) are uniform. The number grows with the burn and the wind's square, the distance with the wind.
    """
    (turn_draw, length_draw), (east, north) = draws, wind
    strength = jnp.where(wind_absent, STAND_IN_WIND_MS, jnp.hypot(east, north)) / REFERENCE_WIND_MS
    downwind = jnp.arctan2(north, east) + DIRECTION_SPREAD * jax.scipy.special.ndtri(turn_draw)
    direction = jnp.where(wind_absent, 2 * jnp.pi * turn_draw, downwind)
    distance = (1 + strength) / 2 * jnp.exp(LOG_DISTANCE_SPREAD * jax.scipy.special.ndtri(length_draw))
    flight = jnp.stack([-jnp.sin(direction), jnp.cos(direction)], axis=-1) * distance[:, None]
    return flight, burned_ha / 100 * strength**2


def _sample_cells(weights: jax.Array, draws: jax.Array) -> tuple[jax.Array, jax.Array]:
    """A cell (row, column) for each uniform draw, in proportion to whole-number weights, and the weights' sum."""
    row_ends = jnp.cumsum(weights.sum(axis=1))
    total = row_ends[-1]
    ranks = jnp.clip((draws * total).astype(jnp.int32), 0, total - 1)
    rows = jnp.minimum((row_ends <= ranks[:, None]).sum(axis=1), weights.shape[0] - 1)
    within = jnp.cumsum(weights[rows], axis=1)
    columns = (within + (row_ends[rows] - within[:, -1])[:, None] <= ranks[:, None]).sum(axis=1)
    return jnp.stack([rows, jnp.minimum(columns, weights.shape[1] - 1)], axis=-1), total


def land_embers(fire: FireState, embers: Embers, receptive: jax.Array) -> FireState:
    """Set fire to the cells that embers reach, where `receptive` (rows, columns) is set."""
    rows, columns = embers.cells.T
    hit = (
        jnp.zeros(receptive.shape, bool).at[rows, columns].max(embers.alight, mode="drop", wrap_negative_indices=False)
    )
    ignited = jnp.where(hit & receptive, fire.unburned, 0)
    return FireState(fire.unburned - ignited, fire.burning + ignited)
