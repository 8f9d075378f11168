"""The wind of a fire folder: `wind.csv`, or `wind_u.tif` with `wind_v.tif`."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.io import DatasetReader

from neuralca_gym import limits
from neuralca_gym.data.dates import parse_days
from neuralca_gym.data.rasters import Grid, check_size, open_raster, read_band, write_raster
from neuralca_gym.data.wind import Wind, check_speed, to_speed_and_bearing
from neuralca_gym.data.wind_table import read_wind_table
from neuralca_gym.errors import InputError


def read_wind(folder: Path, fire_grid: Grid) -> Wind:
    table, east, north = folder / "wind.csv", folder / "wind_u.tif", folder / "wind_v.tif"
    if east.exists() or north.exists():
        if table.exists():
            raise InputError(f"{folder} has both wind.csv and wind rasters. Remove the one that should not be used.")
        return _read_rasters(east, north, fire_grid)
    if not table.exists():
        return Wind()
    dates, vectors = read_wind_table(table)
    return daily_wind(table, parse_days(dates, table), vectors)


def daily_wind(
    where: object,
    days: Sequence[date],
    vectors: NDArray[np.float32],
    grid: Grid | None = None,
    fire_grid: Grid | None = None,
) -> Wind:
    """Checked wind in date order. A day with no value anywhere is a day without wind, not a calm."""
    known = []
    for index in sorted(range(len(days)), key=days.__getitem__):
        speed = np.hypot(*vectors[index])
        check_speed(f"{where}, {days[index]}", speed)
        if not np.isnan(speed).all():
            known.append(index)
    if not known:
        raise InputError(f"{where}: every wind value is missing. Give other wind, or none.")
    ordered = vectors if known == list(range(len(days))) else vectors[known]
    return Wind(tuple(days[index] for index in known), ordered, grid, fire_grid)


def band_days(path: Path, source: DatasetReader) -> list[date]:
    """The date in each band's description, once the stack is known to be within the limits."""
    limits.check_limit(f"{path}: days", source.count, limits.MAX_DAYS)
    check_size(path, source.shape, source.count)
    return parse_days([text or "" for text in source.descriptions], f"{path}, band descriptions")


def write_wind(folder: Path, wind: Wind) -> None:
    days = [day.isoformat() for day in wind.dates]
    if wind.grid is not None:
        write_raster(folder / "wind_u.tif", wind.vectors[:, 0], wind.grid, days)
        write_raster(folder / "wind_v.tif", wind.vectors[:, 1], wind.grid, days)
    elif days:
        polar = [to_speed_and_bearing(u, v) for u, v in wind.vectors]
        rows = [f"{day},{speed:.4f},{bearing:.2f}\n" for day, (speed, bearing) in zip(days, polar, strict=True)]
        (folder / "wind.csv").write_text("date,speed_ms,from_deg\n" + "".join(rows), encoding="utf-8")


def _read_rasters(east: Path, north: Path, fire_grid: Grid) -> Wind:
    (u, grid), (v, north_grid) = _read_component(east), _read_component(north)
    if u.keys() != v.keys():
        raise InputError(
            f"{east} and {north.name} must have the same dates, but only one has {min(u.keys() ^ v.keys())}."
        )
    if not grid.matches(north_grid):
        raise InputError(f"{east} and {north.name} must share a grid, but one has {grid} and the other {north_grid}.")
    if grid.crs and not fire_grid.crs and not grid.matches(fire_grid):
        raise InputError(f"{east} is in {grid.crs_name}, but elevation.tif has no CRS to place it by. Give it one.")
    if not grid.meets(fire_grid):
        raise InputError(f"{east} ({grid}) does not overlap the fire ({fire_grid}). Give wind for the fire's place.")
    return daily_wind(f"{east} and {north.name}", list(u), np.array([(u[day], v[day]) for day in u]), grid, fire_grid)


def _read_component(path: Path) -> tuple[dict[date, NDArray[np.float32]], Grid]:
    with open_raster(path) as source:
        return {day: read_band(source, band) for band, day in enumerate(band_days(path, source), 1)}, Grid.of(source)
