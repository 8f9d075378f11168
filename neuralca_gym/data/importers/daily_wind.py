"""From readings of any source to one wind vector a day."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.importers.placement import LocalClock
from neuralca_gym.data.importers.stations import Reading, StationChoices, read_station
from neuralca_gym.data.importers.wind_grids import onto_wind_grid, read_wind_grids
from neuralca_gym.data.rasters import Grid
from neuralca_gym.data.wind import Wind, check_speed, describe_days
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_DAYS, check_limit

_GRIDDED = (".nc", ".tif", ".tiff")
WIND_SUFFIXES = (*_GRIDDED, ".wxs", ".csv", ".tsv", ".txt")


def read_daily_wind(
    files: Sequence[Path],
    fire_grid: Grid,
    fire_dates: Sequence[date],
    choices: StationChoices,
    clock: LocalClock,
    notes: list[str],
) -> Wind:
    files = [path for path in files if path.suffix.lower() != ".txt"] or files  # beside data, that is a read-me
    gridded = [path for path in files if path.suffix.lower() in _GRIDDED]
    stations = [path for path in files if path not in gridded]
    if gridded and stations:
        raise InputError(f"{gridded[0]} and {stations[0]} are two kinds of wind. Give one of them.")
    if gridded:
        readings, grid = read_wind_grids(gridded, fire_grid, clock)
        days, vectors = _daily_means(gridded[0], readings, fire_dates, notes)
        wind = Wind(tuple(days), *onto_wind_grid(vectors, grid, fire_grid, notes))
    else:
        readings = [reading for path in stations for reading in read_station(path, choices, clock, notes)]
        days, vectors = _daily_means(stations[0], readings, fire_dates, notes)
        wind = Wind(tuple(days), vectors)
    if fire_dates:
        notes += wind.notes(fire_dates[0] + timedelta(n) for n in range((fire_dates[-1] - fire_dates[0]).days))
    return wind


def _daily_means(
    where: object, readings: Sequence[Reading], fire_dates: Sequence[date], notes: list[str]
) -> tuple[list[date], NDArray[np.float32]]:
    """The days that have wind, and the mean of each one's vectors, (days, 2, ...)."""
    by_day = defaultdict(list)
    for day, vector in readings:
        check_speed(f"{where}, {day}", np.hypot(*vector))
        if not np.isnan(vector).all():
            by_day[day].append(vector)
    if not by_day:
        raise InputError(f"{where} has no wind value for this place. Give other wind, or none.")
    if missing := len(readings) - sum(map(len, by_day.values())):
        notes.append(f"Left out {missing:,} wind reading(s) with a missing speed or direction.")
    days = _days_to_keep(where, sorted(by_day), fire_dates)
    usual = np.median([len(by_day[day]) for day in days])
    if any(len(by_day[day]) > 1 for day in days):
        notes.append("Averaged each day's wind as vectors, as ERA5 does. That lowers the speed on days when it turns.")
    if partial := [day for day in days if len(by_day[day]) < 0.75 * usual]:
        notes.append(f"Wind covers only part of {describe_days(partial)}.")
    return days, np.stack([np.ma.masked_invalid(by_day[day]).mean(axis=0).filled(np.nan) for day in days]).astype(
        np.float32
    )


def _days_to_keep(where: object, days: list[date], fire_dates: Sequence[date]) -> list[date]:
    if fire_dates:
        first, last = fire_dates[0] - timedelta(1), fire_dates[-1] + timedelta(1)
        if not any(first <= day <= last for day in days):
            raise InputError(
                f"{where} runs from {days[0]} to {days[-1]}, which does not overlap the fire's dates, "
                f"{fire_dates[0]} to {fire_dates[-1]}. Give wind for those days."
            )
        if len(days) > MAX_DAYS:
            days = [day for day in days if day >= first][:MAX_DAYS]
    check_limit(f"{where}: days", len(days), MAX_DAYS)
    return days
