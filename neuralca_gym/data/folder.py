"""The fire folder, described in docs/data.md: reading and writing landscapes and fires."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import Resampling

from neuralca_gym.data.aspect import check_stored_aspect
from neuralca_gym.data.fetch import cache_folder, paper_dataset
from neuralca_gym.data.fire import Fire, cumulative
from neuralca_gym.data.landscape import CELL_M, Landscape
from neuralca_gym.data.layers import LAYERS, Layers, check_layer, complete_landscape, raw_layers
from neuralca_gym.data.rasters import (
    NODATA,
    Grid,
    check_size,
    open_raster,
    read_band,
    read_part,
    resample,
    write_raster,
)
from neuralca_gym.data.six_fires import PAPER_CROPS, read_paper_fire
from neuralca_gym.data.weather import read_weather, write_weather
from neuralca_gym.data.wind_files import band_days, read_wind, write_wind
from neuralca_gym.errors import InputError, import_extra
from neuralca_gym.files import filling, is_empty, replacing

FORMAT_VERSION = 1
_VERSION_TAG = "NEURALCA_FOLDER_VERSION"  # on elevation.tif


def read_landscape(path: str | Path) -> Landscape:
    """The ground of a landscape folder or of a fire folder."""
    folder = Path(path).expanduser()
    if not (folder / "elevation.tif").is_file():
        cause = "it has no elevation.tif" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a landscape or fire folder: {cause}. `neuralca import` makes one.")
    grid = _read_grid(folder / "elevation.tif")
    layers = {name: _read_layer(file, name, grid) for name in LAYERS if (file := folder / f"{name}.tif").exists()}
    if "aspect" in layers:
        check_stored_aspect(folder / "aspect.tif", layers["aspect"], layers["elevation"])
    return complete_landscape(folder.resolve().name, layers, grid)


def read_fire(path_or_name: str | Path) -> Fire:
    """A fire folder, or one of the paper's six fires by name, which is fetched on first use."""
    folder = Path(path_or_name).expanduser()
    if not folder.exists() and str(path_or_name) in PAPER_CROPS:
        folder = cache_folder() / "fires" / folder  # where a user's own copy may lie
    if not folder.exists():
        if str(path_or_name) not in PAPER_CROPS:
            raise InputError(f"{folder}: no such fire folder. The fires known by name are {', '.join(PAPER_CROPS)}.")
        import_extra("h5py", "gis")  # before the download, not after it
        return read_paper_fire(paper_dataset(), str(path_or_name))
    landscape = read_landscape(folder)
    grid = Grid.of(landscape)
    dates, burned = _read_burned(folder / "burned.tif", grid)
    return Fire(landscape.name, landscape, dates, burned, read_wind(folder, grid), read_weather(folder))


def read_on_grid(path: str | Path, landscape: Landscape) -> NDArray[np.float32]:
    """A user's raster of values at risk, averaged onto the landscape's grid; 0 where it has no value."""
    target = Grid.of(landscape)
    with open_raster(path) as source:
        grid = Grid.of(source)
        if source.count != 1:
            raise InputError(f"{path} has {source.count} bands. Save the one with the values on its own.")
        if grid.transform.is_identity and grid.shape == target.shape:
            grid = target  # a plain image of the landscape's size
        if (grid.crs is None) != (target.crs is None) and not grid.matches(target):
            raise InputError(f"{path} ({grid}) cannot be placed on {landscape.name} ({target}). Give both a CRS.")
        part = read_part(source, 1, grid, target)
    if part is None:
        raise InputError(f"{path} ({grid}) does not overlap {landscape.name} ({target}).")
    if (part[0] < 0).any():
        raise InputError(f"{path} holds {np.nanmin(part[0]):g}. Values cannot be negative; declare it if it is nodata.")
    return np.nan_to_num(resample(np.nan_to_num(part[0]), part[1], target, Resampling.average))


def write_landscape(path: str | Path, landscape: Landscape) -> None:
    """Make a landscape folder, whole or not at all. `path` must be new or empty."""
    with new_folder(path) as folder:
        write_layers(folder, raw_layers(landscape), Grid.of(landscape))


