"""Weather fields in NetCDF files, through xarray."""

import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from neuralca_gym.data.importers.fields import Field, Variable, choose_variables, facing_the_fire
from neuralca_gym.data.importers.placement import LONLAT
from neuralca_gym.data.importers.readings import WeatherReader
from neuralca_gym.data.quantities import quantity_of
from neuralca_gym.data.rasters import Grid, check_size, missing_as_nan, window_over
from neuralca_gym.data.units import metres_in
from neuralca_gym.errors import InputError, import_extra
from neuralca_gym.limits import MAX_DAYS, check_limit

_AXES = (r"lon(gitude)?|x|projection_x_coordinate", r"lat(itude)?|y|projection_y_coordinate")
_LEVEL = r"height|level|isobaric|pressure|^(lev|plev|z|alt|altitude|depth)\d*$"
_NORTHS = {"x_wind": "grid", "y_wind": "grid", "eastward_wind": "true", "northward_wind": "true"}
_ERA5_CELL_DEG = 0.25


def read_netcdf_fields(path: Path, reader: WeatherReader) -> Iterator[Field]:
    xarray = import_extra("xarray", "gis")
    with path.open("rb") as stream:
        classic = stream.read(3) == b"CDF"
    if not classic:
        import_extra("h5netcdf", "gis")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of repeated fill values and the like, which xarray settles
            xarray.open_dataset(path, engine="scipy" if classic else "h5netcdf", decode_timedelta=False) as file,
        ):
            arrays = {variable: array for name in file.data_vars for variable, array in _levels(path, file[name])}
            fields = []
            for variable, quantity in choose_variables(path, list(arrays), reader):
                with reader.optional(quantity):
                    fields.append(_field(path, file, arrays[variable], variable, quantity, reader))
    except InputError:
        raise
    except (OSError, ValueError, TypeError, IndexError, KeyError) as error:
        raise InputError(
            f"{path} is cut short, or is not NetCDF with an ordinary calendar. Download or copy it again. "
            f"xarray says: {str(error)[:200]}"
        ) from error
    yield from fields


def _levels(path: Path, array: Any) -> Iterator[tuple[Variable, Any]]:
    """The variable at each of its heights or other levels."""
    attributes = {key: str(value) for key, value in array.attrs.items()}
    standard, long = attributes.get("standard_name", ""), attributes.get("long_name", "")
    # The Climate Data Store and gridMET tell a day's statistic in the name of the file.
    statistic = re.findall(r"daily.(?:m[a-z]+|sum)|(?<![a-z])(?:tmm[xn]|rmin|rmax)(?![a-z])", path.stem.lower())
    about = [standard, long, attributes.get("cell_methods", ""), *statistic]
    flagged = {"1": "grid", "0": "true"}.get(attributes.get("GRIB_uvRelativeToGrid", ""))
    variable = Variable(
        str(array.name),
        attributes.get("units", ""),
        " ".join(about),
        alias=standard if quantity_of(standard) and not quantity_of(str(array.name)) else "",
        north=flagged or _NORTHS.get(standard),
    )
    names = [name for name, axis in array.coords.items() if re.search(_LEVEL, name.lower()) and axis.ndim <= 1]
    # A file's single heights belong to all its variables alike, so they count only where one names its own.
    own = [name for name in names if name in array.dims or name in array.encoding.get("coordinates", "").split()]
    own = [name for name in own if name in array.dims] or [n for n in own if len(own) == 1 and array[n].ndim == 0]
    if not own or (own[0] not in array.dims and re.search(r"\d", variable.name) and "height" in own[0].lower()):
        yield variable, array
        return
    axis = array[own[0]]
    unit = str(axis.attrs.get("units", "m" if "height" in own[0].lower() else ""))
    for index, level in enumerate(np.atleast_1d(axis.values)):
        layer = array.isel({own[0]: index}) if axis.ndim else array
        if metres := metres_in(unit):
            yield replace(variable, height_m=float(level) * metres), layer
        else:
            yield replace(variable, level=f"{own[0]} {level} {unit}".strip()), layer


