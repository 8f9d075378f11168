"""What the network computes from terrain and fuel, for a whole landscape."""

from collections.abc import Iterable
from functools import partial

import jax
import jax.numpy as jnp

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.limits import MAX_GROUND_BYTES, check_limit
from neuralca_gym.model.network import Ground
from neuralca_gym.model.terrain import Terrain, read_terrain
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import paste

TILE = 128  # one shape to compile, and the 96 hidden channels of a tile stay in the cache


def prepare_ground(model: Model, landscape: Landscape) -> Ground:
    return prepare_stack(model, [landscape], (1, *landscape.shape))


def prepare_stack(model: Model, landscapes: Iterable[Landscape], shape: tuple[int, int, int]) -> Ground:
    """The ground of several landscapes of one size, each below the one before. `shape` is (count, rows, columns)."""
    count, rows, columns = shape
    tile = min(TILE, rows), min(TILE, columns)
    ground = None
    for index, landscape in enumerate(landscapes):
        model.require(landscape.name, landscape.absent_layers)
        for top in _tile_starts(rows, tile[0]):
            for left in _tile_starts(columns, tile[1]):
                part = _tile_ground(model, read_terrain(landscape, model.settings, (top, left, *tile)))
                ground = _insert(ground or _blank(part, count * rows, columns), part, index * rows + top, left)
    assert ground is not None
    return ground


def _tile_starts(length: int, tile: int) -> list[int]:
    return [min(start, length - tile) for start in range(0, length, tile)]


def _blank(part: Ground, rows: int, columns: int) -> Ground:
    cell_bytes = sum(field.nbytes for field in part) // part.burnable.size
    check_limit(
        f"Bytes that this model needs for {rows} x {columns} cells", cell_bytes * rows * columns, MAX_GROUND_BYTES
    )
    return Ground(*(jnp.zeros((*field.shape[:-2], rows, columns), field.dtype) for field in part))


@jax.jit
def _tile_ground(model: Model, terrain: Terrain) -> Ground:
    return model.ground(terrain)


@partial(jax.jit, donate_argnums=0)
def _insert(ground: Ground, part: Ground, top: int, left: int) -> Ground:
    return paste(ground, part, jnp.stack([top, left]))
