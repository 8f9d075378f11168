"""Wind fields from NetCDF and GeoTIFF files, cut to the fire's surroundings."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from dateutil import parser
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from scipy.io import netcdf_file

from neuralca_gym.data.dates import Moment, moment_in_name
from neuralca_gym.data.importers.placement import LONLAT, LocalClock, centre_of, describe_bounds, require_crs
from neuralca_gym.data.importers.stations import Reading
from neuralca_gym.data.rasters import (
    Grid,
    check_size,
    fill_from_nearest,
    north_up,
    open_raster,
    read_band,
    read_part,
    resample,
)
from neuralca_gym.data.tables import plain
from neuralca_gym.data.wind_table import METRES_A_SECOND, unit_in
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_DAYS, check_limit

_COMPONENTS = {
    "u": r"\b(u|u10m?|10u|uas|ugrd|uwnd|eastward wind)\b",
    "v": r"\b(v|v10m?|10v|vas|vgrd|vwnd|northward wind)\b",
}
_NOT_AT_TEN_METRES = r"\b(100 ?m|\d+ ?hpa|neutral|gust|stress)\b"
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
_CELLS_ACROSS = 10  # a wind cell is 300 m
_ERA5_CELL_DEG = 0.25
_time_origin = cache(parser.parse)

Field = tuple[str, Moment, NDArray[np.float32], Grid]  # component, time, m/s near the fire, their grid


def read_wind_grids(files: Sequence[Path], fire_grid: Grid, clock: LocalClock) -> tuple[list[Reading], Grid]:
    """Every reading on one small grid around the fire, which `onto_wind_grid` then takes their daily means from."""
    require_crs(fire_grid, files[0])
    components: dict[str, dict[Moment, NDArray[np.float32]]] = {"u": {}, "v": {}}
    grid = None
    for path in files:
        read = _read_netcdf if path.suffix.lower() == ".nc" else _read_geotiff
        for component, moment, values, part in read(path, fire_grid):
            grid = grid or part
            check_size(path, grid.shape, 2 * len(components[component]))
            values = resample(values, part, grid)
            earlier = components[component].get(moment, values)  # ERA5 and its early release share one time axis
            components[component][moment] = np.where(np.isnan(values), earlier, values)
    u, v = components.values()
    if grid is None:
        raise InputError(
            f"{files[0]} has no 10 m wind. Its variables, bands or files must be named for the two components, "
            "as u10 and v10, wind_u and wind_v, or u_component_of_wind_10m and v_component_of_wind_10m are."
        )
    if u.keys() != v.keys():
        unpaired = min(map(str, u.keys() ^ v.keys()))
        raise InputError(f"{files[0]}: only one of the wind's u and v components is given for {unpaired}. Give both.")
    # Daily means bear the time of their midnight, which must not be moved to the local day before.
    daily = all(not isinstance(moment, datetime) or moment.time() == datetime.min.time() for moment in u)
    days = [moment.date() if daily and isinstance(moment, datetime) else clock.day_of(moment, files[0]) for moment in u]
    return [(day, np.stack([u[moment], v[moment]])) for day, moment in zip(days, u, strict=True)], grid


def onto_wind_grid(
    vectors: NDArray[np.float32], grid: Grid, fire_grid: Grid, notes: list[str]
) -> tuple[NDArray[np.float32], Grid]:
    """(days, 2, rows, columns) in the fire's CRS: on its own cells if the source is that fine, else on 300 m ones."""
    column_from, _, column_to, _ = grid.locate(fire_grid)
    across = 1 if fire_grid.shape[1] < _CELLS_ACROSS * (column_to - column_from) else _CELLS_ACROSS
    shape = math.ceil(fire_grid.shape[0] / across), math.ceil(fire_grid.shape[1] / across)
    target = Grid(shape, fire_grid.transform @ Affine.scale(across), fire_grid.crs)
    check_size("The wind", shape, len(vectors))
    moved = resample(np.nan_to_num(vectors).reshape(-1, *grid.shape), grid, target)
    if np.isnan(moved).all():
        raise InputError(f"The wind ({grid}) does not overlap the landscape. Give data for the same place.")
    if (uncovered := np.isnan(moved[0]).mean()) > 0:
        notes.append(f"The wind does not reach {uncovered:.0%} of the landscape, which takes the nearest wind.")
    return np.stack([fill_from_nearest(part) for part in moved]).reshape(-1, 2, *shape), target


def _component(name: str) -> str | None:
    if re.search(_NOT_AT_TEN_METRES, plain(name)):
        return None
    found = [component for component, pattern in _COMPONENTS.items() if re.search(pattern, plain(name))]
    return found[0] if len(found) == 1 else None


