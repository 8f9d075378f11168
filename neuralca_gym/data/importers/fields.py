"""Gridded weather of any format: which variables to read, and their values around the fire as series."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import Resampling
from rasterio.transform import Affine
from rasterio.warp import transform
from scipy import ndimage

from neuralca_gym.data.dates import Moment
from neuralca_gym.data.importers.air import in_common_units
from neuralca_gym.data.importers.placement import LONLAT, MAX_TILT_DEG, centre_of, describe_bounds, north_tilt
from neuralca_gym.data.importers.readings import Series, WeatherReader, turned
from neuralca_gym.data.quantities import KINDS, WIND, has_words, quantity_of, settle_unit, wind_height_in
from neuralca_gym.data.rasters import Grid, check_size, fill_from_nearest, resample
from neuralca_gym.data.tables import plain
from neuralca_gym.data.units import Unit, height_in
from neuralca_gym.data.wind import to_vectors
from neuralca_gym.errors import InputError

# Earth Engine exports ERA5 and gridMET with no units.
_USUAL_UNITS = {
    r"vs": "m/s",
    r"(dewpoint )?temperature 2m( max)?|maximum 2m air temperature|tmmx|t2m|d2m": "K",
    r"total precipitation( sum| hourly)?|tp": "m",
    r"pr": "mm",
}
_NCEP_COMPONENT = r"[uv]grd|[uv] component of wind height above ground"
_COMPASS_COMPONENT = r"wind [uv]|[uv] component of wind 10m|(east|north)ward wind|[uv]as"
_MAX_SCREEN_HEIGHT_M = 3


@dataclass(frozen=True)
class Variable:
    """What a file says about a variable or a set of bands."""

    name: str
    unit: str = ""
    about: str = ""
    alias: str = ""  # a standard name, where the variable's own says nothing
    height_m: float | None = None
    level: str = ""  # any other than a height
    north: str | None = None  # "true" or "grid"
    usual_unit: str | None = None
    usual_height_m: float | None = None

    @property
    def height(self) -> float | None:
        return self.height_m or wind_height_in(self.name) or height_in(self.about)

    def __str__(self) -> str:
        place = self.level or (f"{self.height_m:g} m" if self.height_m else "")
        return f"{self.name} ({place})" if place else self.name


@dataclass(frozen=True)
class Field:
    path: Path
    variable: Variable
    quantity: str
    moments: list[Moment]
    values: NDArray[np.float32]  # (moments, rows, columns) around the fire, as stored
    grid: Grid
    instants: bool = False  # even at midnight


def choose_variables(path: Path, variables: Sequence[Variable], reader: WeatherReader) -> list[tuple[Variable, str]]:
    """Those to read, with their quantities."""
    named = {plain(name): quantity for quantity, name in reader.choices.columns.items() if quantity in KINDS}
    found: dict[str, list[Variable]] = defaultdict(list)
    for variable in variables:
        chosen = named.get(plain(variable.name)) or (named.get(plain(path.stem)) if len(variables) == 1 else None)
        quantity = chosen or quantity_of(variable.alias or variable.name, variable.about)
        if not quantity or variable.level or (not chosen and quantity in named.values()):
            continue
        if quantity in WIND:
            usable = reader.accepts_height(variable.height_m if chosen else variable.height)
        else:
            usable = (variable.height_m or 0) <= _MAX_SCREEN_HEIGHT_M
        found[quantity] += [variable] if usable else []
        reader.named.update([quantity] if chosen else [])
    reader.passed_over.append(f"{path.name} has {', '.join(map(str, variables[:20])) or 'no variable'}")
    if found["u"] and found["v"]:
        found["direction"] = []
    for quantity in WIND:
        found[quantity] = [each for each in found[quantity] if each.height == 10] or found[quantity]
        if len(found[quantity]) > 1:
            raise InputError(
                f"{path}: several variables could be the wind's {quantity}: {', '.join(map(str, found[quantity]))}. "
                f"Choose one with --column {quantity}=NAME."
            )
    return [(variable, quantity) for quantity, group in found.items() for variable in group]


def facing_the_fire(path: Path, grid: Grid, fire_grid: Grid) -> Grid:
    """The grid with longitudes that run as the landscape's do. It must overlap the landscape."""
    if grid.crs is None:
        raise InputError(f"{path} has no CRS, so its weather cannot be placed. Export it with one.")
    if grid.crs.is_geographic and grid.bounds()[2] > 180 and centre_of(fire_grid, "the landscape")[0] < 0:
        grid = grid._replace(transform=Affine.translation(-360, 0) @ grid.transform)  # longitudes from 0 to 360
    if not grid.meets(fire_grid):
        raise InputError(
            f"{path} does not overlap the landscape: it lies at {describe_bounds(grid.bounds(LONLAT))}, the "
            f"landscape at {describe_bounds(fire_grid.bounds(LONLAT))}. Give data for the same place."
        )
    return grid


