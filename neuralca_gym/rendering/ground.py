"""The unburned map: relief and fuel."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from neuralca_gym.data import fuels
from neuralca_gym.data.landscape import Landscape, can_burn
from neuralca_gym.rendering import palette
from neuralca_gym.rendering.palette import Canvas

_FAMILY_COLOURS = {
    "GR": palette.GRASS,
    "GS": palette.GRASS_SHRUB,
    "SH": palette.SHRUB,
    "TU": palette.TIMBER,
    "TL": palette.TIMBER,
    "SB": palette.SLASH,
}
_SHADES_PER_LIGHT = 13.0  # light is 1 on level ground and 0 on a slope that the sun just grazes


def hillshade(landscape: Landscape, shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Each pixel's shade, 0 to SHADES - 1, under a sun 45 degrees high in the north-west."""
    rows, columns = np.clip(landscape.shape, 2, shape)
    elevation = _resample(landscape.elevation.astype(np.float32), (rows, columns), Image.Resampling.BILINEAR)
    spacing_m = landscape.cell_m * max(landscape.shape) / max(rows, columns)
    rise_south, rise_east = np.gradient(elevation, spacing_m)
    light = (1 + (rise_south + rise_east) / np.sqrt(2)) / np.sqrt(1 + rise_south**2 + rise_east**2)
    light = _resample(light.astype(np.float32), shape, Image.Resampling.BICUBIC)
    shade = palette.FLAT_SHADE + _SHADES_PER_LIGHT * (light - 1)
    return shade.round().clip(0, palette.SHADES - 1).astype(np.uint8)


def fuel_colours(landscape: Landscape, shape: tuple[int, int]) -> Canvas:
    """Each pixel's fuel family, as the first of that family's shades."""
    colours = np.full(shape, palette.UNKNOWN_FUEL, np.uint8)
    if landscape.fuel_model is None:
        return colours
    codes = _resample(landscape.fuel_model.astype(np.int32), shape, Image.Resampling.NEAREST)
    for code in fuels.BURNABLE_CODES:
        colours[codes == code] = _FAMILY_COLOURS[fuels.FUEL_NAMES[code][:2]]
    colours[~can_burn(codes)] = palette.NO_FUEL
    colours[codes == fuels.URBAN] = palette.URBAN
    colours[codes == fuels.WATER] = palette.OPEN_WATER
    return colours


def _resample(layer: NDArray, shape: tuple[int, int], method: Image.Resampling) -> NDArray:
    return np.asarray(Image.fromarray(layer).resize((shape[1], shape[0]), method))
