"""The eight rates at which each cell catches fire from its neighbours, and the paper's formula for them."""

import math
from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.model.compiler import stored
from neuralca_gym.model.network import WIND_SCALE_MS, Ground, Maps
from neuralca_gym.model.terrain import NEIGHBOURS

MAX_EXPONENT = 20.0
MAX_FACTOR = 100.0

Rates = tuple[jax.Array, ...]  # one (rows, columns) array for each of NEIGHBOURS, per micro-step


class Spread(NamedTuple):
    """What holds for a block of micro-steps. All but the rates are () or (rows, columns)."""

    rates: Rates
    p_continue: jax.Array  # the share of `burning` that outlasts a micro-step
    cutoff: jax.Array  # a smaller hazard ignites nothing
    heat: jax.Array  # the factor that makes the hazard a measure of the fire's speed, alike for all weights


def dilate(field: jax.Array, cells: int = 1) -> jax.Array:
    """The largest value within `cells` rows and columns."""
    for axis in (0, 1):
        widths = [(cells, cells) if index == axis else (0, 0) for index in (0, 1)]
        padded, length = stored(jnp.pad(field, widths)), field.shape[axis]
        shifts = (jax.lax.slice_in_dim(padded, start, start + length, axis=axis) for start in range(2 * cells + 1))
        field = reduce(jnp.maximum, shifts)
    return field


def bordered(field: jax.Array) -> jax.Array:
    """With a border of zeros, one cell wide."""
    return stored(jnp.pad(stored(field), 1))


def at_neighbours(padded: jax.Array) -> list[jax.Array]:
    """For a (rows + 2, columns + 2) field, its (rows, columns) values at each of NEIGHBOURS."""
    rows, columns = padded.shape[0] - 2, padded.shape[1] - 2
    return [padded[1 + row : 1 + row + rows, 1 + column : 1 + column + columns] for row, column in NEIGHBOURS]


def _from_neighbours(field: jax.Array) -> list[jax.Array]:
    if field.ndim == 0:
        return [field] * len(NEIGHBOURS)
    return at_neighbours(bordered(field))


def paper_rates(maps: Maps, ground: Ground, wind: jax.Array) -> Rates:
    """gamma(x) phi(n, x) for each neighbour n of each cell x; zero where x cannot burn.

    With d the unit vector from n to x, V cos(t - t_wind) is wind . d and S cos(t - t_up) is upslope . d.
    """
    wind = stored(wind / WIND_SCALE_MS)
    speed = jnp.sqrt(jnp.maximum(wind[0] ** 2 + wind[1] ** 2, 1e-20))
    gamma = jnp.minimum(MAX_FACTOR, maps.alpha_gamma * maps.fuel_factor)
    maps, gamma = stored((maps, gamma))
    fields = (maps.fuel_factor, speed, wind[0], wind[1], ground.upslope[0], ground.upslope[1])
    rates = []
    for (row, column), *neighbour in zip(NEIGHBOURS, *map(_from_neighbours, fields), strict=True):
        fuel_factor, speed_there, wind_east, wind_north, up_east, up_north = neighbour
        east, north = -column / math.hypot(row, column), row / math.hypot(row, column)
        exponents = (
            maps.alpha_w1 * speed_there,
            maps.alpha_w2 * (wind_east * east + wind_north * north - speed_there),
            maps.alpha_s * (up_east * east + up_north * north),
        )
        exponent = sum(jnp.clip(term, -MAX_EXPONENT, MAX_EXPONENT) for term in exponents)
        rates.append(gamma * jnp.minimum(MAX_FACTOR, maps.p_base * fuel_factor * jnp.exp(exponent)))
    return closed_off(tuple(rates), ground)


def closed_off(rates: Rates, ground: Ground) -> Rates:
    """Zero into cells that cannot burn, and across barriers."""
    return tuple(
        jnp.where(ground.burnable & (ground.links & (1 << bit) > 0), rate, 0) for bit, rate in enumerate(rates)
    )


def treat(spread: Spread, fuel_share: jax.Array) -> Spread:
    """Scale the fuel factor by `fuel_share` (rows, columns), at both the sending and the receiving cell."""
    pairs = zip(spread.rates, _from_neighbours(fuel_share), strict=True)
    return spread._replace(rates=tuple(rate * fuel_share * sending for rate, sending in pairs))


def hazard(rates: Rates, padded_burning: jax.Array, power: int = 1) -> jax.Array:
    """The sum over neighbours of burning(n) ** power rate(n, x), from `burning` with a border of one cell."""
    terms = [rate * burning**power for rate, burning in zip(rates, at_neighbours(padded_burning), strict=True)]
    return sum(terms[1:], terms[0])
