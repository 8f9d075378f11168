"""Daily mean wind at 10 m, looked up by date."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from neuralca_gym.data.rasters import Grid, fill_from_nearest, resample
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_WIND_MS


@dataclass(frozen=True, eq=False)
class Wind:
    """The wind dated D drives the step from D to D + 1. `Wind()` is no wind at all."""

    dates: tuple[date, ...] = ()  # ascending
    # (dates, 2) for uniform wind, or (dates, 2, rows, columns) on `grid`: m/s towards east and north, NaN is calm
    vectors: NDArray[np.float32] = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    grid: Grid | None = None  # None for uniform wind
    fire_grid: Grid | None = None  # where `on` delivers rasters, if not on their own grid

    def on(self, day: date) -> NDArray[np.float32] | None:
        """(u, v) as (2,) or (2, rows, columns). A day without wind takes the last known day's, or else is None."""
        index = bisect_right(self.dates, day) - 1
        if index < 0:
            return None
        vectors = np.nan_to_num(self.vectors[index])
        if self.grid is None or self.fire_grid is None:
            return vectors
        parts = resample(vectors, self.grid, self.fire_grid)
        return np.nan_to_num(np.stack([fill_from_nearest(part) for part in parts]), copy=False)

    def notes(self, days: Iterable[date]) -> list[str]:
        """Sentences that say which of `days` have no wind of their own, and what they get."""
        missing = sorted(set(days) - set(self.dates))
        notes = []
        for known, group in groupby(missing, lambda day: bisect_right(self.dates, day)):
            remedy = f"the wind of {self.dates[known - 1]} is carried forward" if known else "it counts as absent"
            notes.append(f"No wind for {describe_days(list(group))}: {remedy}.")
        return notes


def describe_days(days: Sequence[date]) -> str:
    """Ascending days with their runs joined, as in "2020-09-01 to 2020-09-03, 2020-09-07"."""
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda item: item[1].toordinal() - item[0])]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def to_vectors(speed: ArrayLike, from_deg: ArrayLike) -> NDArray[np.float32]:
    """(..., 2) components towards east and north, from a speed and the bearing that the wind comes from."""
    bearing = np.radians(from_deg)
    return (-np.asarray(speed)[..., None] * np.stack([np.sin(bearing), np.cos(bearing)], -1)).astype(np.float32)


def to_speed_and_bearing(u: float, v: float) -> tuple[float, float]:
    """The speed, and the compass bearing that the wind comes from."""
    return float(np.hypot(u, v)), float(np.degrees(np.arctan2(-u, -v)) % 360)


def check_speed(where: object, speed: ArrayLike) -> None:
    """Refuse speeds (m/s) that no wind has. NaN passes."""
    speed = np.asarray(speed)
    impossible = speed[(speed < 0) | (speed > MAX_WIND_MS)]
    if impossible.size:
        raise InputError(
            f"{where}: a wind speed of {impossible[0]:g} m/s is not between 0 and {MAX_WIND_MS:g}. "
            "Check the unit. If the value stands for a missing one, leave it empty or mark it as nodata."
        )
