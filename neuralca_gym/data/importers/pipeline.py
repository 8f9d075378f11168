"""The import itself: read everything, check that it fits together, and only then write the folder."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

import numpy as np

from neuralca_gym.data import folder as fire_folder
from neuralca_gym.data.dates import DateOrder, Moment
from neuralca_gym.data.importers import options
from neuralca_gym.data.importers.bands import DRIVERS, BandChoices, find_layers
from neuralca_gym.data.importers.clock import LOCAL, LocalClock, parse_zone
from neuralca_gym.data.importers.fuel_codes import parse_fuel_codes
from neuralca_gym.data.importers.ground import read_ground
from neuralca_gym.data.importers.options import When, listed
from neuralca_gym.data.importers.placement import around, choose_grid, parse_crs
from neuralca_gym.data.importers.readings import WeatherChoices, WeatherReader
from neuralca_gym.data.importers.sources import open_sources
from neuralca_gym.data.importers.steps import Steps
from neuralca_gym.data.importers.weather_files import WEATHER_SUFFIXES, read_wind_and_weather
from neuralca_gym.data.landscape import CANOPY_LAYERS, Landscape
from neuralca_gym.data.layers import complete_landscape
from neuralca_gym.data.quantities import KINDS, settle_unit
from neuralca_gym.data.rasters import Grid, check_size
from neuralca_gym.data.six_fires import PAPER_CROPS, read_paper_fire
from neuralca_gym.data.weather import write_weather
from neuralca_gym.data.wind_files import write_wind
from neuralca_gym.errors import InputError

_WEATHER_COLUMNS = ("time", "hour", *KINDS)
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
    weather: Paths = (),
    layers: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    fuel_codes: str | Path | Mapping[int, int | str] | None = None,
    crs: str | None = None,
    elevation_unit: str | None = None,
    margin_km: float | None = None,
    ignition: str | tuple[float, float] | None = None,
    incident: str | None = None,
    perimeters_layer: str | Sequence[str] = (),
    category: str | Sequence[str] = (),
    pixel_m: float | None = None,
    perimeters_crs: str | None = None,
    perimeters_date: When = None,
    perimeters_time: str | None = None,
    perimeters_timezone: str | None = None,
    date: When = None,
    date_field: str | None = None,
    date_order: str | None = None,
    start: When = None,
    end: When = None,
    timezone: str | None = None,
    station: str | None = None,
    wind_unit: str | None = None,
    wind_height: str | None = None,
    wind_north: str | None = None,
    wind_timezone: str | None = None,
    wind_local_time: bool = False,
    wind_start: When = None,
    wind_hours: float = 1,
) -> Imported:
    """Make a fire folder, or a landscape folder if there is no fire. The arguments are those of `neuralca import`.

    Each input is a file, a zip archive, a folder, or a list of these. `ignition` is a latitude and a longitude.
    """
    fire_folder.check_unused(out)
    options.one_of("--date-order", date_order, get_args(DateOrder))
    options.one_of("--elevation-unit", elevation_unit, ("m", "ft"))
    options.one_of("--wind-north", wind_north, ("true", "grid"))
    order = cast(DateOrder | None, date_order)
    has_fire = bool(perimeters or ignition)
    if margin_km is not None and not (has_fire and 0 < margin_km < 1000):
        raise InputError("--margin-km must be between 0 and 1000, and needs --perimeters or --ignition.")
    if not (0 <= (pixel_m or 0) <= 10_000 and 0 < wind_hours <= 24):
        raise InputError("--pixel-m must be from 0 to 10000, and --wind-hours above 0 and at most 24.")
    if wind_unit:
        settle_unit("--wind-unit", "speed", "", wind_unit)
    columns = options.with_keys("--column", columns, (*_WEATHER_COLUMNS, "latitude", "longitude"))
    units = options.with_keys("--unit", units, (*KINDS, "grid", "elevation", "slope", *CANOPY_LAYERS))
    units |= {"elevation": elevation_unit} if elevation_unit else {}
    codes = parse_fuel_codes(fuel_codes)
    band_choices = BandChoices(layers or {}, units, parse_crs(crs, "--crs"), isinstance(codes, dict))
    weather_choices = WeatherChoices(
        columns={key: name for key, name in columns.items() if key in _WEATHER_COLUMNS},
        units=units,
        wind_unit=wind_unit,
        height_m=options.wind_height_m(wind_height),
        north=wind_north,
        zone=parse_zone(wind_timezone, "--wind-timezone"),
        local_stations=wind_local_time,
        date_order=order,
        station=station,
        start=options.moment("--wind-start", wind_start, order),
        step_hours=wind_hours,
    )
    notes: list[str] = []
    with open_sources() as sources:
        bands = find_layers(sources.find(listed(landscape), DRIVERS, "landscape"), band_choices, notes)
        elevation = bands["elevation"][0]
        grid = choose_grid(elevation, [tile.grid for tile in bands["elevation"]])
        clock = LocalClock(grid, timezone, notes)

        def local(option: str, value: When) -> Moment | None:
            moment = options.moment(option, value, order)
            return moment and clock.local(moment, option, LOCAL)

        if has_fire:
            from neuralca_gym.data.importers import feature_dates, features  # these need the gis extra
            from neuralca_gym.data.importers import perimeters as fire_shapes

            choices = fire_shapes.Choices(
                crs=parse_crs(perimeters_crs, "--perimeters-crs"),
                columns=columns,
                incident=incident,
                layers=list(map(str, listed(perimeters_layer))),
                categories=list(map(str, listed(category))),
                given_files={Path(path).expanduser() for path in listed(perimeters)},
                pixel_m=pixel_m,
                ignition=options.point(ignition),
                ignited=local("--date", date),
                mapped=local("--perimeters-date", perimeters_date) or local("--date", None if ignition else date),
                usual_time=options.time_of_day("--perimeters-time", perimeters_time),
                start=options.day("--start", start, order),
                end=options.day("--end", end, order),
            )
            zone = parse_zone(perimeters_timezone, "--perimeters-timezone")
            dating = feature_dates.Dating(date_field, order, zone, clock, notes)
            files = sources.find(listed(perimeters), features.SUFFIXES, "perimeters")
            outlines = fire_shapes.read_outlines(files, grid, choices, dating, notes)
            grid = around(grid, outlines.bounds, margin_km * 1000) if margin_km else grid
        check_size(f"{elevation} at 30 m (--margin-km cuts it to the fire)", grid.shape)
        ground, grid = read_ground(bands, grid, "elevation" in units, codes, notes)
        notes.append(_describe_grid(elevation.grid, grid))
        dates: tuple[datetime.date, ...] = ()
        if has_fire:
            dates, burned = fire_shapes.burn(outlines, grid, notes)
            _check_ground(outlines.where, burned, complete_landscape("", ground, grid), ground["elevation"], notes)
        centre = _centre(burned[-1] if has_fire else np.ones(grid.shape, bool), grid)
        daily_wind, daily_weather = read_wind_and_weather(
            sources.find(listed(wind), WEATHER_SUFFIXES, "wind"),
            sources.find(listed(weather), WEATHER_SUFFIXES, "weather"),
            Steps({day: outlines.times[day] for day in dates}),
            WeatherReader(weather_choices, grid, centre, min(dates, default=None), clock, notes, for_wind=True),
        )
    with fire_folder.new_folder(out) as folder:
        fire_folder.write_layers(folder, ground, grid)
        if has_fire:
            fire_folder.write_burned(folder, dates, burned, grid)
        write_wind(folder, daily_wind)
        write_weather(folder, daily_weather)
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


def _centre(cells: np.ndarray, grid: Grid) -> tuple[float, float]:
    column, row = (np.flatnonzero(cells.any(axis=axis)).mean() + 0.5 for axis in (0, 1))
    return grid.transform @ (column, row)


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
