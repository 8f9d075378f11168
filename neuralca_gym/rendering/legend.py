"""The key under the map: the scale bar, the fire and the work on it, and the fuel."""

import math
from collections.abc import Collection

import numpy as np

from neuralca_gym.rendering import palette
from neuralca_gym.rendering.lettering import text_width, write
from neuralca_gym.rendering.palette import Canvas
from neuralca_gym.rendering.symbols import HOUSE_PX, TREATMENTS, Homes, draw_perimeter, draw_treatments

ROW_PX = 20
LAYER_COLUMNS = 4
SWATCH_SHAPE = (HOUSE_PX, 20)
FUEL_SWATCH_PX = 12

LAYER_LABELS = {
    "p_fire": "Burned",
    "possibly_burned": "Maybe burned",
    "burning": "Burning",
    "observed": "Observed edge",
    "hand_line": "Hand line",
    "dozer_line": "Dozer line",
    "retardant": "Retardant",
    "water": "Water drop",
    "breached": "Line overrun",
    "values": "Homes",
    "values_lost": "Homes lost",
}
FUEL_LABELS = {
    palette.GRASS: "Grass",
    palette.GRASS_SHRUB: "Grass-shrub",
    palette.SHRUB: "Shrub",
    palette.TIMBER: "Timber",
    palette.SLASH: "Slash",
    palette.URBAN: "Urban",
    palette.OPEN_WATER: "Water",
    palette.NO_FUEL: "No fuel",
    palette.UNKNOWN_FUEL: "Fuel unknown",
}
KEY_PX = (math.ceil(len(LAYER_LABELS) / LAYER_COLUMNS) + 1) * ROW_PX  # room for every layer and a row of fuels


def draw_key(area: Canvas, layers: Collection[str], fuel_colours: Collection[int]) -> None:
    """List the `layers`, named as in LAYER_LABELS, and under them the fuel families."""
    column_px = area.shape[1] // LAYER_COLUMNS
    height, width = SWATCH_SHAPE
    for place, layer in enumerate(name for name in LAYER_LABELS if name in layers):
        row, column = divmod(place, LAYER_COLUMNS)
        entry = area[row * ROW_PX :, column * column_px :][:ROW_PX, :column_px]
        _draw_swatch(entry[(ROW_PX - height) // 2 :][:height, :width], layer)
        write(entry[:, width + 5 :], LAYER_LABELS[layer], 13)
    _draw_fuel_row(area[math.ceil(len(layers) / LAYER_COLUMNS) * ROW_PX :][:ROW_PX], fuel_colours)


def _draw_fuel_row(area: Canvas, colours: Collection[int]) -> None:
    labels = {colour: label for colour, label in FUEL_LABELS.items() if colour in colours}
    for size in (12, 11, 10, 9, 8):
        widths = [FUEL_SWATCH_PX + text_width(label, size) + size for label in labels.values()]
        if sum(widths) <= area.shape[1]:
            break
    for (colour, label), width in zip(labels.items(), widths, strict=True):
        area[(ROW_PX - FUEL_SWATCH_PX) // 2 :][:FUEL_SWATCH_PX, :FUEL_SWATCH_PX] = colour + palette.FLAT_SHADE
        write(area[:, FUEL_SWATCH_PX + 3 : width], label, size)
        area = area[:, width:]


def scale_bar_metres(longest_m: float) -> float:
    """The longest round distance (1, 2 or 5 times a power of ten) up to `longest_m`."""
    power = 10.0 ** np.floor(np.log10(longest_m))
    return max(step * power for step in (1, 2, 5) if step * power <= longest_m)


def draw_scale_bar(area: Canvas, metres_per_px: float) -> None:
    metres = scale_bar_metres(metres_per_px * area.shape[1] / 4)
    length, middle = round(metres / metres_per_px), area.shape[0] // 2
    area[middle : middle + 2, :length] = palette.INK
    area[middle - 4 : middle, [0, length - 1]] = palette.INK
    write(area[:, length + 6 :], f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m", 12)


def _draw_swatch(swatch: Canvas, layer: str) -> None:
    if layer in TREATMENTS:
        colours = np.zeros_like(swatch)
        colours[3:-3, 1:-1] = TREATMENTS[layer]
        draw_treatments(swatch, colours)
    elif layer == "observed":
        inside = np.zeros(swatch.shape, bool)
        inside[len(swatch) // 2 :] = True
        draw_perimeter(swatch, inside)
    elif layer in ("values", "values_lost"):
        cell = np.ones((1, 1), bool)
        Homes(cell, (HOUSE_PX, HOUSE_PX)).draw(swatch[:, 4:][:, :HOUSE_PX], cell if layer == "values_lost" else None)
    elif layer == "burning":
        swatch[:] = palette.EMBERS + np.arange(swatch.shape[1]) * len(palette.FLAME_STEPS) // swatch.shape[1]
    else:
        swatch[:] = (palette.BURNED if layer == "p_fire" else palette.POSSIBLY_BURNED) + palette.FLAT_SHADE
