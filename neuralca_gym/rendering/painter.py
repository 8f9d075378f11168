"""A scene on its landscape, as one finished frame."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.errors import InputError
from neuralca_gym.rendering import legend, palette
from neuralca_gym.rendering.ground import fuel_colours, hillshade
from neuralca_gym.rendering.header import HEADER_PX, draw_header
from neuralca_gym.rendering.palette import Canvas, steps_reached
from neuralca_gym.rendering.pixels import SHORTEST_MAP_PX, grow, map_shape, resize
from neuralca_gym.rendering.scene import Frame, Scene
from neuralca_gym.rendering.symbols import TREATMENTS, Homes, draw_perimeter, draw_treatments

MARGIN_PX = 12
THINNEST_LINE_PX = 3

_PROBABILITIES = ("p_fire", "burning")
_MASKS = (*TREATMENTS, "observed", "values_lost")


class Painter:
    """Draws scenes on one landscape. `values` (rows, columns) are drawn as homes wherever they are above 0."""

    shape: tuple[int, int, int]  # of every frame
    map_area: tuple[slice, slice]  # the rows and columns of a frame that hold the map

    def __init__(self, landscape: Landscape, values: ArrayLike | None = None) -> None:
        self._grid = landscape.shape
        self._map_shape = height, width = map_shape(self._grid)
        self._px_per_cell = max(self._map_shape) / max(self._grid)
        self._shade = hillshade(landscape, self._map_shape)
        fuel = fuel_colours(landscape, self._map_shape)
        self._ground = fuel + self._shade
        self._fuel_colours = set(np.unique(fuel).tolist())
        self._homes = None
        if values is not None and (at_risk := self._on_grid("values", values) > 0).any():
            self._homes = Homes(at_risk, self._map_shape)

        map_top = MARGIN_PX + HEADER_PX
        scale_top = map_top + height
        key_top = scale_top + legend.ROW_PX + 2
        page_height = _even(key_top + legend.KEY_PX + MARGIN_PX // 2)
        page_width = _even(max(width, SHORTEST_MAP_PX) + 2 * MARGIN_PX)
        map_left = (page_width - width) // 2
        inside = slice(MARGIN_PX, -MARGIN_PX)
        self.shape = (page_height, page_width, 3)
        self.map_area = np.s_[map_top:scale_top, map_left : map_left + width]
        self._header_area = np.s_[MARGIN_PX:map_top, inside]
        self._key_area = np.s_[key_top:, inside]

        self._page = np.full((page_height, page_width), palette.PAPER, np.uint8)
        legend.draw_scale_bar(self._page[scale_top:key_top, inside], landscape.cell_m / self._px_per_cell)
        self._pages_with_key: dict[frozenset[str], Canvas] = {}

    def frame(self, scene: Scene) -> Frame:
        """A fresh uint8 array of shape (height, width, 3)."""
        layers = {
            name: self._on_grid(name, layer, bool if name in _MASKS else None)
            for name in (*_PROBABILITIES, *_MASKS)
            if (layer := getattr(scene, name)) is not None
        }
        page = self._page_with_key(frozenset(layers)).copy()
        draw_header(page[self._header_area], scene)
        page[self.map_area] = self._map(layers)
        image = Image.fromarray(page)
        image.putpalette(palette.COLOURS.tobytes())
        return np.array(image.convert("RGB"))

    def _map(self, layers: dict[str, NDArray]) -> Canvas:
        canvas = self._ground.copy()
        burn = resize(steps_reached(layers["p_fire"], palette.BURN_STEPS), self._map_shape)
        np.copyto(canvas, palette.FIRST_BURN + (burn - 1) * palette.SHADES + self._shade, where=burn > 0)
        if self._homes:
            self._homes.draw(canvas, layers.get("values_lost"))
        if "burning" in layers:
            flame = self._visible(steps_reached(layers["burning"], palette.FLAME_STEPS))
            np.copyto(canvas, palette.EMBERS - 1 + flame, where=flame > 0)
        if "observed" in layers:
            draw_perimeter(canvas, resize(layers["observed"], self._map_shape))
        treated = np.zeros(self._grid, np.uint8)
        for name in TREATMENTS.keys() & layers:
            np.maximum(treated, layers[name] * np.uint8(TREATMENTS[name]), out=treated)
        if treated.any():
            draw_treatments(canvas, self._visible(treated))
        return canvas

    def _visible(self, cells: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """`cells` as pixels, thickened where a line one cell wide would be too thin to see."""
        pixels = resize(cells, self._map_shape)
        return pixels if self._px_per_cell >= THINNEST_LINE_PX else grow(pixels)

    def _page_with_key(self, layers: frozenset[str]) -> Canvas:
        if layers not in self._pages_with_key:
            listed = layers | {"values"} if self._homes else layers - {"values_lost"}
            page = self._pages_with_key[layers] = self._page.copy()
            legend.draw_key(page[self._key_area], listed | {"possibly_burned"}, self._fuel_colours)
        return self._pages_with_key[layers]

    def _on_grid(self, name: str, layer: ArrayLike, dtype: type | None = None) -> NDArray:
        cells: NDArray = np.asarray(layer, dtype)
        if cells.shape != self._grid:
            raise InputError(
                f"{name} has shape {cells.shape}, but the landscape has {self._grid}. Give one value for each cell."
            )
        return cells


def _even(pixels: int) -> int:
    """Video encoders need even sides."""
    return pixels + pixels % 2
