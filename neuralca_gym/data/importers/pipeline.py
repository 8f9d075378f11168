"""The import itself: read everything, check that it fits together, and only then write the folder."""

import datetime
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

import numpy as np

from neuralca_gym.data import folder as fire_folder
from neuralca_gym.data.dates import DateOrder, parse_moments
from neuralca_gym.data.importers.bands import DRIVERS, find_layers
from neuralca_gym.data.importers.daily_wind import WIND_SUFFIXES, read_daily_wind
from neuralca_gym.data.importers.ground import read_ground
from neuralca_gym.data.importers.placement import LocalClock, around, choose_grid, parse_crs
from neuralca_gym.data.importers.sources import open_sources
from neuralca_gym.data.importers.stations import StationChoices
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.layers import complete_landscape
from neuralca_gym.data.rasters import Grid, check_size
from neuralca_gym.data.six_fires import PAPER_CROPS, read_paper_fire
from neuralca_gym.data.wind import Wind
from neuralca_gym.data.wind_files import write_wind
from neuralca_gym.errors import InputError

Paths = str | Path | Sequence[str | Path]


@dataclass(frozen=True)
class Imported:
    folder: Path
    notes: list[str]  # everything that was converted, assumed or left out


def import_fire(
    landscape: Paths,
    perimeters: Paths = (),
    wind: Paths = (),
    *,
    out: str | Path,
    layers: Mapping[str, str] | None = None,
    crs: str | None = None,
    elevation_unit: str | None = None,
    margin_km: float | None = None,
    ignition: str | tuple[float, float] | None = None,
    incident: str | None = None,
    perimeters_crs: str | None = None,
    date: str | datetime.date | None = None,
    date_field: str | None = None,
    date_order: str | None = None,
    start: str | datetime.date | None = None,
    end: str | datetime.date | None = None,
    timezone: str | None = None,
    wind_unit: str | None = None,
    wind_height: str | None = None,
    wind_local_time: bool = False,
) -> Imported:
    """Make a fire folder, or a landscape folder if there is no fire. The arguments are those of `neuralca import`.

    Each input is a file, a zip archive, a folder, or a list of these. `ignition` is a latitude and a longitude.
    """
    fire_folder.check_unused(out)
    if date_order not in (None, *get_args(DateOrder)):
        raise InputError(f"--date-order {date_order!r} is neither dmy nor mdy.")
    order = cast(DateOrder | None, date_order)
    days = _day("--date", date, order), _day("--start", start, order), _day("--end", end, order)
    has_fire = bool(perimeters or ignition)
    if margin_km is not None and not (has_fire and 0 < margin_km < 1000):
        raise InputError("--margin-km must be between 0 and 1000, and needs --perimeters or --ignition.")
    notes: list[str] = []
    with open_sources() as sources:
        files = sources.find(_listed(landscape), DRIVERS, "landscape")
        bands = find_layers(files, layers or {}, parse_crs(crs, "--crs"), notes)
        elevation = bands["elevation"][0]
        grid = choose_grid(elevation, [tile.grid for tile in bands["elevation"]])
        clock = LocalClock(grid, timezone, notes)
        if has_fire:
            from neuralca_gym.data.importers import features  # these need the gis extra
            from neuralca_gym.data.importers import perimeters as fire_shapes

            choices = fire_shapes.Choices(
                parse_crs(perimeters_crs, "--perimeters-crs"), incident, date_field, order, *days
            )
            files = sources.find(_listed(perimeters), features.SUFFIXES, "perimeters")
            outlines = fire_shapes.read_outlines(files, _point(ignition), grid, choices, clock, notes)
            grid = around(grid, outlines.bounds, margin_km * 1000) if margin_km else grid
        check_size(f"{elevation} at 30 m (--margin-km cuts it to the fire)", grid.shape)
        ground, grid = read_ground(bands, grid, elevation_unit, notes)
        notes.append(_describe_grid(elevation.grid, grid))
        dates: tuple[datetime.date, ...] = ()
        if has_fire:
            dates, burned = fire_shapes.burn(outlines, grid, notes)
            _check_ground(outlines.where, burned, complete_landscape("", ground, grid), ground["elevation"], notes)
        station = StationChoices(wind_unit, wind_height, wind_local_time, order)
        files = sources.find(_listed(wind), WIND_SUFFIXES, "wind")
        daily = read_daily_wind(files, grid, dates, station, clock, notes) if files else Wind()
    with fire_folder.new_folder(out) as folder:
        fire_folder.write_layers(folder, ground, grid)
        if has_fire:
            fire_folder.write_burned(folder, dates, burned, grid)
        write_wind(folder, daily)
    return Imported(Path(out), [sources.in_users_terms(note) for note in dict.fromkeys(notes)])


def import_six_fires(dataset: str | Path, out: str | Path) -> list[Path]:
    """Make a folder under `out` for each of the paper's six fires. None appears until all six are written."""
    folders = [Path(out, name) for name in PAPER_CROPS]
    for folder in folders:
        fire_folder.check_unused(folder)
    with ExitStack() as pending:
        if not Path(out).exists():
            parent = pending.enter_context(fire_folder.new_folder(out))
            scratch = [parent / name for name in PAPER_CROPS]
        else:
            scratch = [pending.enter_context(fire_folder.new_folder(folder)) for folder in folders]
        for name, folder in zip(PAPER_CROPS, scratch, strict=True):
            fire_folder.write_fire(folder, read_paper_fire(dataset, name))
    return folders


def _listed(paths: Paths | None) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths or ())


def _day(option: str, value: str | datetime.date | None, order: DateOrder | None) -> datetime.date | None:
    (moment,) = parse_moments([str(value or "")], option, order)
    return moment.date() if isinstance(moment, datetime.datetime) else moment


def _point(ignition: str | tuple[float, float] | None) -> tuple[float, float] | None:
    if ignition is None:
        return None
    try:
        latitude, longitude = map(
            float, re.split(r"[,;\s]+", ignition.strip()) if isinstance(ignition, str) else ignition
        )
    except ValueError:
        latitude = longitude = np.nan
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise InputError(f"--ignition {ignition!r} must be a latitude and then a longitude, as in 34.45,-119.25.")
    return latitude, longitude


def _describe_grid(source: Grid, grid: Grid) -> str:
    if grid.crs is None:
        return "The landscape has no CRS. It stays on its own grid, taken to be in metres."
    if source.crs == grid.crs:
        return f"The grid stays in {grid.crs_name}."
    return f"Reprojected from {source.crs_name} to {grid.crs_name}, for true north and true metres."


def _check_ground(
    where: str, burned: np.ndarray, landscape: Landscape, elevation: np.ndarray, notes: list[str]
) -> None:
    if np.isnan(elevation[burned[-1]]).all():
        raise InputError(f"{where} does not overlap the landscape: it lies where the elevation is nodata.")
    if not landscape.burnable[burned[0]].any():
        notes.append("The fire starts on ground that does not burn, so it may not spread. Check its position.")
