"""From raw layers, with NaN where a value is missing, to a checked and complete landscape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.fuels import BARREN, FUEL_NAMES
from neuralca_gym.data.landscape import CANOPY_LAYERS, UNKNOWN_FUEL, Landscape, slope_and_aspect
from neuralca_gym.data.rasters import Grid, fill_from_nearest
from neuralca_gym.errors import InputError

Layers = dict[str, NDArray[np.float32]]  # (rows, columns) each, by the names in LAYERS, in the folder's units

# Each layer's unit, and the least and the most that it can hold.
LAYERS = {
    "elevation": ("m", -500, 9000),
    "slope": ("degrees", 0, 90),
    "aspect": ("compass degrees", -1, 360),
    "fuel_model": ("FBFM40 code", 0, max(FUEL_NAMES)),
    "canopy_cover": ("percent", 0, 100),
    "canopy_height": ("m x 10", 0, 1200),
    "canopy_bulk_density": ("kg/m3 x 100", 0, 200),
}


def check_layer(where: object, name: str, values: NDArray[np.float32]) -> None:
    """Refuse values that the layer cannot hold in the folder's units."""
    unit, least, most = LAYERS[name]
    known = values[~np.isnan(values)]
    if not known.size and name in ("elevation", "fuel_model"):
        raise InputError(f"{where}: the {name} layer holds only nodata. Download or export it again.")
    if name == "fuel_model":
        if (foreign := np.unique(known[~np.isin(known, [UNKNOWN_FUEL, *FUEL_NAMES])])).size:
            raise InputError(
                f"{where}: {', '.join(f'{code:g}' for code in foreign[:6])} are not FBFM40 fuel codes. "
                "Use LANDFIRE's FBFM40 layer; `neuralca import` also converts the 13 Anderson models."
            )
    elif (outside := known[(known < least) | (known > most)]).size:
        raise InputError(
            f"{where}: {name} must be from {least} to {most} ({unit}), but holds {outside[0]:g}. "
            "Check that it is the right layer in the right unit, and that its nodata value is declared."
        )


def complete_landscape(name: str, layers: Layers, grid: Grid) -> Landscape:
    """Fill every gap. Ground with no elevation, or with no code in a fuel layer, does not burn."""
    unmapped = np.isnan(layers["elevation"])
    elevation = _fill_smoothly(layers["elevation"], unmapped) if unmapped.any() else layers["elevation"]
    filled = {key: np.nan_to_num(layers[key]) for key in CANOPY_LAYERS if key in layers}
    terrain = {key: layers.get(key, np.full(grid.shape, np.nan, np.float32)) for key in ("slope", "aspect")}
    if any(np.isnan(layer).any() for layer in terrain.values()):
        derived = zip(terrain.items(), slope_and_aspect(elevation), strict=True)
        terrain = {key: np.where(np.isnan(given), computed, given) for (key, given), computed in derived}
    fuel_model = None
    if "fuel_model" in layers:
        codes = layers["fuel_model"]
        unmapped = unmapped | ~(codes > UNKNOWN_FUEL)
        fuel_model = np.where(unmapped, BARREN, codes).astype(np.int16)
    elif unmapped.any():
        fuel_model = np.where(unmapped, BARREN, UNKNOWN_FUEL).astype(np.int16)
    rest: dict[str, Any] = {**terrain, **filled, "unmapped": unmapped if unmapped.any() else None}
    return Landscape(name, elevation, fuel_model=fuel_model, transform=grid.transform, crs=grid.crs, **rest)


def raw_layers(landscape: Landscape) -> Layers:
    """The layers from which `complete_landscape` makes this landscape again."""
    layers = {name: layer.astype(np.float32) for name in LAYERS if (layer := getattr(landscape, name)) is not None}
    if "fuel_model" in layers and "fuel_model" in landscape.absent_layers:
        layers["elevation"][layers.pop("fuel_model") == BARREN] = np.nan
    elif landscape.unmapped is not None:
        layers["fuel_model"][landscape.unmapped] = np.nan
    return layers


def _fill_smoothly(elevation: NDArray[np.float32], unmapped: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The nearest height at a hole's rim, fading to a blur within, where nearest heights would draw ridges."""
    nearest = fill_from_nearest(elevation)
    depth = np.clip(2 * ndimage.uniform_filter(unmapped.astype(np.float32), 15) - 1, 0, 1) * unmapped
    return nearest + depth * (ndimage.uniform_filter(nearest, 101) - nearest)
