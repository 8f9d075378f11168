"""A landscape on larger cells, with its areas and its barriers kept.

A road is narrower than a coarse cell, so it becomes a wall between two of them. Each coarse cell stands for the largest
connected piece of fuel within it. Smaller pieces go to a neighbour that they touch.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.transform import Affine
from scipy import ndimage

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.landscape import CANOPY_LAYERS, CELL_M, Landscape
from neuralca_gym.data.rasters import Grid
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_CELL_M

ADOPTION_ROUNDS = 3


class Coarsening:
    """Moves fields between a landscape's own cells and cells of `cell_m` metres. None keeps its own."""

    def __init__(self, fine: Landscape, cell_m: float | None = None) -> None:
        least = max(fine.cell_m, CELL_M)
        cell_m = fine.cell_m if cell_m is None else cell_m
        if not least <= cell_m <= MAX_CELL_M:
            raise InputError(f"{fine.name}: cell_m is {cell_m:g}. Give a number from {least:g} to {MAX_CELL_M:g}.")
        self.fine = self.landscape = fine
        self._ratio = cell_m / fine.cell_m
        if self._ratio == 1:
            return
        # A fine cell lies in the coarse cell that holds its centre.
        rows, columns = (((np.arange(side) + 0.5) / self._ratio).astype(np.int32) for side in fine.shape)
        self._shape = int(rows[-1]) + 1, int(columns[-1]) + 1
        self._home = rows[:, None] * self._shape[1] + columns
        self._counts = np.outer(np.bincount(rows), np.bincount(columns))
        self._owner, walls = self._follow_fuel(rows, columns)
        self._owned = self._sum(self._owner)
        self.landscape = self._landscape(walls)

    def mean(self, field: NDArray[Any]) -> NDArray[np.float32]:
        return field.astype(np.float32) if self._ratio == 1 else (self.total(field) / self._counts).astype(np.float32)

    def total(self, field: NDArray[Any]) -> NDArray[np.float32]:
        return field.astype(np.float32) if self._ratio == 1 else self._sum(self._home, field)

    def share(self, mask: NDArray[np.bool_]) -> NDArray[np.float32]:
        """How much of each coarse cell's fuel lies in the mask."""
        return mask.astype(np.float32) if self._ratio == 1 else self._sum(self._owner, mask) / self._owned.clip(1)

    def lit_share(self, burned: NDArray[np.bool_]) -> NDArray[np.float32]:
        """The same for a fire. Each patch of it fills at least one cell, or a small one would never get going."""
        share = self.share(burned)
        if self._ratio > 1:
            patches, count = ndimage.label(share > 0, np.ones((3, 3)))
            for fullest in ndimage.maximum_position(share, patches, np.arange(1, count + 1)):
                share[fullest] = 1
        return share

    def refine(self, field: NDArray[Any]) -> NDArray[Any]:
        """A coarse field on the fine cells; 0 on those that no coarse cell stands for."""
        return field if self._ratio == 1 else np.pad(field.ravel(), (0, 1))[self._owner]

    def fire(self, fire: Fire) -> Fire:
        if self._ratio == 1:
            return fire
        burned = np.logical_or.accumulate([self.lit_share(mask) >= 0.5 for mask in fire.burned])
        wind = replace(fire.wind, fire_grid=Grid.of(self.landscape))
        return replace(fire, landscape=self.landscape, burned=burned, wind=wind)

    def _sum(self, cells: NDArray[np.integer], field: NDArray[Any] | None = None) -> NDArray[np.float32]:
        sums = np.bincount(cells.ravel(), None if field is None else field.ravel(), self._counts.size)
        return sums[: self._counts.size].reshape(self._shape).astype(np.float32)

    def _follow_fuel(
        self, rows: NDArray[np.int32], columns: NDArray[np.int32]
    ) -> tuple[NDArray[np.integer], NDArray[np.bool_]]:
        """The coarse cell that stands for each fine one (one past the last for none), and the walls."""
        spaced = np.ix_(np.arange(len(rows)) + rows, np.arange(len(columns)) + columns)
        apart = np.zeros(np.add(self.fine.shape, self._shape), bool)  # with a blank line between coarse cells
        apart[spaced] = self.fine.burnable
        labels, count = ndimage.label(apart)
        pieces, nobody = labels[spaced], self._counts.size
        home = np.full(count + 1, nobody)
        home[pieces] = self._home
        home[0] = nobody
        largest = _commonest(home, np.arange(count + 1), np.bincount(pieces.ravel(), minlength=count + 1), nobody + 1)
        owner = np.where(largest[home] == np.arange(count + 1), home, nobody)

        below, right = np.flatnonzero(np.diff(rows)), np.flatnonzero(np.diff(columns))
        sides = [(pieces[:, right], pieces[:, right + 1]), (pieces[below], pieces[below + 1])]
        touching = [np.stack([one, other])[:, (one > 0) & (other > 0)] for one, other in sides]
        either_way = np.concatenate([*touching, *(pairs[::-1] for pairs in touching)], axis=1)
        for _ in range(ADOPTION_ROUNDS):
            orphan, neighbour = either_way[:, (owner[either_way[0]] == nobody) & (owner[either_way[1]] < nobody)]
            owner[orphan] = owner[neighbour]

        walls = np.ones((2, nobody), bool)
        first, second = owner[either_way]
        real = (first < nobody) & (second < nobody)
        walls[0, first[real & (second == first + 1) & (second % self._shape[1] > 0)]] = False
        walls[1, first[real & (second == first + self._shape[1])]] = False
        walls[0, self._shape[1] - 1 :: self._shape[1]] = walls[1, -self._shape[1] :] = False  # the map's own sides
        return owner[pieces], walls.reshape(2, *self._shape)

    def _landscape(self, walls: NDArray[np.bool_]) -> Landscape:
        fine = self.fine
        bearing, steepness = np.radians(fine.aspect), np.tan(np.radians(fine.slope)) * (fine.aspect >= 0)
        east, north = self.mean(steepness * np.sin(bearing)), self.mean(steepness * np.cos(bearing))
        slope = np.degrees(np.arctan(np.hypot(east, north)))
        layers = {name: getattr(fine, name) for name in ("elevation", *CANOPY_LAYERS)}
        return replace(
            fine,
            slope=slope,
            aspect=np.where(slope > 0, np.degrees(np.arctan2(east, north)) % 360, np.float32(-1)),
            fuel_model=None if fine.fuel_model is None else self._commonest_fuel(fine.fuel_model),
            transform=fine.transform @ Affine.scale(self._ratio),
            unmapped=None if fine.unmapped is None else self.mean(fine.unmapped) > 0.5,
            walls=walls,
            fuel_ha=self._owned * np.float32(fine.cell_ha),
            **{name: self.mean(layer) for name, layer in layers.items() if layer is not None},  # type: ignore[arg-type]
        )

    def _commonest_fuel(self, codes: NDArray[np.int16]) -> NDArray[np.int16]:
        """A code that burns, wherever there is one."""
        span = int(codes.max()) + 1
        pairs, counts = np.unique(self._home.astype(np.int64) * span + codes, return_counts=True)
        cells, found = np.divmod(pairs, span)
        burns = np.isin(found, codes[self.fine.burnable])
        return (
            _commonest(cells, found, counts + burns * codes.size, self._counts.size).reshape(self._shape).astype("i2")
        )


def _commonest(groups: NDArray[Any], values: NDArray[Any], counts: NDArray[Any], size: int) -> NDArray[Any]:
    """For each of `size` groups, its value with the highest count."""
    order = np.lexsort((-counts, groups))
    present, first = np.unique(groups[order], return_index=True)
    best = np.zeros(size, values.dtype)
    best[present] = values[order[first]]
    return best
