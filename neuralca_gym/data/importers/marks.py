"""Lines and areas from a vector file, as cells of a landscape."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.features import rasterize

from neuralca_gym.data.importers.features import SUFFIXES, read_features, shapely
from neuralca_gym.data.importers.perimeters import on_grid
from neuralca_gym.data.importers.sources import open_sources
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.rasters import Grid
from neuralca_gym.errors import InputError


def read_shapes(path: Path, landscape: Landscape, filled: bool, notes: list[str]) -> NDArray[np.bool_]:
    """Every cell that a shape touches, so a line has no gap at a corner. Unless `filled`, an area gives its outline."""
    grid, found = Grid.of(landscape), list[str]()
    with open_sources() as sources:
        layers = [one for file in sources.find([path], SUFFIXES, "shapes") for one in read_features(file, None, found)]
        if not layers:
            raise InputError(f"{path} holds no feature with a readable shape. Export it again.")
        placed = on_grid(layers, grid, str(path), found)
        notes += [f"{path.name}: {sources.in_users_terms(note)}" for note in found]
    shapes = shapely.get_parts(np.concatenate([layer.shapes for layer in placed]))
    if not filled:
        shapes = np.where(shapely.get_dimensions(shapes) == 2, shapely.boundary(shapes), shapes)
    # GDAL can skip the cells of a line that runs exactly through their corners, but not those of a thin area.
    thin = shapely.buffer(shapes, landscape.cell_m / 100, quad_segs=1)
    return rasterize(thin, grid.shape, transform=grid.transform, all_touched=True, dtype="uint8").view(bool)