def gridded_series(fields: Iterable[Field], reader: WeatherReader) -> Iterator[Series]:
    """The wind as fields on one small grid, and everything else at the fire."""
    wind: dict[str, list[Field]] = defaultdict(list)
    others: dict[tuple[str, Variable], list[Field]] = defaultdict(list)
    for field in fields:
        if field.quantity in WIND:
            wind[field.quantity].append(field)
            check_size(field.path, field.grid.shape, 2 * sum(len(each.moments) for each in wind[field.quantity]))
        else:
            at_fire = _at_the_fire(field.values, field.grid, reader)
            others[field.quantity, field.variable].append(replace(field, values=at_fire))
    yield from _wind(wind, reader)
    for (quantity, variable), group in others.items():
        with reader.optional(quantity):
            first, moments = group[0], [moment for field in group for moment in field.moments]
            series = _series(first, moments, np.concatenate([field.values for field in group]), reader)
            utc = np.array([m.replace(tzinfo=None) if isinstance(m, datetime) else m for m in moments], "datetime64[s]")
            cell = abs(first.grid.transform.a) if max(first.grid.shape) > 1 else None
            yield in_common_units(
                series, _unit(first, reader), f"{variable.about} {reader.choices.units.get(quantity, '')}", utc, cell
            )


def _series(field: Field, moments: list[Moment], values: NDArray[np.float32], reader: WeatherReader) -> Series:
    times, daily = reader.local_times(moments, field.path, reader.zone_of_grids, field.instants)
    return Series(field.quantity, field.variable.name, str(field.path), times, daily, values)


def _wind(fields: dict[str, list[Field]], reader: WeatherReader) -> Iterator[Series]:
    pair = ("u", "v") if fields["u"] or fields["v"] else ("speed", "direction")
    if not (given := fields[pair[0]] + fields[pair[1]]):
        return
    first = given[0]
    one, other = (_by_moment(fields[quantity], first.grid, reader) for quantity in pair)
    if one.keys() != other.keys() and (other or pair[0] == "u"):
        unpaired = min(map(str, one.keys() ^ other.keys()))
        raise InputError(
            f"{first.path}: only one of the wind's {' and '.join(pair)} is given for {unpaired}. Give both."
        )
    speeds = np.stack(list(one.values()))
    series = replace(_series(first, list(one), speeds, reader), name="")
    if other:
        second = np.stack([other[moment] for moment in one])
        if pair[0] == "u":
            vectors, speeds = np.stack([speeds, second], axis=1), np.hypot(speeds, second)
        else:
            _check_polar(first.path, speeds, second)
            vectors = np.moveaxis(to_vectors(speeds, np.where(speeds == 0, 0, second)), -1, 1)
        vectors = turned(vectors, -_tilt(first, reader))
        yield replace(series, quantity="wind", values=vectors, grid=first.grid)
    if not (series.daily and pair[0] == "u"):  # the length of a mean vector is not the mean speed
        yield replace(series, quantity="speed", values=_at_the_fire(speeds, first.grid, reader))


