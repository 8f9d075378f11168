"""Raster files and grids: opening with clear errors, reading with NaN for nodata, resampling and saving."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
from numpy.typing import DTypeLike, NDArray
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.enums import Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader, DatasetWriter, MemoryFile
from rasterio.transform import Affine
from rasterio.warp import reproject, transform_bounds
from rasterio.windows import Window
from scipy import ndimage

from neuralca_gym import limits
from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing

NODATA = -9999
# Missing values that agencies and GIS programs write without always declaring them.
SENTINELS = (NODATA, -32768, -32767, 32767, 65535)
_UNPLACED = CRS.from_wkt('LOCAL_CS["unplaced",UNIT["metre",1]]')  # GDAL resamples only within some CRS


Bounds = tuple[float, float, float, float]


def north_up(west: float, north: float, cell: float) -> Affine:
    return Affine(cell, 0, west, 0, -cell, north)


def _corner_bounds(transform: Affine, box: Bounds) -> Bounds:
    xs, ys = zip(*(transform @ (x, y) for x in box[::2] for y in box[1::2]), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


class Grid(NamedTuple):
    """Where the cells of a raster lie."""

    shape: tuple[int, int]  # rows, columns
    transform: Affine
    crs: CRS | None

    @classmethod
    def of(cls, source: Any) -> "Grid":
        """The grid of a landscape or of an open raster."""
        on_the_globe = source.crs and (source.crs.is_projected or source.crs.is_geographic)
        return cls(source.shape, source.transform, source.crs if on_the_globe else None)

    def matches(self, other: "Grid") -> bool:
        """The same cells, to a hundredth of a cell at the origin."""
        if self == other:
            return True
        offset = ~self.transform @ other.transform
        return (
            self.shape == other.shape
            and (self.crs is None or other.crs is None or self.crs == other.crs)
            and np.allclose(offset[:6], Affine.identity()[:6], rtol=0, atol=[1e-6, 1e-6, 0.01] * 2)
        )

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Grid":
        return Grid((rows, columns), self.transform @ Affine.translation(left, top), self.crs)

    def bounds(self, crs: CRS | str | None = None) -> Bounds:
        """West, south, east and north, in `crs` or in the grid's own."""
        own = _corner_bounds(self.transform, (0, 0, self.shape[1], self.shape[0]))
        return transform_bounds(self.crs, crs, *own) if crs and self.crs and crs != self.crs else own

    def locate(self, other: "Grid") -> Bounds:
        """The first column and row, and the last, that `other` spans on this grid; fractional, and maybe outside it."""
        return _corner_bounds(~self.transform, other.bounds(self.crs))

    def meets(self, other: "Grid") -> bool:
        column_from, row_from, column_to, row_to = self.locate(other)
        return (
            0 < column_to < math.inf
            and 0 < row_to < math.inf
            and column_from < self.shape[1]
            and row_from < self.shape[0]
        )

    def __str__(self) -> str:
        size, left, top = self.transform.a, self.transform.c, self.transform.f
        return f"{self.shape[0]} x {self.shape[1]} cells of {size:g} from ({left:.7g}, {top:.7g}) in {self.crs_name}"

    @property
    def in_metres(self) -> bool:
        """A grid with no CRS is taken to be."""
        return self.crs is None or (not self.crs.is_geographic and self.crs.units_factor[1] == 1)

    @property
    def crs_name(self) -> str:
        if self.crs is None:
            return "no CRS"
        return ":".join(self.crs.to_authority() or [self.crs.to_wkt().split('"')[1]])


@contextmanager
def open_raster(path: str | Path, driver: str = "GTiff", variable: str | None = None) -> Iterator[DatasetReader]:
    """Open a raster, or one `variable` of a NetCDF file. A failure, also while reading, becomes an `InputError`.

    The driver is named because GDAL would otherwise obey a virtual raster that points at other files or at a server.
    """
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file.")
    address = f'NETCDF:"{Path(path).absolute()}":{variable}' if variable else Path(path).absolute()
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            opened = rasterio.open(address, driver=driver)
        with opened as source:
            yield source
    except (RasterioError, CPLE_BaseError) as error:
        raise InputError(
            f"{path}: not a readable {driver} raster; it may be cut short or of another format. "
            f"Copy or export it again. GDAL says: {error.__cause__ or error}"
        ) from error


def check_size(what: object, shape: tuple[int, ...], bands: int = 1) -> None:
    """Refuse a grid, or a stack of `bands` of them, that is past the limits."""
    limits.check_limit(f"{what}: cells", math.prod(shape), limits.MAX_GRID_CELLS)
    limits.check_limit(f"{what}: cells times days", math.prod(shape) * bands, limits.MAX_STACK_CELLS)


