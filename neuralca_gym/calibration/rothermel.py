"""Rothermel's surface fire spread, from a table, and the day's run that it suggests."""

import json
from functools import cache
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.ellipse import SPEED_POWER

# Assumption: a day's run in metres is DAILY_RUN_M times Rothermel's m/min to the power of ellipse.SPEED_POWER. A
# grass-shrub fire in a light wind then runs about as far as real fires do on a median day.
DAILY_RUN_M = 420.0


@cache
def table() -> dict[str, np.ndarray]:
    """What make_rothermel_table.py wrote. The head rates have a row for each of `codes`."""
    stored = json.loads(Path(__file__).with_name("rothermel.json").read_text())
    return {name: np.array(values) for name, values in stored.items()}


def head_fire(fuel: jax.Array, wind: jax.Array, upslope: jax.Array) -> jax.Array:
    """One cell's head rate in m/min. Wind and slope push as vectors.

    `fuel` is a row of the table, `wind` (2,) is in m/s at 10 m, and `upslope` (2,) is in degrees.
    """
    known = jax.tree.map(jnp.asarray, table())
    by_wind, by_slope = known["head_m_min_by_wind"][fuel], known["head_m_min_by_slope"][fuel]
    calm = by_wind[0]

    def gain(vector: jax.Array, sizes: jax.Array, rates: jax.Array) -> jax.Array:
        size = jnp.linalg.norm(vector) + 1e-9
        return (_interpolate(size, sizes, rates) - calm) * vector / size

    return calm + jnp.linalg.norm(gain(wind, known["winds_ms"], by_wind) + gain(upslope, known["slopes_deg"], by_slope))


def daily_run_m(head_m_min: jax.Array) -> jax.Array:
    return DAILY_RUN_M * head_m_min**SPEED_POWER


def _interpolate(at: jax.Array, knots: jax.Array, values: jax.Array) -> jax.Array:
    """As jnp.interp, whose binary search is slower on so few knots."""
    return values[0] + (jnp.diff(values) * jnp.clip((at - knots[:-1]) / jnp.diff(knots), 0, 1)).sum()