def _field(path: Path, file: Any, array: Any, variable: Variable, quantity: str, reader: WeatherReader) -> Field:
    x, y = (_axis(path, file, array, pattern) for pattern in _AXES)
    for axis in (x, y):
        array = array if axis.ndim and axis.dims[0] in array.dims else array.expand_dims(f"one {axis.name}")
    rows, columns = (
        axis.dims[0] if axis.ndim and axis.dims[0] in array.dims else f"one {axis.name}" for axis in (y, x)
    )
    grid = facing_the_fire(path, _grid(path, file, array, x, y), reader.fire_grid)
    top, left, height, width = window_over(grid, reader.fire_grid)
    array = array.isel({rows: slice(top, top + height), columns: slice(left, left + width)})
    times = _times(path, array)
    check_limit(f"{path}: time steps", times.size, MAX_DAYS * 24)
    check_size(path, (height, width), array.size // (height * width))
    for other in set(array.dims) - {rows, columns, *times.dims}:
        if other != "expver" and array.sizes[other] > 1:  # ERA5 and its early release each fill a part of the times
            raise InputError(
                f"{path}: {variable.name} has {array.sizes[other]} values along {other!r}. Download or keep just one."
            )
        array = array.mean(other)
    values = array.transpose(*times.dims, rows, columns).values.reshape(-1, height, width)
    stamps = times.values.ravel().astype("datetime64[s]")
    known = ~np.isnat(stamps)
    moments = [each if reader.zone_of_grids else each.replace(tzinfo=UTC) for each in stamps[known].tolist()]
    return Field(path, variable, quantity, moments, missing_as_nan(values[known]), grid.crop(top, left, height, width))


def _axis(path: Path, file: Any, array: Any, pattern: str) -> Any:
    """A coordinate along one of the variable's dimensions, or else the single one of a series at a point."""
    found = [
        file[name]
        for name, axis in file.variables.items()
        if any(re.fullmatch(pattern, str(word).lower()) for word in (name, axis.attrs.get("standard_name")))
        and (axis.size == 1 or (axis.ndim == 1 and axis.dims[0] in array.dims))
    ]
    if not found:
        raise _irregular(path)
    return max(found, key=lambda axis: axis.size)


def _grid(path: Path, file: Any, array: Any, x: Any, y: Any) -> Grid:
    if x.size > 1 and x.dims == y.dims:
        raise _irregular(path)
    mapping = array.attrs.get("grid_mapping")
    if x.name.lower().startswith("lon") or "degree" in x.attrs.get("units", ""):
        crs, scale = CRS.from_user_input(LONLAT), 1.0
    elif mapping in file.variables:
        pyproj = import_extra("pyproj", "gis")
        try:
            crs = CRS.from_wkt(pyproj.CRS.from_cf(file[mapping].attrs).to_wkt())
        except pyproj.exceptions.CRSError as error:
            raise InputError(f"{path}: its projection, {mapping}, is not understood ({error}).") from error
        metres = metres_in(x.attrs.get("units", ""))
        scale = metres / crs.units_factor[1] if metres and crs.is_projected else 1.0
    else:
        raise _irregular(path)
    xs, ys = (np.ravel(axis.values).astype(float) * scale for axis in (x, y))
    steps = [(axis[-1] - axis[0]) / (len(axis) - 1) if len(axis) > 1 else math.nan for axis in (xs, ys)]
    if any(
        np.abs(np.diff(axis) - step).max(initial=0) > 0.05 * abs(step)
        for axis, step in zip((xs, ys), steps, strict=True)
    ):
        raise _irregular(path)
    # ERA5 gives a single row or column for a small area.
    size = max((abs(step) for step in steps if not math.isnan(step)), default=_ERA5_CELL_DEG)
    across, down = (lone if math.isnan(step) else step for step, lone in zip(steps, (size, -size), strict=True))
    return Grid((len(ys), len(xs)), Affine(across, 0, xs[0] - across / 2, 0, down, ys[0] - down / 2), crs)


def _times(path: Path, array: Any) -> Any:
    """The time that each value holds for, which in a forecast is not the time that it was made."""
    axes = {name: axis for name, axis in array.coords.items() if axis.dtype.kind == "M"}
    if not axes:
        raise InputError(
            f"{path} has no time axis in an ordinary calendar, so it cannot be dated. Download it with one."
        )
    return axes[min(axes, key=lambda name: (name != "valid_time", "ref" in name, name not in array.dims))]


def _irregular(path: Path) -> InputError:
    return InputError(f"{path} is not on a regular grid of longitudes and latitudes, or of a named projection.")