def write_fire(path: str | Path, fire: Fire) -> None:
    """Make a fire folder, whole or not at all. `path` must be new or empty."""
    with new_folder(path) as folder:
        write_layers(folder, raw_layers(fire.landscape), Grid.of(fire.landscape))
        write_burned(folder, fire.dates, fire.burned, Grid.of(fire.landscape))
        write_wind(folder, fire.wind)
        write_weather(folder, fire.weather)


def check_unused(path: str | Path) -> None:
    folder = Path(path).expanduser()
    if folder.exists() and not (folder.is_dir() and is_empty(folder)):
        raise InputError(f"{folder} already exists, and nothing is overwritten. Name a new or empty folder.")


@contextmanager
def new_folder(path: str | Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files are found at `path` only if the block finishes."""
    check_unused(path)
    folder = Path(path).expanduser().resolve()
    # No reader opens a folder without its elevation, so even a killed run leaves nothing that passes for whole.
    with filling(folder, last="elevation.tif") if folder.exists() else replacing(folder) as partial:
        partial.mkdir(exist_ok=True)
        yield partial


def write_layers(folder: Path, layers: Layers, grid: Grid) -> None:
    for name, layer in layers.items():
        values = np.nan_to_num(layer, nan=NODATA)
        whole = values.astype(np.int16)
        stored = whole if np.array_equal(whole, values) else values
        write_raster(folder / f"{name}.tif", stored[None], grid, [name], NODATA, **{_VERSION_TAG: FORMAT_VERSION})


def write_burned(folder: Path, dates: Sequence[date], burned: NDArray[np.bool_], grid: Grid) -> None:
    write_raster(folder / "burned.tif", burned.astype(np.uint8), grid, [day.isoformat() for day in dates])


def _read_grid(path: Path) -> Grid:
    with open_raster(path) as source:
        grid, version = Grid.of(source), source.tags().get(_VERSION_TAG, str(FORMAT_VERSION))
    if version != str(FORMAT_VERSION):
        raise InputError(f"{path}: folder format {version} is newer than {FORMAT_VERSION}. Upgrade neuralca-gym.")
    check_size(path, grid.shape)
    size_x, shear_x, _, shear_y, size_y, _ = grid.transform[:6]
    if not grid.in_metres or not np.allclose([size_x, shear_x, shear_y, size_y], [CELL_M, 0, 0, -CELL_M], atol=0.1):
        raise InputError(f"{path} has {grid}, not north-up cells of 30 m. `neuralca import` resamples it.")
    if min(grid.shape) < 2:
        raise InputError(f"{path} has {grid}. A landscape needs at least 2 x 2.")
    return grid


def _check_same_grid(path: Path, found: Grid, grid: Grid) -> None:
    if not found.matches(grid):
        raise InputError(
            f"{path} is not on the grid of elevation.tif: it has {found}, against {grid}. "
            "`neuralca import` puts data on one grid."
        )


def _read_layer(path: Path, name: str, grid: Grid) -> NDArray[np.float32]:
    with open_raster(path) as source:
        _check_same_grid(path, Grid.of(source), grid)
        if source.count != 1:
            raise InputError(f"{path} has {source.count} bands, not one. `neuralca import` splits a stack.")
        values = read_band(source)
    check_layer(path, name, values)
    return values


def _read_burned(path: Path, grid: Grid) -> tuple[tuple[date, ...], NDArray[np.bool_]]:
    if not path.exists():
        raise InputError(
            f"{path.parent} is a landscape, not a fire: it has no burned.tif. "
            "Add a fire with `neuralca import --perimeters` or `--ignition`."
        )
    with open_raster(path) as source:
        _check_same_grid(path, Grid.of(source), grid)
        masks = {}
        for band, day in enumerate(band_days(path, source), 1):
            values = source.read(band)
            masks[day] = values == 1
            if (odd := values[(values != 0) & ~masks[day] & (values != source.nodata) & ~np.isnan(values)]).size:
                raise InputError(f"{path}: the band of {day} holds {odd[0]:g}. Use 1 for burned and 0 for unburned.")
    return cumulative(path, masks)
