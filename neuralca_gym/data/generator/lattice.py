"""The coarse, gently warped lattice on which rivers and roads are routed."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra

from neuralca_gym.data.generator.noise import Field, layered_noise
from neuralca_gym.data.landscape import CELL_M

Nodes = NDArray[np.integer]  # indices into the flattened lattice

NODE_CELLS = 3
_MARGIN_CELLS = 12  # room for the warp, so that the lattice covers the whole map
_WARP_CELLS = {6.0: 0.45, 24.0: 2.5}  # bends the lattice's eight directions out of sight
_STEPS = np.array([(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across])


class Lattice:
    """Nodes about NODE_CELLS apart, each linked to its eight neighbours. Values on it are flat arrays (nodes,)."""

    def __init__(self, rng: np.random.Generator, map_shape: tuple[int, int]) -> None:
        self.map_shape = map_shape
        self.shape = tuple((length + 2 * _MARGIN_CELLS) // NODE_CELLS + 1 for length in map_shape)
        index = np.arange(self.shape[0] * self.shape[1], dtype=np.int32).reshape(self.shape)
        self.size = index.size
        around = np.lib.stride_tricks.sliding_window_view(np.pad(index, 1, "edge"), (3, 3))
        self.neighbours = around[:, :, 1 + _STEPS[:, 0], 1 + _STEPS[:, 1]].reshape(-1, 8)  # (nodes, 8)
        self.link_m = (np.hypot(*_STEPS.T) * NODE_CELLS * CELL_M).astype(np.float32)  # (8,)
        self._warp = np.stack([layered_noise(rng, map_shape, _WARP_CELLS) for _ in range(2)])  # cells

    def cheapest_paths(self, cost: NDArray[np.floating], roots: Nodes) -> tuple[Field, Nodes]:
        """Each node's cost from its nearest root and its next node towards it (negative at a root).

        `cost` (nodes, 8) is that of the link from a node to each neighbour, walking away from the root.
        """
        starts = np.arange(0, self.neighbours.size + 1, 8, dtype=np.int32)
        graph = sparse.csr_array((cost.ravel(), self.neighbours.ravel(), starts), shape=(self.size, self.size))
        total, parent, _ = dijkstra(graph, indices=roots, return_predecessors=True, min_only=True)
        return total.astype(np.float32), parent

    def sites(self, rng: np.random.Generator, values: NDArray[np.floating], block_cells: int) -> Nodes:
        """Well-spread nodes, one per `block_cells` squared and at least one, each the least in value of its block."""
        margin = _MARGIN_CELLS // NODE_CELLS + 1
        index = np.arange(self.size).reshape(self.shape)[margin:-margin, margin:-margin]
        down, across = (math.ceil(length / block_cells) for length in self.map_shape)
        blocks = (block for band in np.array_split(index, down) for block in np.array_split(band, across, axis=1))
        best = [block.flat[values[block].argmin()] for block in blocks]
        # Whole blocks are smaller than asked for, so some go without: the density must not depend on the shape.
        return rng.choice(best, max(1, round(math.prod(self.map_shape) / block_cells**2)), replace=False)

    def to_map(self, values: NDArray[np.floating]) -> Field:
        """Interpolate node values to every cell."""
        position = np.indices(self.map_shape, np.float32)
        position += self._warp
        position += _MARGIN_CELLS
        position /= NODE_CELLS
        return ndimage.map_coordinates(values.reshape(self.shape), position, np.float32, order=1, mode="nearest")

    def cells(self, nodes: Nodes) -> NDArray[np.intp]:
        """Row and column (2, nodes) of each node on the map. Those in the margin lie off it."""
        unwarped = np.array(np.unravel_index(nodes, self.shape)) * NODE_CELLS - _MARGIN_CELLS
        cells = unwarped
        for _ in range(3):  # inverts the warp by fixed-point iteration
            rows, columns = np.clip(cells, 0, np.array(self.map_shape)[:, None] - 1)
            cells = np.rint(unwarped - self._warp[:, rows, columns]).astype(np.intp)
        return cells

    def draw_links(self, parent: Nodes, chosen: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A map of 8-connected lines, one cell wide, from each chosen node to its parent."""
        nodes = np.flatnonzero(chosen & (parent >= 0))
        start = self.cells(nodes)
        span = self.cells(parent[nodes]) - start
        steps = np.abs(span).max(axis=0, initial=1)
        drawn = np.zeros(self.map_shape, bool)
        for step in range(steps.max(initial=0) + 1):
            cells = np.rint(start + span * np.minimum(step / steps, 1)).astype(np.intp)
            on_map = ((cells >= 0) & (cells < np.array(self.map_shape)[:, None])).all(axis=0)
            drawn[cells[0, on_map], cells[1, on_map]] = True
        return drawn


def upstream_sum(parent: Nodes, amount: NDArray[np.number]) -> NDArray[np.floating]:
    """Each node's own amount plus that of every node whose path to a root passes through it."""
    beyond_roots = parent.size
    ancestor = np.concatenate([np.where(parent < 0, beyond_roots, parent), [beyond_roots]], dtype=np.intp)
    total = np.concatenate([amount, [0]], dtype=float)
    while ancestor.min() < beyond_roots:  # each pass doubles the number of generations summed
        total += np.bincount(ancestor, total)
        ancestor = ancestor[ancestor]
    return total[:-1]
