"""What the known perimeters say about a fire's pace, as fields on blocks of cells.

Ground ahead of the fire takes what is measured at the nearest stretch of front.
"""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import binary_erosion, distance_transform_edt, gaussian_filter, zoom

from neuralca_gym.forecast.scores import Mask

BLOCK = 3  # cells a side
TYPICAL_SPEED = 8.0  # cells a day
TYPICAL_GROWTH = 0.15  # a day, as a share of the burned area
STILL = 0.2  # cells a day; added to speeds before their logarithm
EARLIER_STEPS = 4


class PaceClues(NamedTuple):
    """Fields whose weighted sum is the log of the speed to come, over TYPICAL_SPEED. Or the weights themselves."""

    constant: ArrayLike
    only_observation: ArrayLike  # 1 if there is no earlier perimeter, so that all of this one counts as new
    speed_here: ArrayLike  # log of the front's latest speed, within about 100 m
    speed_near: ArrayLike  # within about 500 m
    speed_around: ArrayLike  # within about 1.5 km
    speed_overall: ArrayLike
    earlier_here: ArrayLike  # the same for the steps before
    earlier_overall: ArrayLike
    notch: ArrayLike  # burned share round the front, less a half: bays and islands fill, fingers stall
    bay: ArrayLike  # the same, more widely, round the ground ahead
    distance: ArrayLike  # log of the distance from the front


class DecayClues(NamedTuple):
    """Numbers whose weighted sum is the logit of the pace's daily decay. Or the weights themselves."""

    constant: ArrayLike
    growth: ArrayLike  # log of the latest daily growth as a share of the area, over TYPICAL_GROWTH


def front_of(burned: Mask) -> Mask:
    """The burned cells that share a side with an unburned one."""
    return burned & ~binary_erosion(burned, border_value=1)


def to_blocks(field: ArrayLike) -> NDArray[np.floating]:
    """Block means over the last two axes, with zeros beyond the grid."""
    field = np.asarray(field)
    padded = np.pad(field, [(0, 0)] * (field.ndim - 2) + [(0, -side % BLOCK) for side in field.shape[-2:]])
    parts = (padded[..., row::BLOCK, column::BLOCK] for row, column in np.ndindex(BLOCK, BLOCK))
    return sum(parts, np.zeros((), np.float32)) / BLOCK**2


def to_cells(blocks: NDArray[np.floating], shape: tuple[int, int]) -> NDArray[np.float32]:
    return zoom(blocks, BLOCK, np.float32, order=1, mode="nearest", grid_mode=True)[: shape[0], : shape[1]]


def read_clues(burned: Mask, dates: Sequence[date]) -> tuple[PaceClues, DecayClues]:
    """`burned` is (observations, rows, columns), and its last perimeter has a front."""
    front, area = to_blocks(front_of(burned[-1])), to_blocks(burned[-1])
    distance, nearest = distance_transform_edt(front == 0, return_indices=True)

    def daily_growth(start: int, end: int) -> NDArray[np.floating]:
        return to_blocks(burned[end] & ~burned[start]) / (dates[end] - dates[start]).days if end > start else area

    def at_front(field: NDArray[np.floating], blocks: float) -> NDArray[np.floating]:
        return gaussian_filter(field, blocks, mode="constant")[tuple(nearest)]

    def log_speed(growth: NDArray[np.floating], blocks: float | None = None) -> NDArray[np.floating]:
        speed = at_front(growth, blocks) / at_front(front, blocks) if blocks else growth.sum() / front.sum()
        return np.log((speed + STILL) / TYPICAL_SPEED)

    # A repeated perimeter is often a missed overpass, so the latest step reaches back to the last that differs.
    last = len(burned) - 1
    before = next((index for index in reversed(range(last)) if (burned[index] != burned[-1]).any()), 0)
    latest = daily_growth(before, last)
    earlier = daily_growth(max(before - EARLIER_STEPS, 0), before) if before else latest
    pace = PaceClues(
        constant=1.0,
        only_observation=float(last == 0),
        speed_here=log_speed(latest, 1),
        speed_near=log_speed(latest, 4),
        speed_around=log_speed(latest, 15),
        speed_overall=log_speed(latest),
        earlier_here=log_speed(earlier, 2),
        earlier_overall=log_speed(earlier),
        notch=4 * (at_front(area, 4) - 0.5),
        bay=4 * (gaussian_filter(area, 15, mode="constant") - 0.4),
        distance=np.log1p(distance / 5),
    )
    growth = np.clip(latest.sum() / area.sum(), 0.005, 1)
    return pace, DecayClues(constant=1.0, growth=np.log(growth / TYPICAL_GROWTH))
