"""Ensemble members: the same forecast with a drawn pace, a drawn day on which it stops, and errors in the wind."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from neuralca_gym.model.outlook import Local, Trend

# Assumptions
WIND_SPEED_SPREAD = 0.25  # of its log
WIND_TURN_SPREAD = 0.45  # radians
PATCH_WAVELENGTHS = (0.7, 5.0)  # over the fire's radius
LEAST_RADIUS_M = 1000.0
MAX_DEVIATIONS = 2.5
WAVES = 16
STOP_SOFTNESS = 0.25  # in logits, so that the chance of stopping has a gradient


class Luck(NamedTuple):
    """One member's draws. The first three are standard normal."""

    overall: Any  # ()
    patches: Any  # (rows, columns), smooth
    daily: Any  # (days,)
    stamina: Any  # () standard logistic: the lower it is, the sooner the fire stops
    wind: Any  # (days, 2, 2) a matrix that turns and scales each day's wind


def draw_luck(
    rng: np.random.Generator, ranks: NDArray[np.float64], shape: tuple[int, ...], radius: Any, days: int
) -> Luck:
    """`ranks` (2,) are uniform on (0, 1), for the overall pace and the stamina. `radius` is the fire's, in cells."""
    shortest, longest = np.log(PATCH_WAVELENGTHS)
    frequency = 2 * np.pi / (radius * np.exp(rng.uniform(shortest, longest, WAVES)))
    heading, phase = rng.uniform(0, 2 * np.pi, (2, WAVES))
    down = np.exp(1j * (np.outer(np.arange(shape[0]), frequency * np.sin(heading)) + phase))
    across = np.exp(1j * np.outer(frequency * np.cos(heading), np.arange(shape[1])))
    patches = (down.astype("c8") @ across.astype("c8")).real * np.sqrt(2 / WAVES)
    daily, speed, turn = rng.standard_normal((days, 3)).T
    error = np.exp(WIND_SPEED_SPREAD * speed + 1j * WIND_TURN_SPREAD * turn)
    normal = (np.clip(draws, -MAX_DEVIATIONS, MAX_DEVIATIONS) for draws in (ndtri(ranks[0]), patches, daily))
    wind = np.moveaxis(np.array([[error.real, -error.imag], [error.imag, error.real]]), -1, 0)
    return Luck(*(np.asarray(part, np.float32) for part in (*normal, np.log(ranks[1] / (1 - ranks[1])), wind)))


def even_ranks(rng: np.random.Generator, members: int) -> NDArray[np.float64]:
    """(members, 2), each column with one draw from each of `members` equal parts of (0, 1)."""
    parts = np.column_stack([rng.permutation(members) for _ in range(2)])
    return (parts + rng.uniform(0.01, 0.99, parts.shape)) / members


def member_speed(local: Local, trend: Trend, luck: Luck) -> Any:
    """A log speed, as those of `local` are."""
    return local.middle + local.spread * luck.patches + trend.spread * luck.overall


@jax.jit
def member_course(trend: Trend, daily: jax.Array, stamina: jax.Array) -> jax.Array:
    """(days,) the factor on each day's dryness."""
    days = jnp.arange(len(daily))
    log_going = (days + 1) * jnp.log1p(-trend.stopping)
    going = jax.nn.sigmoid((log_going - jnp.log(-jnp.expm1(log_going)) + stamina) / STOP_SOFTNESS)
    walk = jnp.clip(trend.daily_spread * jnp.cumsum(daily), -MAX_DEVIATIONS, MAX_DEVIATIONS)
    return going * trend.middle_decay**days * jnp.exp(walk)
