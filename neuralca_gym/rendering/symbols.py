"""How lines, drops, perimeters and homes are drawn, on the map and in the legend alike."""

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.rendering import palette
from neuralca_gym.rendering.palette import Canvas
from neuralca_gym.rendering.pixels import grow, resize

# Scene fields and their colours.
TREATMENTS = {
    "hand_line": palette.HAND_LINE,
    "dozer_line": palette.DOZER_LINE,
    "retardant": palette.RETARDANT,
    "water": palette.WATER_DROP,
    "breached": palette.BREACHED,
}

_HOUSE = np.array(
    [
        [character == "#" for character in row]
        for row in (
            "............",
            ".....#......",
            "....###.....",
            "...#####....",
            "..#######...",
            ".#########..",
            "..#######...",
            "..###.###...",
            "..###.###...",
            "............",
            "............",
            "............",
        )
    ]
)
HOUSE_PX = len(_HOUSE)
_STRIPE_PX = 3


def draw_treatments(canvas: Canvas, colours: Canvas) -> None:
    """Draw each pixel of `colours` that is not 0, edged in ink so that it shows on burned and unburned ground."""
    treated = colours > 0
    np.copyto(canvas, palette.INK, where=grow(treated))
    np.copyto(canvas, colours, where=treated)
    # Stripes tell an overrun line from flames without the help of hue.
    rows, columns = np.divmod(np.flatnonzero(colours == palette.BREACHED), canvas.shape[1])
    stripe = (rows + columns) // _STRIPE_PX % 2 == 0
    canvas[rows[stripe], columns[stripe]] = palette.HAND_LINE


def draw_perimeter(canvas: Canvas, inside: NDArray[np.bool_]) -> None:
    edge = grow(inside) & grow(~inside)
    np.copyto(canvas, palette.INK, where=grow(edge))
    np.copyto(canvas, palette.OBSERVED, where=edge)


class Homes:
    """A house on each tile of the map that holds any of the cells `at_risk`."""

    def __init__(self, at_risk: NDArray[np.bool_], shape: tuple[int, int]) -> None:
        self._at_risk = at_risk
        self._shape = shape
        self._tiles = max(shape[0] // HOUSE_PX, 1), max(shape[1] // HOUSE_PX, 1)
        tile_rows, tile_columns = (
            np.arange(pixels) * tiles // pixels for pixels, tiles in zip(shape, self._tiles, strict=True)
        )
        within_tile = (
            np.minimum(np.arange(tile.size) - np.searchsorted(tile, tile), HOUSE_PX - 1)
            for tile in (tile_rows, tile_columns)
        )
        self._walls = _HOUSE[np.ix_(*within_tile)] & self._tiles_holding(at_risk)
        self._halo = grow(self._walls)

    def draw(self, canvas: Canvas, lost: NDArray[np.bool_] | None) -> None:
        """A house counts as lost once any value on its tile is."""
        np.copyto(canvas, palette.PAPER, where=self._halo)
        np.copyto(canvas, palette.HOME, where=self._walls)
        if lost is not None and lost.any():
            np.copyto(canvas, palette.LOST_HOME, where=self._walls & self._tiles_holding(lost & self._at_risk))

    def _tiles_holding(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return resize(resize(cells, self._tiles), self._shape)
