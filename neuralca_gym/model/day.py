"""One day of fire: weather to rates, micro-steps, dying down, embers."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.model.automaton import FireState, advance
from neuralca_gym.model.ellipse import Ellipse, ellipse_spread, fire_ellipse
from neuralca_gym.model.network import Ground
from neuralca_gym.model.rates import Spread, dilate, paper_rates, treat
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import land_embers, throw_embers
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import bounding_box, in_box, union

BLOCK_SPEED = 0.55  # cells a micro-step, of the fastest head near the fire, in each block of a fast day
LOOK_AHEAD = 16  # cells round the burning ones in which that head is looked for
# Assumptions
DAMP = 0.1  # below this dryness, a day leaves (dryness / DAMP) ** 2 of what burns
SMOULDER = 0.1  # the share of burning that outlasts a day behind the front


class Weather(NamedTuple):
    wind: jax.Array  # (2,) or (2, rows, columns): m/s towards east and north; zero where absent
    wind_absent: jax.Array  # () bool
    dryness: jax.Array  # () or (rows, columns): 1 is a typical day, 2 makes a fire twice as fast; below DAMP it dies
    pace: jax.Array  # () or (rows, columns): a further factor on the speed, for what the maps do not know

    @classmethod
    def of(cls, wind: ArrayLike | None, dryness: ArrayLike = 1.0, pace: ArrayLike = 1.0) -> "Weather":
        """`wind` is None where it is absent."""
        known = np.zeros(2) if wind is None else wind
        known, dryness, pace = (jnp.asarray(part, jnp.float32) for part in (known, dryness, pace))
        return cls(known, jnp.asarray(wind is None), dryness, pace)


def day_spread(model: Model, ground: Ground, weather: Weather, days: ArrayLike = 1.0) -> Spread:
    """For one block of micro-steps that stands for this share of a day."""
    settings, clock = model.settings, weather.dryness * weather.pace * days
    if settings.elliptical:
        return ellipse_spread(_ellipse(ground, weather, days), model.params["lattice"], ground, settings)
    # Hazard and burn-out are scaled together, as by a longer or shorter day.
    clock = clock * (CELL_M / ground.cell_m)
    rates = paper_rates(model.maps(ground, weather.wind, weather.wind_absent), ground, weather.wind)
    p_continue = jnp.exp(np.log(settings.p_continue) * clock)
    return Spread(tuple(rate * clock for rate in rates), p_continue, settings.hazard_cutoff * clock, jnp.float32(1))


def mean_speed(model: Model, ground: Ground, weather: Weather) -> jax.Array:
    """(rows, columns) metres a day that a fire's radius would grow in each cell's fuel and weather."""
    if model.settings.elliptical:
        return _ellipse(ground, weather).radius
    # With the paper's rates, a front moves about as many cells a micro-step as the eight add up to.
    return sum(day_spread(model, ground, weather).rates) * model.settings.micro_steps * ground.cell_m


def burn_block(
    model: Model,
    ground: Ground,
    weather: Weather,
    fire: FireState,
    left: jax.Array,
    fuel_share: jax.Array | None = None,
) -> tuple[FireState, jax.Array]:
    """One block of micro-steps, and the share of the day that is then `left`. The paper's rates take all of it."""
    days = left
    if model.settings.elliptical:
        box = bounding_box(fire.burning > model.settings.burnout_cutoff)
        ahead = in_box(box, LOOK_AHEAD, fire.burning.shape) & ground.burnable & (fire.unburned > 0.5)
        fastest = jnp.where(ahead, _ellipse(ground, weather).head, 1e-3).max()
        days = jnp.minimum(left, BLOCK_SPEED * model.settings.micro_steps * ground.cell_m / jnp.maximum(fastest, 1e-3))
    spread = day_spread(model, ground, weather, days)
    return advance(fire, spread if fuel_share is None else treat(spread, fuel_share), model.settings), left - days


def burn_blocks(model: Model, ground: Ground, weather: Weather, fire: FireState, fuel_share: jax.Array) -> FireState:
    """A whole day, in as many blocks as it needs."""
    return jax.lax.while_loop(
        lambda state: state[1] > 0,
        lambda state: burn_block(model, ground, weather, *state, fuel_share),
        (fire, jnp.float32(1)),
    )[0]


def die_down(fire: FireState, ground: Ground, dryness: jax.Array, settings: Settings) -> FireState:
    """What still burns at the day's end."""
    burning = fire.burning
    if settings.elliptical:
        at_front = dilate(ground.burnable & (fire.unburned > 0.5))
        burning *= jnp.minimum(dryness / DAMP, 1) ** 2 * jnp.where(at_front, 1, SMOULDER)
    return fire._replace(burning=jnp.where(burning < settings.burnout_cutoff, 0, burning))


def end_day(
    key: jax.Array,
    before: FireState,
    after: FireState,
    ground: Ground,
    weather: Weather,
    receptive: jax.Array,
    settings: Settings,
) -> tuple[FireState, jax.Array]:
    """The fire after its embers, and the box round all that it reached, with embers that fell beyond these cells.

    `receptive` (rows, columns) says where an ember starts a fire.
    """
    after = die_down(after, ground, weather.dryness, settings)
    reached = bounding_box(after.unburned < 1)
    if not settings.ember_rate:
        return after, reached
    embers = throw_embers(
        key, *jax.lax.stop_gradient((before, after)), weather.wind, weather.wind_absent, ground.cell_m, settings
    )
    return land_embers(after, embers, receptive), union(reached, embers.box)


def _ellipse(ground: Ground, weather: Weather, days: ArrayLike = 1.0) -> Ellipse:
    ellipse = fire_ellipse(ground, weather.wind, weather.wind_absent)
    return ellipse._replace(head=ellipse.head * (weather.dryness * weather.pace * days))
