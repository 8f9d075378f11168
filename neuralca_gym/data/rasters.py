"""Raster files and grids: opening with clear errors, reading with NaN for nodata, resampling and saving."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.enums import Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.warp import reproject
from rasterio.windows import Window
from scipy import ndimage

from neuralca_gym import limits
from neuralca_gym.errors import InputError
from neuralca_gym.files import replacing

NODATA = -9999
# Missing values that agencies and GIS programs write without always declaring them.
SENTINELS = (NODATA, -32768, -32767, 32767, 65535)
_UNPLACED = CRS.from_wkt('LOCAL_CS["unplaced",UNIT["metre",1]]')  # GDAL resamples only within some CRS


class Grid(NamedTuple):
    """Where the cells of a raster lie."""

    shape: tuple[int, int]  # rows, columns
    transform: Affine
    crs: CRS | None

    @classmethod
    def of(cls, source: Any) -> "Grid":
        """The grid of a landscape or of an open raster."""
        return cls(source.shape, source.transform, source.crs or None)

    def matches(self, other: "Grid") -> bool:
        """The same cells, to a hundredth of a cell at the origin."""
        offset = ~self.transform * other.transform
        return (
            self.shape == other.shape
            and (self.crs is None or other.crs is None or self.crs == other.crs)
            and np.allclose(offset[:6], Affine.identity()[:6], rtol=0, atol=[1e-6, 1e-6, 0.01] * 2)
        )

    def __str__(self) -> str:
        size, left, top = self.transform.a, self.transform.c, self.transform.f
        return f"{self.shape[0]} x {self.shape[1]} cells of {size:g} from ({left:.7g}, {top:.7g}) in {self.crs_name}"

    @property
    def crs_name(self) -> str:
        if self.crs is None:
            return "no CRS"
        return ":".join(self.crs.to_authority() or [self.crs.to_wkt().split('"')[1]])


@contextmanager
def open_raster(path: str | Path, driver: str | None = "GTiff") -> Iterator[DatasetReader]:
    """Open a raster within the size limits. A failure, also while reading it, becomes an `InputError`.

    The driver is named because GDAL would otherwise obey a virtual raster that points at other files or at a server.
    """
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file.")
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            opened = rasterio.open(Path(path).absolute(), driver=driver)
        with opened as source:
            limits.check_limit(f"{path}: cells", source.height * source.width, limits.MAX_GRID_CELLS)
            cells = source.count * source.height * source.width
            limits.check_limit(f"{path}: cells in all bands", cells, limits.MAX_STACK_CELLS)
            yield source
    except RasterioError as error:
        raise InputError(
            f"{path}: not a readable {driver} raster; it may be cut short or of another format. "
            f"Copy or export it again. GDAL says: {error.__cause__ or error}"
        ) from error


def read_band(source: DatasetReader, band: int = 1, window: Window | None = None) -> NDArray[np.float32]:
    """One band with its scale and offset applied, and NaN wherever a value is missing."""
    values = source.read(band, window=window, masked=True, out_dtype=np.float32).filled(np.nan)
    values[np.isin(values, SENTINELS) | (np.abs(values) > 1e30)] = np.nan
    return values * np.float32(source.scales[band - 1]) + np.float32(source.offsets[band - 1])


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
    layout = {"count": len(bands), "height": grid.shape[0], "width": grid.shape[1], "dtype": bands.dtype}
    place = {"transform": grid.transform, "crs": grid.crs, "nodata": nodata}
    packing = {"compress": "deflate", "zlevel": 1, "interleave": "band", "bigtiff": "if_safer"}
    with (
        replacing(path) as partial,
        rasterio.open(partial.absolute(), "w", "GTiff", **layout, **place, **packing) as out,
    ):
        out.write(bands)
        out.update_tags(**tags)
        for band, description in enumerate(descriptions, 1):
            out.set_band_description(band, description)
