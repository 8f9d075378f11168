"""The fire folder, described in docs/data.md: reading and writing landscapes and fires."""

from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import Resampling

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.layers import LAYERS, complete_landscape
from neuralca_gym.data.rasters import Grid, open_raster, read_band, resample, write_raster
from neuralca_gym.data.wind_files import read_wind, write_wind
from neuralca_gym.errors import InputError


def read_landscape(path: str | Path) -> Landscape:
    folder = Path(path)
    with open_raster(folder / "elevation.tif") as source:
        grid = Grid.of(source)
    layers = {}
    for name in LAYERS:
        if (folder / f"{name}.tif").exists():
            with open_raster(folder / f"{name}.tif") as source:
                layers[name] = read_band(source)
    return complete_landscape(folder.resolve().name, layers, grid)


def read_fire(path_or_name: str | Path) -> Fire:
    folder = Path(path_or_name)
    landscape = read_landscape(folder)
    with open_raster(folder / "burned.tif") as source:
        dates, burned = tuple(map(date.fromisoformat, source.descriptions)), source.read() > 0
    return Fire(landscape.name, landscape, dates, burned, read_wind(folder, Grid.of(landscape)))


def read_on_grid(path: str | Path, landscape: Landscape) -> NDArray[np.float32]:
    """A user's raster of values at risk on the landscape's grid, 0 where it has no value."""
    with open_raster(path) as source:
        values = resample(read_band(source), Grid.of(source), Grid.of(landscape), Resampling.average)
    if np.isnan(values).all():
        raise InputError(f"{path} does not overlap {landscape.name}.")
    return np.nan_to_num(values)


def write_landscape(path: str | Path, landscape: Landscape) -> None:
    for name in LAYERS:
        if (layer := getattr(landscape, name)) is not None:
            write_raster(Path(path, f"{name}.tif"), layer[None], Grid.of(landscape))


def write_fire(path: str | Path, fire: Fire) -> None:
    write_landscape(path, fire.landscape)
    days = [day.isoformat() for day in fire.dates]
    write_raster(Path(path, "burned.tif"), fire.burned.astype(np.uint8), Grid.of(fire.landscape), days)
    write_wind(Path(path), fire.wind)
