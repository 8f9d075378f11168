"""Each day's dryness from the weather: it rises with the vapour pressure deficit and the wind, and falls with rain."""

from collections.abc import Sequence
from datetime import date, timedelta

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.fire import Fire
from neuralca_gym.model.ellipse import STAND_IN_WIND_MS
from neuralca_gym.model.outlook import Outlook

RECENT_DAYS = 3  # before a forecast's start, whose weather the fire's observed pace is put down to
# Assumptions
TYPICAL_VPD_KPA = 2.5
VPD_FLOOR_KPA, WIND_FLOOR_MS = 0.3, 1.5  # added before a logarithm
RAIN_KEPT = 0.5  # from one day to the next
RAIN_MEMORY_DAYS = 10
SOAKING_MM = 12.0  # so much rain slows a fire by a further factor of e, and twice as much by e ** 4


def weather_clues(fire: Fire, days: Sequence[date]) -> NDArray[np.float32]:
    """(days, 3): the logs of the deficit and the wind over what the model takes for granted, and mm of recent rain.

    What is not known is 0. The rates answer to wind that has a direction, so only the speed beyond that counts here.
    """
    deficit = np.log((fire.weather.vpd_kpa(days) + VPD_FLOOR_KPA) / (TYPICAL_VPD_KPA + VPD_FLOOR_KPA))
    wind = fire.weather.wind_ms(days)
    for index in np.flatnonzero(~np.isnan(wind)).tolist():
        vector = fire.wind.on(days[index])
        counted = STAND_IN_WIND_MS if vector is None else min(np.hypot(*vector).mean(), wind[index])
        wind[index] = np.log((wind[index] + WIND_FLOOR_MS) / (counted + WIND_FLOOR_MS))
    rain = sum(
        RAIN_KEPT**ago * fire.weather.rain_mm([day - timedelta(ago) for day in days]) for ago in range(RAIN_MEMORY_DAYS)
    )
    return np.nan_to_num(np.column_stack([deficit, wind, rain])).astype(np.float32)


def recent_clues(fire: Fire) -> NDArray[np.float32]:
    """(3,) for the days that led up to the last observation. Rain is left out, or a pace seen in it would explode."""
    days = [fire.dates[-1] - timedelta(ago + 1) for ago in range(RECENT_DAYS)]
    return weather_clues(fire, days).mean(axis=0) * np.array([1, 1, 0], np.float32)


@jax.jit
def weather_dryness(outlook: Outlook, clues: jax.Array) -> jax.Array:
    """From (..., 3) clues. The weights are kept as logs, so no fit can turn a response round."""
    by_deficit, by_wind, by_rain = jnp.exp(outlook["log_weather"])
    deficit, wind, rain = jnp.moveaxis(clues, -1, 0)
    return jnp.exp(by_deficit * deficit + by_wind * wind - by_rain * jnp.log1p(rain) - (rain / SOAKING_MM) ** 2)