def _read_geotiff(path: Path, fire_grid: Grid) -> Iterator[Field]:
    with open_raster(path) as source:
        descriptions = [text or "" for text in source.descriptions]
        by_band = any(map(_component, descriptions))  # or else the whole file is one component
        labels = {}
        for band, description in enumerate(descriptions, 1):
            if component := _component(description if by_band else path.stem):
                moment = moment_in_name(description) or moment_in_name(path.stem)
                if moment is None or (component, moment) in labels:
                    raise InputError(
                        f"{path}: band {band} has no date of its own. Put it in the band's description, or for a "
                        "single day in the file's name, as in wind_20200917.tif."
                    )
                labels[component, moment] = band
        if labels:
            stack, part = _near_fire(path, source, list(labels.values()), Grid.of(source), fire_grid)
            yield from ((*label, values, part) for label, values in zip(labels, stack, strict=True))


def _read_netcdf(path: Path, fire_grid: Grid) -> Iterator[Field]:
    _check_whole(path)
    with open_raster(path, "netCDF") as file:
        variables = [name.rsplit(":", 1)[1] for name in file.subdatasets]
        variables = variables or [file.tags(1).get("NETCDF_VARNAME", "")] * bool(file.count)
    for variable in variables:
        if component := _component(variable):
            with open_raster(path, "netCDF", variable) as source:
                check_limit(f"{path}: time steps", source.count, MAX_DAYS * 24)
                tags = source.tags()
                if re.search("level|isobaric", tags.get("NETCDF_DIM_EXTRA", "")):
                    raise InputError(f"{path} has wind on pressure or model levels. Download the 10 m wind instead.")
                times = [_netcdf_time(path, tags, source.tags(band)) for band in source.indexes]
                stack, part = _near_fire(path, source, source.indexes, _netcdf_grid(path, source), fire_grid)
            yield from ((component, time, values, part) for time, values in zip(times, stack, strict=True))


def _check_whole(path: Path) -> None:
    """GDAL reads the lost end of a classic NetCDF file as zeros, but SciPy refuses it."""
    if np.fromfile(path, np.uint8, 4).tobytes() in (b"CDF\x01", b"CDF\x02"):
        try:
            with path.open("rb") as stream:
                netcdf_file(stream, mmap=True).close()
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"{path} is cut short. Download or copy it again.") from error


def _netcdf_grid(path: Path, source: DatasetReader) -> Grid:
    grid = Grid(source.shape, source.transform, source.crs or CRS.from_user_input(LONLAT))
    if not grid.transform.is_identity:
        return grid
    if min(grid.shape) > 1:
        raise InputError(f"{path} is not on a regular grid of latitudes and longitudes. Download it on one.")
    # GDAL does not place a single row or column, which is what ERA5 gives for a small area.
    axes = []
    for name in ("longitude", "latitude"):
        with open_raster(path, "netCDF", name) as axis:
            axes.append(read_band(axis).ravel())
    size = float(max((abs(axis[1] - axis[0]) for axis in axes if len(axis) > 1), default=_ERA5_CELL_DEG))
    return grid._replace(transform=north_up(axes[0].min() - size / 2, axes[1].max() + size / 2, size))


def _netcdf_time(path: Path, file_tags: dict[str, str], band_tags: dict[str, str]) -> datetime:
    for key, value in band_tags.items():
        units = file_tags.get(f"{key.removeprefix('NETCDF_DIM_')}#units", "")
        if match := re.fullmatch(rf"({'|'.join(_SECONDS)}) since (.+)", units):
            origin = _time_origin(match[2])
            return origin.replace(tzinfo=origin.tzinfo or UTC) + timedelta(seconds=float(value) * _SECONDS[match[1]])
    raise InputError(f"{path} has no time axis, so its wind cannot be dated. Download it with one.")


def _near_fire(
    path: Path, source: DatasetReader, bands: Sequence[int], grid: Grid, fire_grid: Grid
) -> tuple[NDArray[np.float32], Grid]:
    if grid.crs is None:
        raise InputError(f"{path} has no CRS, so its wind cannot be placed. Export it with one.")
    if grid.crs.is_geographic and grid.bounds()[2] > 180 and centre_of(fire_grid, "the landscape")[0] < 0:
        grid = grid._replace(transform=Affine.translation(-360, 0) @ grid.transform)  # longitudes from 0 to 360
    if (part := read_part(source, bands, grid, fire_grid)) is None:
        raise InputError(
            f"{path} does not overlap the landscape: it lies at {describe_bounds(grid.bounds(LONLAT))}, the "
            f"landscape at {describe_bounds(fire_grid.bounds(LONLAT))}. Give data for the same place."
        )
    return part[0] * np.float32(METRES_A_SECOND[unit_in(source.units[bands[0] - 1] or "") or "m/s"]), part[1]
