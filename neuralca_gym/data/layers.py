"""From raw layers, with NaN where a value is missing, to a complete landscape."""

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.landscape import BARREN, CANOPY_LAYERS, OPTIONAL_LAYERS, Landscape, slope_and_aspect
from neuralca_gym.data.rasters import Grid, fill_from_nearest

Layers = dict[str, NDArray[np.float32]]  # (rows, columns) each, by the names in LAYERS, in the folder's units
LAYERS = ("elevation", "slope", "aspect", *OPTIONAL_LAYERS)
UNKNOWN_FUEL = 0


def complete_landscape(name: str, layers: Layers, grid: Grid) -> Landscape:
    """Fill every gap. Ground with no elevation, or with no code in a fuel layer, does not burn."""
    unmapped = np.isnan(layers["elevation"])
    elevation = fill_from_nearest(layers["elevation"])
    filled = {key: np.nan_to_num(layers[key]) for key in CANOPY_LAYERS if key in layers}
    for key, derived in zip(("slope", "aspect"), slope_and_aspect(elevation), strict=True):
        filled[key] = np.where(np.isnan(layers[key]), derived, layers[key]) if key in layers else derived
    fuel_model = None
    if "fuel_model" in layers or unmapped.any():
        codes = layers.get("fuel_model", UNKNOWN_FUEL)
        fuel_model = np.where(unmapped | np.isnan(codes), BARREN, codes).astype(np.int16)
    return Landscape(name, elevation, fuel_model=fuel_model, transform=grid.transform, crs=grid.crs, **filled)
