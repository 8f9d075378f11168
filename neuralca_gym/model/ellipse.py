"""Rates from a fire ellipse: the network gives a head fire's speed, and wind and slope stretch the fire towards it.

The speed has the form of Rothermel's, so it rises with the wind at any strength and is the same at any bearing.
"""

import math
from functools import reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.compiler import stored
from neuralca_gym.model.network import Ground
from neuralca_gym.model.rates import Spread, at_neighbours, bordered, closed_off
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import NEIGHBOURS

# Assumptions
SPEED_POWER = 0.7  # of Rothermel's rate. Litter fires crown and spot, and no wind holds all day.
STAND_IN_WIND_MS = 2.0  # from an unknown direction, where there is no wind
MAX_ECCENTRICITY = 0.92  # eight neighbours cannot draw a longer fire at every bearing
STRETCH_WIND_MS = 4.2  # the eccentricity is MAX_ECCENTRICITY tanh(wind / this)

REFERENCE_WIND_MS = 5.0
SLOPE_WIND_MS = 20.0  # times (degrees / 90) ** 1.5 and a map: the wind that a slope is worth
TOP_SPEED = 0.75  # cells a micro-step; a faster head would be blunted by the automaton's limit of one
HEAT = 0.3  # brings the hazard at a front to that of the paper's rates for the same speed

# The lattice weighs these products of powers, for side and for corner neighbours. Each is of the eccentricity's part
# towards the cell, the eccentricity squared, and the head's cells a micro-step.
LATTICE_POWERS = (
    (0, 0, 0), (0, 1, 0), (0, 2, 0), (0, 0, 1), (0, 1, 1), (0, 0, 2),
    (1, 0, 0), (1, 1, 0), (1, 0, 1), (1, 0, 2),
    (2, 0, 0), (2, 1, 0), (2, 0, 1),
    (3, 0, 0),
    (4, 0, 0),
)  # fmt: skip


class Ellipse(NamedTuple):
    """Each field is (rows, columns)."""

    head: jax.Array  # metres a day
    east: jax.Array  # the eccentricity, as a vector towards the head
    north: jax.Array

    @property
    def radius(self) -> jax.Array:
        """Metres a day: of the circle that grows by the same area."""
        return self.head * roundness(self.east**2 + self.north**2)


def roundness(eccentricity_squared: jax.Array) -> jax.Array:
    """An ellipse's geometric mean radius, over the distance from its rear focus to its head."""
    return jnp.sqrt(jnp.sqrt(1 - eccentricity_squared)) / (1 + jnp.sqrt(eccentricity_squared + 1e-12))


def fire_ellipse(ground: Ground, wind: jax.Array, wind_absent: jax.Array) -> Ellipse:
    """At dryness 1. `wind` is (2,) or (2, rows, columns), in m/s."""
    log_calm, log_gain, log_power, log_slope_wind = ground.logits
    steepness = jnp.sqrt(jnp.sqrt(ground.upslope[0] ** 2 + ground.upslope[1] ** 2))
    uphill = SLOPE_WIND_MS * jnp.exp(log_slope_wind) * steepness
    east, north = stored((wind[0] + uphill * ground.upslope[0], wind[1] + uphill * ground.upslope[1]))
    squared = east**2 + north**2 + 1e-8
    strength = (squared + wind_absent * STAND_IN_WIND_MS**2) / REFERENCE_WIND_MS**2
    gain = jnp.exp(log_gain + jnp.exp(log_power) / 2 * jnp.log(strength))
    # A wind from no known side burns the area that it would from a known one, as a circle.
    aimless = jnp.where(wind_absent, roundness(_eccentricity(jnp.float32(STAND_IN_WIND_MS)) ** 2), 1)
    stretch = _eccentricity(jnp.sqrt(squared)) / jnp.sqrt(squared)
    return Ellipse(aimless * jnp.exp(log_calm + SPEED_POWER * jnp.log(1 + gain)), stretch * east, stretch * north)


def facing(wind: jax.Array, outward: Any) -> Any:
    """How fast a front moves in a uniform wind, over the ellipse's `radius`. `outward` (2, ...) is its unit normal."""
    speed = jnp.hypot(*wind) + 1e-6
    eccentricity = _eccentricity(speed)
    terms = (1 - eccentricity**2, *(eccentricity * wind / speed))
    # A NumPy field stays in NumPy, which compiles nothing for a new shape.
    across, east, north = jax.device_get(terms) if isinstance(outward, np.ndarray) else terms
    ahead = east * outward[0] + north * outward[1]
    return (ahead + (across + ahead**2) ** 0.5) / across**0.25


def ellipse_spread(ellipse: Ellipse, lattice: jax.Array, ground: Ground, settings: Settings) -> Spread:
    """The rates with which a block of micro-steps draws the ellipse, as far as TOP_SPEED allows."""
    wanted, east, north = stored(ellipse)
    wanted = wanted / (ground.cell_m * settings.micro_steps)
    head, squared = jnp.minimum(wanted, TOP_SPEED), east**2 + north**2
    radius = stored(head * roundness(squared))
    rates = []
    for row, column in NEIGHBOURS:
        towards = (north * row - east * column) / math.hypot(row, column)
        terms = zip(lattice[int(bool(row and column))], LATTICE_POWERS, strict=True)
        rates.append(radius * jnp.exp(sum(one * towards**a * squared**b * head**c for one, (a, b, c) in terms)))
    # A cell burns for as long as its slowest neighbour needs to catch, or fire would fail wherever the fuel changes.
    quickness = bordered(jnp.where(ground.burnable, 1 / (radius + 1e-9), 0))
    slowest = 1 / reduce(jnp.maximum, at_neighbours(quickness), 1 / (radius + 1e-9))
    return Spread(
        rates=closed_off(tuple(rates), ground),
        p_continue=jnp.exp(math.log(settings.p_continue) * slowest),
        cutoff=jnp.float32(settings.hazard_cutoff),
        heat=HEAT * jnp.maximum(wanted / TOP_SPEED, 1),
    )


def _eccentricity(wind_ms: jax.Array) -> jax.Array:
    return MAX_ECCENTRICITY * jnp.tanh(wind_ms / STRETCH_WIND_MS)
