"""What the network computes from terrain and fuel, for a whole landscape."""

from collections.abc import Iterable
from itertools import product

import jax
import numpy as np

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.limits import MAX_GROUND_BYTES, check_limit
from neuralca_gym.model.network import Ground
from neuralca_gym.model.terrain import Terrain, read_terrain
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Cutout

TILE = 128  # one shape to compile, and the 96 hidden channels of a tile stay in the cache


def prepare_ground(model: Model, landscape: Landscape) -> Ground:
    return prepare_stack(model, [landscape], (1, *landscape.shape))


def prepare_stack(model: Model, landscapes: Iterable[Landscape], shape: tuple[int, int, int]) -> Ground:
    """The ground of several landscapes of one size, each below the one before. `shape` is (count, rows, columns).

    Its fields are NumPy arrays.
    """
    count, rows, columns = shape
    ground = None
    for index, landscape in enumerate(landscapes):
        model.require(landscape.name, landscape.absent_layers)
        for top, left in product(range(0, rows, TILE), range(0, columns, TILE)):
            terrain = read_terrain(landscape, model.settings, (top, left, TILE, TILE))
            part = jax.tree.map(np.asarray, _tile_ground(model.for_spreading(), terrain))
            ground = ground or _blank(part, count * rows, columns)
            window = Cutout(np.array([index * rows + top, left]), (min(TILE, rows - top), TILE))
            window.put(ground, part)
    assert ground is not None
    return ground


def _blank(part: Ground, rows: int, columns: int) -> Ground:
    cell_bytes = sum(field.nbytes for field in part) // part.burnable.size
    check_limit(
        f"Bytes that this model needs for {rows} x {columns} cells", cell_bytes * rows * columns, MAX_GROUND_BYTES
    )
    return jax.tree.map(
        lambda field: np.zeros((*field.shape[:-2], rows, columns), field.dtype) if field.ndim else field, part
    )


@jax.jit
def _tile_ground(model: Model, terrain: Terrain) -> Ground:
    return model.ground(terrain)
