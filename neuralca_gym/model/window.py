"""Windows round a fire, so that a day costs what the fire covers and not what the map does.

A day runs in a window of a fixed shape. Nothing burns outside it, so the result is the whole grid's as long as the fire
keeps clear of the window's rim. If it does not, the caller runs that day again in the next larger shape.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from neuralca_gym.model.compiler import Tree, stored

Shape = tuple[int, int]

SMALLEST_SIDE = 128
GROWTH = 1.5  # each shape is compiled once, so there are few
CUTOUT_SIDES = tuple(32 * round(5 * 1.4**step) for step in range(40))
SQUARE_UP_TO = 320
HEADROOM = 12  # cells on each side, left for the day's growth when a shape is first tried


def window_shapes(box: ArrayLike, margin: int, grid: Shape) -> Iterator[Shape]:
    """Ever larger shapes, from the first that is likely to hold the day up to the grid itself.

    A box is (2, 2): the first row and column, then one past the last. With leading axes, the largest box counts.
    """
    corners = np.asarray(box).reshape(-1, 2, 2)
    needed = np.minimum((corners[:, 1] - corners[:, 0]).max(axis=0) + 2 * (margin + HEADROOM), grid)
    side = SMALLEST_SIDE
    while side < max(grid):
        shape = min(side, grid[0]), min(side, grid[1])
        if (needed <= shape).all():
            yield shape
        side = int(side * GROWTH)
    yield grid


def bounding_box(mask: jax.Array) -> jax.Array:
    """The box of the set cells. With none, its ends are crossed, so that any other box swallows it in a union."""
    corners = []
    for occupied in (mask.any(axis=1), mask.any(axis=0)):
        index = jnp.arange(occupied.size)
        corners.append(
            jnp.stack([jnp.where(occupied, index, occupied.size).min(), jnp.where(occupied, index + 1, 0).max()])
        )
    return jnp.stack(corners, axis=1)


def in_box(box: jax.Array, margin: int, shape: tuple[int, ...]) -> jax.Array:
    """The cells within `margin` of a box that is not empty."""
    rows, columns = (
        (jnp.arange(side) >= first - margin) & (jnp.arange(side) < last + margin) & (first < last)
        for side, first, last in zip(shape, *box, strict=True)
    )
    return rows[:, None] & columns


def union(box: jax.Array, other: jax.Array) -> jax.Array:
    return jnp.stack([jnp.minimum(box[0], other[0]), jnp.maximum(box[1], other[1])])


def place(box: jax.Array, shape: Shape | jax.Array, grid: Shape) -> jax.Array:
    """The (row, column) origin that centres a window on the box, as far as the grid allows."""
    return jnp.clip((box[0] + box[1] - jnp.asarray(shape)) // 2, 0, np.array(grid) - jnp.asarray(shape))


def holds(origin: jax.Array, shape: Shape, box: jax.Array, margin: int, grid: Shape) -> jax.Array:
    """Whether the window has every cell of the grid that lies within `margin` of the box."""
    first, last = jnp.maximum(box[0] - margin, 0), jnp.minimum(box[1] + margin, np.array(grid))
    return ((first >= origin) & (last <= origin + np.array(shape))).all()


def crop(tree: Tree, origin: jax.Array, shape: Shape) -> Tree:
    """Cut the window from the last two axes of every field. Numbers and vectors are uniform and pass whole."""

    def cut(field: jax.Array) -> jax.Array:
        if jnp.ndim(field) < 2 or field.shape[-2:] == shape:
            return field
        leading = field.shape[:-2]
        return stored(jax.lax.dynamic_slice(field, (*(0 for _ in leading), origin[0], origin[1]), (*leading, *shape)))

    return jax.tree.map(cut, tree)


def paste(tree: Tree, window: Tree, origin: jax.Array) -> Tree:
    """Put a window's fields back."""

    def put(field: jax.Array, part: jax.Array) -> jax.Array:
        if part.shape == field.shape:
            return part
        return jax.lax.dynamic_update_slice(field, part, (*(0 for _ in field.shape[:-2]), origin[0], origin[1]))

    return jax.tree.map(put, tree, window)


class Cutout(NamedTuple):
    """A window on NumPy grids. It may overhang them, and reads zeros there, so its shape need not depend on theirs."""

    origin: np.ndarray  # (2,) row and column
    shape: Shape

    @classmethod
    def round(cls, mask: np.ndarray, margin: int) -> "Cutout | None":
        """Holds every cell of the grid within `margin` of the set ones. None if there are none."""
        spans = [np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0)]
        if not spans[0].size:
            return None
        first = np.array([span[0] - margin for span in spans]).clip(0)
        needed = np.minimum([span[-1] + 1 + margin for span in spans], mask.shape) - first
        rows, columns = (next(side for side in CUTOUT_SIDES if side >= least) for least in needed)
        # Fewer shapes to compile: a small window is square.
        return cls(first, (max(rows, columns),) * 2 if max(rows, columns) <= SQUARE_UP_TO else (rows, columns))

    def cut(self, tree: Tree) -> Tree:
        """Numbers and vectors are uniform and pass whole."""

        def cut(field: np.ndarray) -> np.ndarray:
            if np.ndim(field) < 2:
                return field
            part, window = field[self._cells], np.zeros((*field.shape[:-2], *self.shape), field.dtype)
            window[..., : part.shape[-2], : part.shape[-1]] = part
            return window

        return jax.tree.map(cut, tree)

    def put(self, tree: Any, window: Any) -> None:
        """Write a window's fields back, in place."""
        for field, new in zip(jax.tree.leaves(tree), jax.tree.leaves(window), strict=True):
            if field.ndim >= 2:
                part = field[self._cells]
                part[...] = np.asarray(new)[..., : part.shape[-2], : part.shape[-1]]

    @property
    def _cells(self) -> tuple[Any, ...]:
        return ..., *(slice(first, first + side) for first, side in zip(self.origin, self.shape, strict=True))
