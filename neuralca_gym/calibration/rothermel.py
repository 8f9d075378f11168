"""Rothermel's surface fire spread, from a table, and the automaton's rates that it suggests."""

import json
from functools import cache
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.rates import NEIGHBOURS

# Rothermel's rates span a factor of thousands, and the automaton's solid fronts about ten. So the sum of a cell's
# eight rates is FLOOR + GAIN * head ** HEAD_POWER, with the head fire's rate in m/min. It is shared among the
# directions in proportion to the fire ellipse's radius ** SHAPE_POWER. All four are assumptions.
FLOOR, GAIN, HEAD_POWER, SHAPE_POWER = 0.085, 0.16, 0.4, 0.7

_TOWARDS = np.array([(-column, row) / np.hypot(row, column) for row, column in NEIGHBOURS], np.float32)  # east, north


@cache
def table() -> dict[str, np.ndarray]:
    """What make_rothermel_table.py wrote. The head rates have a row for each of `codes`."""
    stored = json.loads(Path(__file__).with_name("rothermel.json").read_text())
    return {name: np.array(values) for name, values in stored.items()}


def head_fire(fuel: jax.Array, wind: jax.Array, upslope: jax.Array) -> tuple[jax.Array, jax.Array]:
    """One cell's head rate (m/min), and its ellipse's eccentricity as a vector (east, north) towards the head.

    `fuel` is a row of the table, `wind` (2,) is in m/s at 10 m, and `upslope` (2,) is in degrees.
    """
    known = jax.tree.map(jnp.asarray, table())
    by_wind, by_slope = known["head_m_min_by_wind"][fuel], known["head_m_min_by_slope"][fuel]
    calm = by_wind[0]

    def gain(vector: jax.Array, sizes: jax.Array, rates: jax.Array) -> jax.Array:
        size = jnp.linalg.norm(vector) + 1e-9
        return (_interpolate(size, sizes, rates) - calm) * vector / size

    push = gain(wind, known["winds_ms"], by_wind) + gain(upslope, known["slopes_deg"], by_slope)
    size = jnp.linalg.norm(push) + 1e-9
    return calm + size, _interpolate(calm + size, by_wind, known["eccentricity_by_wind"]) * push / size


def suggested_log_rates(head: jax.Array, eccentricity: jax.Array) -> jax.Array:
    """(8,) log rates in the order of NEIGHBOURS, from what `head_fire` gives."""
    shares = jax.nn.log_softmax(-SHAPE_POWER * jnp.log(1 - (_TOWARDS * eccentricity).sum(axis=1)))
    return jnp.log(FLOOR + GAIN * head**HEAD_POWER) + shares


def _interpolate(at: jax.Array, knots: jax.Array, values: jax.Array) -> jax.Array:
    """As jnp.interp, whose binary search is slower on so few knots."""
    return values[0] + (jnp.diff(values) * jnp.clip((at - knots[:-1]) / jnp.diff(knots), 0, 1)).sum()
