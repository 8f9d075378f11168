"""Ensemble members: the same forecast under perturbed weather and spread rates."""

from collections.abc import Iterable, Iterator

import jax.numpy as jnp
import numpy as np
from scipy.ndimage import gaussian_filter

from neuralca_gym.forecast.evidence import BLOCK, to_cells
from neuralca_gym.model.day import Weather

# Standard deviations. The first three are of the log of the pace, chosen by Brier score on the first ten observations.
MEMBER_SPREAD = 0.4  # for a whole member
DAILY_SPREAD = 0.3  # a day, as a random walk
PATCH_SPREAD = 0.8  # from place to place
PATCH_CELLS = 24
WIND_SPEED_SPREAD = 0.25  # of its log; an assumption
WIND_TURN_SPREAD = 0.45  # radians; an assumption


def perturb(weather: Iterable[Weather], shape: tuple[int, int], rng: np.random.Generator) -> Iterator[Weather]:
    """One member's weather. Its error in the spread rates is a smooth field that multiplies the dryness."""
    blur = PATCH_CELLS / BLOCK
    noise = gaussian_filter(rng.standard_normal([-(-side // BLOCK) for side in shape]), blur, mode="wrap")
    standard = np.clip(noise * 2 * np.sqrt(np.pi) * blur, -3, 3)
    patches = jnp.asarray(to_cells(np.exp(PATCH_SPREAD * standard), shape))
    drift = rng.normal(0, MEMBER_SPREAD)
    for today in weather:
        drift += rng.normal(0, DAILY_SPREAD)
        wind = (today.wind[0] + 1j * today.wind[1]) * np.exp(
            rng.normal(0, WIND_SPEED_SPREAD) + 1j * rng.normal(0, WIND_TURN_SPREAD)
        )
        yield today._replace(wind=jnp.stack([wind.real, wind.imag]), dryness=today.dryness * patches * np.exp(drift))
