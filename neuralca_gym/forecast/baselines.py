"""Forecasts that need no model. Each takes the known perimeters and gives one for each of the next observations."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, gaussian_filter

from neuralca_gym.forecast.scores import Mask

AREA_DECAY = 0.85
BLUR_CELLS = 15
WEIGHT_FLOOR = 0.001


def persistence(known: Mask, steps: int) -> Iterator[Mask]:
    """The last perimeter, unchanged."""
    return iter([known[-1]] * steps)


def active_front(known: Mask, steps: int) -> Iterator[Mask]:
    """Add the cells nearest to the last new burn, each step AREA_DECAY of the area of the step before."""
    return _grow(known, steps, distance_transform_edt(~_new_burn(known)))


def weighted_front(known: Mask, steps: int) -> Iterator[Mask]:
    """The same, with each distance divided by the blurred new burn at the nearest burned cell."""
    distance = distance_transform_edt(~_new_burn(known))
    nearest = distance_transform_edt(~known[-1], return_distances=False, return_indices=True)
    activity = gaussian_filter(_new_burn(known).astype(np.float32), BLUR_CELLS)
    return _grow(known, steps, distance / (WEIGHT_FLOOR + activity[tuple(nearest)]))


BASELINES: dict[str, Callable[[Mask, int], Iterator[Mask]]] = {
    "persistence": persistence,
    "active front": active_front,
    "weighted front": weighted_front,
}


def _new_burn(known: Mask) -> Mask:
    """All of a first observation is new."""
    return known[-1] & ~known[-2] if len(known) > 1 else known[-1]


def _grow(known: Mask, steps: int, remoteness: NDArray[np.floating]) -> Iterator[Mask]:
    unburned = np.flatnonzero(~known[-1])
    queue = unburned[np.argsort(remoteness.ravel()[unburned], kind="stable")]
    for added in np.cumsum(_new_burn(known).sum() * AREA_DECAY ** np.arange(1, steps + 1)):
        perimeter = known[-1].copy()
        perimeter.flat[queue[: round(added)]] = True
        yield perimeter
