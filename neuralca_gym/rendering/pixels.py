"""From grid cells to pixels, without losing anything one cell wide."""

import numpy as np
from numpy.typing import NDArray

SHORTEST_MAP_PX, USUAL_MAP_PX, LONGEST_MAP_PX = 512, 640, 700  # of the map's long side


def map_shape(grid: tuple[int, int]) -> tuple[int, int]:
    """The map's (height, width) in pixels: a whole number of pixels to a cell where that gives a good size."""
    cells = max(grid)
    pixels = cells * -(-SHORTEST_MAP_PX // cells)
    scale = (pixels if pixels <= LONGEST_MAP_PX else USUAL_MAP_PX) / cells
    return max(round(grid[0] * scale), 2), max(round(grid[1] * scale), 2)


def resize(layer: NDArray, shape: tuple[int, int]) -> NDArray:
    """Repeat cells to enlarge; keep the largest of the cells under a pixel to shrink."""
    # Whole rows are cheap to move, so columns are resized while there are fewest of them to gather.
    for axis in (0, 1) if shape[0] < layer.shape[0] else (1, 0):
        edges = np.arange(shape[axis] + 1) * layer.shape[axis] // shape[axis]
        first, last = edges[:-1], np.maximum(edges[1:] - 1, edges[:-1])
        resized = layer.take(first, axis)
        for offset in range(1, (last - first).max() + 1):
            np.maximum(resized, layer.take(np.minimum(first + offset, last), axis), out=resized)
        layer = resized
    return layer


def grow(layer: NDArray) -> NDArray:
    """The largest value in each pixel's 3 x 3 neighbourhood."""
    for _ in range(2):
        grown = layer.copy(order="K")
        np.maximum(grown[1:], layer[:-1], out=grown[1:])
        np.maximum(grown[:-1], layer[1:], out=grown[:-1])
        layer = grown.T
    return layer
