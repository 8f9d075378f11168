"""Embers: at a day's end, the ground that has just burned throws a few spot fires downwind."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.data.landscape import CELL_HA, CELL_M
from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.settings import Settings

MAX_EMBERS = 16  # a day
REFERENCE_WIND_MS = 5.0
# Assumptions
ABSENT_WIND_MS = 2.0  # in a random direction
DIRECTION_SPREAD = 0.35  # radians, one standard deviation
LOG_DISTANCE_SPREAD = 0.5
WEIGHT_LEVELS = 32  # whole-number weights add up to the same in any window


class Embers(NamedTuple):
    cells: jax.Array  # (MAX_EMBERS, 2) row and column where each lands, perhaps off the grid
    alight: jax.Array  # (MAX_EMBERS,) bool


def throw_embers(
    key: jax.Array, before: FireState, after: FireState, wind: jax.Array, wind_absent: jax.Array, settings: Settings
) -> Embers:
    """Their number grows with the day's burn and the square of the wind, their distance with the wind."""
    # One draw for all: each call to the generator costs more than the rest of this function.
    source_draw, light_draw, turn_draw, length_draw = jax.random.uniform(key, (4, MAX_EMBERS), minval=1e-6)
    weights = ((before.unburned - after.unburned) * WEIGHT_LEVELS).astype(jnp.int32)
    sources, total = _sample_cells(weights, source_draw)

    east, north = wind if wind.ndim == 1 else wind[:, sources[:, 0], sources[:, 1]]
    strength = jnp.where(wind_absent, ABSENT_WIND_MS, jnp.hypot(east, north)) / REFERENCE_WIND_MS
    downwind = jnp.arctan2(north, east) + DIRECTION_SPREAD * jax.scipy.special.ndtri(turn_draw)
    direction = jnp.where(wind_absent, 2 * jnp.pi * turn_draw, downwind)
    median = settings.ember_distance_m / CELL_M * (1 + strength) / 2
    distance = median * jnp.exp(LOG_DISTANCE_SPREAD * jax.scipy.special.ndtri(length_draw))
    flight = jnp.stack([-jnp.sin(direction), jnp.cos(direction)], axis=-1) * distance[:, None]

    expected = settings.ember_rate * (total / WEIGHT_LEVELS * CELL_HA / 100) * strength**2
    return Embers(sources + jnp.round(flight).astype(jnp.int32), light_draw < expected / MAX_EMBERS)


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
