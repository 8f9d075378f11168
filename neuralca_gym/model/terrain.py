"""A landscape as the network and the automaton read it."""

from typing import NamedTuple

import numpy as np
from jax.typing import ArrayLike

from neuralca_gym.data.landscape import CANOPY_LAYERS, Landscape, can_burn
from neuralca_gym.model.settings import Settings

MARGIN = 3  # cells that the widest kernel reaches
NO_FUEL_LAYER = 0  # the embedding's row for a landscape without a fuel layer
OUTSIDE = -1  # zero padding, in place of a fuel code
CANOPY_SCALES = (45.0, 100.0, 550.0)
ELEVATION_SCALE_M = 4000.0
RELIEF_SCALE_M = 40.0
# (row, column) offset from a cell to each neighbour
NEIGHBOURS = tuple((row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column)
ALL_LINKS = 255


class Terrain(NamedTuple):
    """The network's inputs carry MARGIN more cells on every side than the cells that they describe."""

    channels: ArrayLike  # (rows + 6, columns + 6, 7): height, sin slope, sin and cos aspect, CANOPY_LAYERS
    fuel: ArrayLike  # (rows + 6, columns + 6) row of the embedding, or OUTSIDE
    canopy_absent: ArrayLike  # (3,) 1 for each of CANOPY_LAYERS that the landscape lacks
    upslope: ArrayLike  # (2, rows, columns) east and north parts of the uphill direction, times degrees / 90
    burnable: ArrayLike  # (rows, columns) bool
    links: ArrayLike  # (rows, columns) uint8: a bit for each of NEIGHBOURS from which fire can come
    cell_m: ArrayLike  # ()


def read_terrain(landscape: Landscape, settings: Settings, window: tuple[int, int, int, int] | None = None) -> Terrain:
    """The terrain of a window (top, left, rows, columns), by default the whole grid. It may overhang the grid."""
    top, left, rows, columns = window or (0, 0, *landscape.shape)
    row = np.arange(top - MARGIN, top + rows + MARGIN)[:, None]
    column = np.arange(left - MARGIN, left + columns + MARGIN)[None, :]
    nearest = row.clip(0, landscape.shape[0] - 1), column.clip(0, landscape.shape[1] - 1)
    inside = (nearest[0] == row) & (nearest[1] == column)

    def cut(layer: np.ndarray | None) -> np.ndarray:
        return np.zeros(inside.shape, np.float32) if layer is None else layer[nearest]

    if settings.elliptical:  # so that altitude alone changes nothing
        height = cut(landscape.relief) / RELIEF_SCALE_M
    else:
        low, high = (0.0, ELEVATION_SCALE_M) if settings.local_inputs else landscape.elevation_range
        height = (cut(landscape.elevation) - low) / max(high - low, 1e-6)
    slope, aspect = cut(landscape.slope), cut(landscape.aspect)
    flat = aspect < 0
    downhill_east = np.where(flat, 0, np.sin(np.radians(aspect)))
    downhill_north = np.where(flat, 0, np.cos(np.radians(aspect)))
    canopy = [getattr(landscape, name) for name in CANOPY_LAYERS]
    channels = np.stack(
        [
            height,
            np.sin(np.radians(slope)),
            downhill_east,
            downhill_north,
            *(cut(layer) / scale for layer, scale in zip(canopy, CANOPY_SCALES, strict=True)),
        ],
        axis=-1,
        dtype=np.float32,
    )
    codes = cut(landscape.fuel_model).astype(np.int32)
    fuel = codes.clip(NO_FUEL_LAYER, settings.fuel_rows - 1)
    if not settings.local_inputs:
        channels, fuel = channels * inside[..., None], np.where(inside, fuel, OUTSIDE)

    # The published model takes east for uphill where the aspect is flat.
    upslope = np.stack([np.where(flat, not settings.elliptical, -downhill_east), -downhill_north]) * slope / 90
    core = (..., slice(MARGIN, -MARGIN), slice(MARGIN, -MARGIN))
    burnable = can_burn(codes) & (inside | settings.local_inputs)
    walls = np.zeros((2, *inside.shape), bool) if landscape.walls is None else landscape.walls[:, *nearest]
    # The paper's rates let fire through a corner, and their weights were fitted so.
    sealed = settings.elliptical or landscape.walls is not None
    return Terrain(
        channels=channels,
        fuel=fuel,
        canopy_absent=np.array([layer is None for layer in canopy], np.float32),
        upslope=upslope[core].astype(np.float32),
        burnable=burnable[core],
        links=(_links(burnable, walls) if sealed else np.full(inside.shape, ALL_LINKS, np.uint8))[core],
        cell_m=np.float32(landscape.cell_m),
    )


def _links(burnable: np.ndarray, walls: np.ndarray) -> np.ndarray:
    """Fire crosses no wall, and a corner only if it could go round by one of the two sides. Wrong at the rim."""

    def at(field: np.ndarray, row: int, column: int) -> np.ndarray:
        return np.roll(field, (-row, -column), (0, 1))

    def is_open(row: int, column: int) -> np.ndarray:
        if not (row and column):
            return ~at(walls[abs(row)], min(row, 0), min(column, 0))
        ways = ((row, 0), (0, column)), ((0, column), (row, 0))
        return np.any([is_open(*first) & at(burnable & is_open(*then), *first) for first, then in ways], axis=0)

    return np.packbits([is_open(*offset) for offset in NEIGHBOURS], axis=0, bitorder="little")[0]
