"""The 30 m grid of an imported landscape, and where it lies on the globe."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.warp import transform

from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.data.rasters import Bounds, Grid, north_up
from neuralca_gym.errors import InputError

LONLAT = "EPSG:4326"
MAX_TILT_DEG = 3.0  # UTM's own north stays within this of true north
_MAX_STRETCH = 0.005


def parse_crs(text: str | None, option: str) -> CRS | None:
    """A CRS from a code such as EPSG:32610, from WKT or PROJ text, or from a .prj file."""
    if text is None:
        return None
    try:
        return CRS.from_user_input(Path(text).read_text("utf-8-sig") if text.lower().endswith(".prj") else text)
    except (CRSError, ValueError) as error:
        raise InputError(f"{option} {text!r} is not a CRS. Give a code such as EPSG:32610, or a .prj file.") from error


def choose_grid(where: object, tiles: Sequence[Grid]) -> Grid:
    """North-up 30 m cells over the tiles: in their own CRS if it has true north and true metres there, else in UTM."""
    first = tiles[0]
    if first.crs is None and abs(first.transform.a) < 0.1:
        raise InputError(f"{where} has no CRS, and its cells look like degrees. Give its CRS with --crs.")
    crs = first.crs
    if crs is not None:
        longitude, latitude = centre_of(first, where)
        tilt, stretch = _distortion(crs, longitude, latitude)
        if not first.in_metres or abs(tilt) > MAX_TILT_DEG or stretch > _MAX_STRETCH:
            crs = CRS.from_epsg((32601 if latitude >= 0 else 32701) + int((longitude + 180) // 6) % 60)
    boxes = np.array([tile.bounds(crs) for tile in tiles])
    (west, south), (east, north) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    if crs != first.crs and crs is not None:
        west, north = west // CELL_M * CELL_M, -(-north // CELL_M) * CELL_M
    shape = round((north - south) / CELL_M), round((east - west) / CELL_M)
    if min(shape) < 2:
        raise InputError(f"{where} has {first}, which is less than 60 m across. Give a larger landscape.")
    return Grid(shape, north_up(west, north, CELL_M), crs)


def around(grid: Grid, bounds: Bounds, margin_m: float) -> Grid:
    """The part of `grid` within a margin of `bounds`, which are in its CRS."""
    west, south, east, north = bounds
    left, top = (max(0, math.floor(edge)) for edge in ~grid.transform @ (west - margin_m, north + margin_m))
    right, bottom = (math.ceil(edge) for edge in ~grid.transform @ (east + margin_m, south - margin_m))
    return grid.crop(top, left, min(bottom, grid.shape[0]) - top, min(right, grid.shape[1]) - left)


def centre_of(grid: Grid, where: object) -> tuple[float, float]:
    """Longitude and latitude."""
    x, y = grid.transform @ (grid.shape[1] / 2, grid.shape[0] / 2)
    try:
        (longitude,), (latitude,) = transform(grid.crs, LONLAT, [x], [y])
    except CPLE_BaseError:
        longitude = latitude = math.nan
    if not (abs(longitude) <= 360 and abs(latitude) <= 90):
        raise InputError(
            f"{where}: its centre, ({x:g}, {y:g}), is not on the globe in {grid.crs_name}. Correct the CRS."
        )
    return (longitude + 180) % 360 - 180, latitude


def describe_bounds(bounds: Bounds) -> str:
    west, south, east, north = bounds
    return f"longitude {west:.2f} to {east:.2f}, latitude {south:.2f} to {north:.2f}"


def require_crs(grid: Grid, other: object) -> CRS:
    if grid.crs is None:
        raise InputError(
            f"The landscape has no CRS, so it cannot be matched with {other}. "
            "Give the landscape's CRS with --crs, as a code such as EPSG:32610 or as a .prj file."
        )
    return grid.crs


def north_tilt(crs: CRS | None, place: Grid) -> float:
    """The degrees clockwise from the north of `crs` to true north, at the centre of `place`."""
    if crs is None or crs.is_geographic:
        return 0.0
    return _distortion(crs, *centre_of(place, "the landscape"))[0]


def _distortion(crs: CRS, longitude: float, latitude: float) -> tuple[float, float]:
    """At one place: the angle from the grid's north to true north, and by what share its metres are off."""
    step = 0.001
    points = [longitude, longitude, longitude + step], [latitude, latitude + step, latitude]
    mapped = np.array(transform(LONLAT, crs, *points))
    true = np.array(transform(LONLAT, f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +datum=WGS84", *points))
    steps, true_steps = mapped[:, 1:] - mapped[:, :1], true[:, 1:] - true[:, :1]
    stretch = np.abs(np.hypot(*steps) / np.hypot(*true_steps) - 1).max()
    return math.degrees(math.atan2(*steps[:, 0])), float(stretch)