def missing_as_nan(values: NDArray[Any]) -> NDArray[np.float32]:
    values = values.astype(np.float32)
    values[np.isin(values, SENTINELS) | (np.abs(values) > 1e30)] = np.nan
    return values


def read_band(
    source: DatasetReader,
    band: int | Sequence[int] = 1,
    window: Window | None = None,
    shape: tuple[int, int] | None = None,
) -> NDArray[np.float32]:
    """One band, or a stack of several, with scale and offset applied and NaN wherever a value is missing."""
    places = np.asarray(band) - 1
    out_shape = shape and (*places.shape, *shape)
    stored = source.read(band, window=window, out_shape=out_shape, masked=True)
    scale, offset = (np.array(each, np.float32)[places, None, None] for each in (source.scales, source.offsets))
    with np.errstate(over="ignore"):  # the nodata of float64 rasters is past float32's range
        return missing_as_nan((stored.astype(np.float32) * scale + offset).filled(np.nan))


def window_over(grid: Grid, target: Grid) -> tuple[int, int, int, int]:
    """The top, left, rows and columns of the part of `grid` under `target`, with two cells around it."""
    column_from, row_from, column_to, row_to = grid.locate(target)
    top, left = max(0, math.floor(row_from) - 2), max(0, math.floor(column_from) - 2)
    return (
        top,
        left,
        min(grid.shape[0], math.ceil(row_to) + 2) - top,
        min(grid.shape[1], math.ceil(column_to) + 2) - left,
    )


def read_part(
    source: DatasetReader, band: int | Sequence[int], grid: Grid, target: Grid
) -> tuple[NDArray[np.float32], Grid] | None:
    """As much of a band on `grid` as `target` needs, with its own grid. None if the two do not overlap.

    A far finer source is thinned to two or three cells for each of the target's, so that its size does not matter.
    """
    if not grid.meets(target):
        return None
    column_from, row_from, column_to, row_to = grid.locate(target)
    step = max(1, int(min((row_to - row_from) / target.shape[0], (column_to - column_from) / target.shape[1]) / 2))
    top, left, rows, columns = window_over(grid, target)
    shape = (math.ceil(rows / step), math.ceil(columns / step))
    limits.check_limit(f"{source.name}: values", np.size(band) * math.prod(shape), limits.MAX_STACK_CELLS)
    transform = grid.crop(top, left, rows, columns).transform @ Affine.scale(columns / shape[1], rows / shape[0])
    return read_band(source, band, Window(left, top, columns, rows), shape), Grid(shape, transform, grid.crs)


def resample(
    values: NDArray[np.float32], source: Grid, target: Grid, method: Resampling = Resampling.bilinear
) -> NDArray[np.float32]:
    """Move (..., rows, columns) values to another grid. Cells that the source does not reach are NaN."""
    if source.matches(target):
        return values
    moved = np.full((*values.shape[:-2], *target.shape), np.nan, np.float32)
    reproject(
        values,
        moved,
        src_transform=source.transform,
        src_crs=source.crs or target.crs or _UNPLACED,
        dst_transform=target.transform,
        dst_crs=target.crs or source.crs or _UNPLACED,
        src_nodata=np.nan,
        dst_nodata=np.nan,
        resampling=method,
    )
    return moved


def fill_from_nearest(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give each NaN cell the value of the nearest cell that has one."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    return values[tuple(ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True))]


def write_raster(
    path: str | Path,
    bands: NDArray[Any],
    grid: Grid,
    descriptions: Sequence[str] = (),
    nodata: float | None = None,
    **tags: object,
) -> None:
    """Save (bands, rows, columns) as a compressed GeoTIFF, whole or not at all."""
    with new_raster(path, len(bands), bands.dtype, grid, nodata) as out:
        out.update_tags(**tags)
        for band, description in enumerate(descriptions, 1):
            out.set_band_description(band, description)
        out.write(bands)


@contextmanager
def new_raster(
    path: str | Path, count: int, dtype: DTypeLike, grid: Grid, nodata: float | None = None
) -> Iterator[DatasetWriter]:
    """Yield a compressed GeoTIFF of `count` bands to write in any order. It is saved only if the block finishes."""
    layout = {"count": count, "height": grid.shape[0], "width": grid.shape[1], "dtype": dtype}
    place = {"transform": grid.transform, "crs": grid.crs, "nodata": nodata}
    packing = {"compress": "deflate", "zlevel": 1, "interleave": "band", "bigtiff": "if_safer"}
    # GDAL does not report a write that fails as it closes a file, so it compresses into memory and Python saves.
    with MemoryFile() as memory:
        with memory.open(driver="GTiff", **layout, **place, **packing) as out:
            yield out
        with replacing(path) as partial:
            partial.write_bytes(memory.getbuffer())
