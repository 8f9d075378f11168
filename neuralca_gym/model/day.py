"""One day of fire: weather to rates, micro-steps, embers."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from neuralca_gym.model.automaton import FireState, advance
from neuralca_gym.model.network import Ground
from neuralca_gym.model.rates import Rates, spread_rates
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import land_embers, throw_embers
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import bounding_box, union

FAR = 2**20  # beyond any grid


class Weather(NamedTuple):
    wind: jax.Array  # (2,) or (2, rows, columns): m/s towards east and north; zero where absent
    wind_absent: jax.Array  # () bool
    dryness: jax.Array  # () or (rows, columns): 1 is the calibrated pace, 2 a fire twice as fast

    @classmethod
    def of(cls, wind: ArrayLike | None, dryness: ArrayLike = 1.0) -> "Weather":
        """`wind` is None where it is absent."""
        known = np.zeros(2) if wind is None else wind
        return cls(jnp.asarray(known, jnp.float32), jnp.asarray(wind is None), jnp.asarray(dryness, jnp.float32))


def day_rates(model: Model, ground: Ground, weather: Weather) -> Rates:
    """The day's rates at dryness 1."""
    return spread_rates(model.maps(ground, weather.wind, weather.wind_absent), ground, weather.wind)


def burn_day(
    key: jax.Array, fire: FireState, rates: Rates, weather: Weather, receptive: jax.Array, settings: Settings
) -> tuple[FireState, jax.Array]:
    """The fire a day later, and the box round all that it reached, with embers that fell beyond these cells.

    `receptive` (rows, columns) says where an ember starts a fire.
    """
    after = advance(fire, rates, settings, weather.dryness)
    if not settings.ember_rate:
        return after, bounding_box(after.unburned < 1)
    before, now = jax.lax.stop_gradient((fire, after))
    embers = throw_embers(key, before, now, weather.wind, weather.wind_absent, settings)
    alight = embers.alight[:, None]
    fallen = jnp.stack([jnp.where(alight, embers.cells, FAR).min(0), jnp.where(alight, embers.cells + 1, -FAR).max(0)])
    return land_embers(after, embers, receptive), union(bounding_box(after.unburned < 1), fallen)
