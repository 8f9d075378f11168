"""From readings of any source to one wind vector a step, on the landscape's grid and towards its north."""

import math
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray
from rasterio.transform import Affine

from neuralca_gym.data.importers.placement import north_tilt
from neuralca_gym.data.importers.readings import Series, turned
from neuralca_gym.data.importers.steps import Steps
from neuralca_gym.data.rasters import Grid, check_size, fill_from_nearest, resample
from neuralca_gym.data.wind import Wind, check_speed, describe_days
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_DAYS, check_limit

_CELLS_ACROSS = 10  # a wind cell is 300 m


def daily_wind(series: Sequence[Series], fire_grid: Grid, steps: Steps, notes: list[str]) -> Wind:
    first, fire_dates = series[0], list(steps.observed)
    if other := next((each for each in series if each.grid != first.grid), None):
        raise InputError(
            f"{first.where} and {other.where} are two kinds of wind. Give one as --wind, and the other as --weather."
        )
    days, vectors = _step_means(series, steps, notes)
    tilt = north_tilt(fire_grid.crs, fire_grid)
    if round(tilt, 1):
        notes.append(f"Turned the wind by {tilt:+.1f} degrees, from true north to the grid's.")
        vectors = turned(vectors, tilt)
    wind = Wind(
        tuple(days), *(_onto_wind_grid(vectors, first.grid, fire_grid, notes) if first.grid else (vectors, None))
    )
    if fire_dates:
        notes += wind.notes(fire_dates[0] + timedelta(n) for n in range((fire_dates[-1] - fire_dates[0]).days))
    return wind


def days_to_keep(where: object, days: list[date], fire_dates: Sequence[date]) -> list[date]:
    """Of ascending days, as many as a folder holds. They must meet the fire's."""
    if fire_dates:
        first, last = fire_dates[0] - timedelta(1), fire_dates[-1] + timedelta(1)
        if not any(first <= day <= last for day in days):
            raise InputError(
                f"{where} runs from {days[0]} to {days[-1]}, which does not overlap the fire's dates, "
                f"{fire_dates[0]} to {fire_dates[-1]}. Give data for those days."
            )
        if len(days) > MAX_DAYS:
            days = [day for day in days if day >= first][:MAX_DAYS]
    check_limit(f"{where}: days", len(days), MAX_DAYS)
    return days


def _step_means(series: Sequence[Series], steps: Steps, notes: list[str]) -> tuple[list[date], NDArray[np.float32]]:
    """The days that have wind, and the mean of each one's vectors, (days, 2, ...)."""
    where = series[0].where
    missing = sum(np.isnan(each.values).reshape(len(each.values), -1).all(axis=1).sum() for each in series)
    # Readings through the day come last, and so take the place of a day's own figure.
    by_day = {step.day: step.values for step in steps.split(sorted(series, key=lambda each: not each.daily))}
    if not by_day:
        raise InputError(f"{where} has no wind value for this place. Give other wind, or none.")
    if missing:
        notes.append(f"Left out {missing:,} wind reading(s) with a missing speed or direction.")
    days = days_to_keep(where, sorted(by_day), list(steps.observed))
    for day in days:
        check_speed(f"{where}, {day}", np.hypot(by_day[day][:, 0], by_day[day][:, 1]))
    counts = [len(by_day[day]) for day in days]
    if max(counts) > 1:
        notes.append("Averaged each day's wind as vectors, as ERA5 does. That lowers the speed on days when it turns.")
    if partial := [day for day, count in zip(days, counts, strict=True) if count < 0.75 * np.median(counts)]:
        notes.append(f"Wind covers only part of {describe_days(partial)}.")
    return days, np.stack(
        [np.ma.masked_invalid(by_day[day]).mean(axis=0).filled(np.nan) for day in days], dtype=np.float32
    )


def _onto_wind_grid(
    vectors: NDArray[np.float32], grid: Grid, fire_grid: Grid, notes: list[str]
) -> tuple[NDArray[np.float32], Grid]:
    """(days, 2, rows, columns) in the fire's CRS: on its own cells if the source is that fine, else on 300 m ones."""
    column_from, _, column_to, _ = grid.locate(fire_grid)
    across = 1 if fire_grid.shape[1] < _CELLS_ACROSS * (column_to - column_from) else _CELLS_ACROSS
    shape = math.ceil(fire_grid.shape[0] / across), math.ceil(fire_grid.shape[1] / across)
    target = Grid(shape, fire_grid.transform @ Affine.scale(across), fire_grid.crs)
    check_size("The wind", shape, len(vectors))
    if np.isnan(vectors).any():
        notes.append("Cells with no wind value, as ERA5-Land has at sea, take the nearest cell's.")
    moved = resample(np.stack([fill_from_nearest(part) for part in vectors.reshape(-1, *grid.shape)]), grid, target)
    if np.isnan(moved).all():
        raise InputError(f"The wind ({grid}) does not overlap the landscape. Give data for the same place.")
    if (uncovered := np.isnan(moved[0]).mean()) > 0:
        notes.append(f"The wind does not reach {uncovered:.0%} of the landscape, which takes the nearest wind.")
    return np.stack([fill_from_nearest(part) for part in moved]).reshape(-1, 2, *shape), target