def _by_moment(fields: list[Field], grid: Grid, reader: WeatherReader) -> dict[Moment, NDArray[np.float32]]:
    """In m/s at 10 m, or in degrees that the wind comes from. A later file takes the place of an earlier one."""
    merged: dict[Moment, NDArray[np.float32]] = {}
    for field in fields:
        values = _unit(field, reader).convert(field.values)
        height = field.variable.height or field.variable.usual_height_m
        if field.quantity != "direction":
            values = values * reader.to_ten_metres(fields[0].path.name, height or 10)
        method = Resampling.nearest if field.quantity == "direction" else Resampling.bilinear
        for moment, layer in zip(field.moments, resample(values, field.grid, grid, method), strict=True):
            merged[moment] = np.where(np.isnan(layer), merged.get(moment, layer), layer)
    return merged


def _check_polar(path: Path, speeds: NDArray[np.float32], bearings: NDArray[np.float32]) -> None:
    if (speeds < 0).any() or ((bearings < -180) | (bearings > 540)).any():
        raise InputError(f"{path}: a speed is negative or a direction is no bearing. Declare its nodata value.")


def _unit(field: Field, reader: WeatherReader) -> Unit:
    variable, quantity = field.variable, field.quantity
    name = plain(variable.name)
    usual = next((unit for pattern, unit in _USUAL_UNITS.items() if re.fullmatch(pattern, name)), variable.usual_unit)
    if KINDS[quantity] == "speed":
        usual = reader.choices.wind_unit or usual or ("m/s" if quantity in ("u", "v") else None)
        if variable.usual_unit and not (variable.unit or reader.choices.wind_unit):
            reader.notes.append(f"Took {field.path.name} for ELMFIRE's, in mph. If it is not, give --wind-unit.")
    # A name may have any other number in it, but a stated unit may not.
    stated = (
        f"({variable.unit})"
        if variable.unit
        else re.sub(r"(?<![\w.*])\d+(?![\w.])", "", variable.name.replace("_", " "))
    )
    if quantity == "direction" and has_words(plain(f"{variable.name} {variable.alias}"), "to direction"):
        stated += " towards"
    given = None if reader.has_stations and (variable.unit or usual) else reader.choices.units.get(quantity)
    return settle_unit(f"{field.path}, {variable.name!r}", quantity, stated, given, usual)


def _tilt(field: Field, reader: WeatherReader) -> float:
    """The degrees from the north that the field's wind is measured from to true north."""
    crs, name = field.grid.crs, plain(field.variable.name)
    tilt, north = north_tilt(crs, reader.fire_grid), reader.choices.north
    # Weather models run on these projections, and give their components along the grid's axes.
    of_a_model = field.quantity != "speed" and crs is not None and crs.to_dict().get("proj") in ("lcc", "stere")
    if not north and field.quantity != "speed":
        north = field.variable.north
        if of_a_model and has_words(name, _NCEP_COMPONENT):
            north = None if north == "true" else "grid"  # programs that cut a GRIB file reset its flag
        elif not of_a_model or has_words(name, _COMPASS_COMPONENT):
            north = north or "true"
        if not north and abs(tilt) > MAX_TILT_DEG:
            raise InputError(
                f"{field.path}: {field.variable.name} may follow the axes of the grid, as in the files of a weather "
                f"model, or point east, {abs(tilt):.0f} degrees away. Give --wind-north grid or true."
            )
    if north != "grid":
        return 0.0
    if round(tilt):
        reader.notes.append(f"The wind of {field.path.name} follows its grid, so it is turned by {-tilt:+.0f} degrees.")
    return tilt


def _at_the_fire(values: NDArray[np.float32], grid: Grid, reader: WeatherReader) -> NDArray[np.float32]:
    """(moments,) at the centre of the fire. A cell of sea takes the nearest land's value."""
    (x,), (y,) = transform(reader.fire_grid.crs, grid.crs, *([each] for each in reader.fire_centre))
    column, row = ~grid.transform @ (x, y)
    place = [[row - 0.5], [column - 0.5]]
    layers = map(fill_from_nearest, values)
    return np.concatenate([ndimage.map_coordinates(layer, place, order=1, mode="nearest") for layer in layers])
