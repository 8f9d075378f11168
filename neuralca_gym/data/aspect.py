"""How well an aspect layer agrees with the downhill direction of its elevation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.landscape import slope_and_aspect
from neuralca_gym.errors import InputError

TELLING_SLOPE_DEG = 3  # gentler ground says little about a unit or a direction, and LANDFIRE calls it flat
TELLING_CELLS = 20
MAX_TURN_DEG = 45
_MIN_STORED_AGREEMENT = 0.35  # below what an import asks for, so that every imported folder opens
_SAMPLED_ROWS = 32


class AspectFit(NamedTuple):
    turn_deg: int  # the mean angle from the layer to the downhill direction, clockwise
    agreement: float  # 1 if that angle is the same everywhere, and 0 if it is anything at all


def fit_aspect(given: NDArray[np.float32], slope: NDArray[np.float32], downhill: NDArray[np.float32]) -> AspectFit:
    """All in degrees, on the same cells. Ground too flat to tell fits perfectly."""
    telling = (slope > TELLING_SLOPE_DEG) & (given >= 0)
    if telling.sum() < TELLING_CELLS:
        return AspectFit(0, 1.0)
    mean_error = np.exp(1j * np.radians(downhill[telling] - given[telling])).mean()
    return AspectFit(round(np.degrees(np.angle(mean_error))), float(abs(mean_error)))


def check_stored_aspect(where: object, aspect: NDArray[np.float32], elevation: NDArray[np.float32]) -> None:
    """Refuse an aspect in another convention. A few rows tell, so the landscape's size does not matter."""
    rows = range(1, len(elevation) - 1, max(1, len(elevation) // _SAMPLED_ROWS))
    if not rows:
        return
    slope, downhill = np.array([slope_and_aspect(elevation[row - 1 : row + 2]) for row in rows])[:, :, 1].swapaxes(0, 1)
    fit = fit_aspect(aspect[list(rows)], slope, downhill)
    if abs(fit.turn_deg) > MAX_TURN_DEG or fit.agreement < _MIN_STORED_AGREEMENT:
        raise InputError(
            f"{where} is more than {MAX_TURN_DEG} degrees off the downhill direction of elevation.tif. Aspect must be "
            "the compass bearing of that direction, clockwise from north. Remove the file, and aspect is derived."
        )
