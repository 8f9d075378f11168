"""The rows of a table that belong to one station, at one place and one height."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from rasterio.warp import transform

from neuralca_gym.data.importers.placement import LONLAT, require_crs
from neuralca_gym.data.importers.readings import WeatherReader
from neuralca_gym.data.tables import Table, plain
from neuralca_gym.data.units import height_in, metres_in
from neuralca_gym.data.weather_columns import matching, read_times
from neuralca_gym.data.wind_table import STATION, refuse_several_stations, same_height
from neuralca_gym.errors import InputError

_HEIGHT = r"^((anemometer|sensor|wind|measurement) )?height( (m|ft|feet|meters|metres|agl|above ground))*$"
_MAX_MAST_M = 200  # a greater height is that of the ground


def one_series(table: Table, time_columns: dict[str, str], reader: WeatherReader) -> tuple[Table, float | None]:
    """Those rows, and the height in metres that a column gives them."""
    table = _one_station(table, reader.choices.station)
    times = read_times(table, time_columns)[1]
    if len(set(times)) < len(times):
        table = _one_height(_nearest_place(table, reader), reader)
    heights = _heights(table, _HEIGHT)
    return table, next((height for height in heights if height and height <= _MAX_MAST_M), None)


def rows_where(table: Table, keep: Sequence[bool]) -> Table:
    kept = np.flatnonzero(keep)
    return replace(table, rows=[table.rows[i] for i in kept], lines=[table.lines[i] for i in kept])


def _one_station(table: Table, station: str | None) -> Table:
    if station and (names := matching(table.header, STATION)):
        keep = [plain(station) in map(plain, row) for row in zip(*map(table.texts, names), strict=True)]
        if not any(keep):
            known = ", ".join(sorted(set(table.texts(names[0])))[:10])
            raise InputError(f"{table.path} has no station {station!r}. It has: {known}.")
        table = rows_where(table, keep)
    refuse_several_stations(table, "Choose the one nearest the fire with --station.")
    return table


def _nearest_place(table: Table, reader: WeatherReader) -> Table:
    """A grid saved as a table has a row for each cell."""
    axes = [matching(table.header, pattern) for pattern in ("^lon(gitude)?", "^lat(itude)?")]
    if not all(axes) or len(set(zip(*(table.texts(names[0]) for names in axes), strict=True))) == 1:
        return table
    longitudes, latitudes = (table.numbers(names[0]) for names in axes)
    crs = require_crs(reader.fire_grid, table.path)
    (longitude,), (latitude,) = transform(crs, LONLAT, *([each] for each in reader.fire_centre))
    east = ((longitudes - longitude + 180) % 360 - 180) * np.cos(np.radians(latitude))
    distances = np.nan_to_num(np.hypot(east, latitudes - latitude), nan=np.inf)
    nearest = distances.argmin()
    reader.notes.append(
        f"Of the places in {table.path.name}, took the nearest: {latitudes[nearest]:g}, {longitudes[nearest]:g}."
    )
    return rows_where(table, (distances == distances[nearest]).tolist())


def _one_height(table: Table, reader: WeatherReader) -> Table:
    heights = _heights(table, rf"{_HEIGHT}|^(pressure )?level$")
    if len(found := sorted(set(filter(None, heights)))) < 2:
        return table
    usable = [height for height in found if reader.accepts_height(height)]
    if not usable:
        raise InputError(
            f"{table.path} has readings at the levels {', '.join(f'{height:g}' for height in found[:10])}. "
            "If they are heights, choose one with --wind-height."
        )
    return rows_where(table, [bool(height and same_height(height, usable[-1])) for height in heights])


def _heights(table: Table, pattern: str) -> list[float | None]:
    """Each row's in metres. WindNinja has their unit in a column beside them."""
    if not (names := matching(table.header, pattern)):
        return []
    units = [table.texts(name)[0] for name in matching(table.header, "^height units?")]
    unit = units[0] if units else "ft" if metres_in(names[0]) not in (None, 1) else "m"
    return [height_in(f"{text.replace(',', '.')} {unit}") for text in table.texts(names[0])]
