"""Satellite fire detections from FIRMS, as the ground that they cover."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.importers.features import Features, shapely
from neuralca_gym.data.landscape import CELL_M

_VIIRS_PIXEL_KM = 0.375
_LOW_CONFIDENCE_PERCENT = 30  # MODIS gives a percentage, where VIIRS gives l, n or h


def are_detections(features: Features) -> bool:
    return (
        bool({"acq date", "frp", "bright ti4"} & set(features.fields))
        and not shapely.get_dimensions(features.shapes).any()
    )


def reliable(features: Features) -> NDArray[np.bool_]:
    """Neither of low confidence, nor a volcano, a factory or a flare at sea."""
    blank = [""] * len(features.shapes)
    confidence, kind = features.fields.get("confidence", blank), features.fields.get("type", blank)
    low = [
        text.lower() in ("l", "low") or (text.isdigit() and int(text) < _LOW_CONFIDENCE_PERCENT) for text in confidence
    ]
    return ~np.array(low, bool) & ~np.isin(kind, ["1", "2", "3"])


def footprints(features: Features) -> NDArray[Any]:
    """Each detection's pixel, `scan` km east to west by `track` km north to south. The points must be in metres."""
    x, y = shapely.get_coordinates(shapely.centroid(features.shapes)).T
    blank = [""] * len(x)
    half_x, half_y = (
        500 * np.array([_kilometres(t) for t in features.fields.get(n, blank)]) for n in ("scan", "track")
    )
    return shapely.box(x - half_x, y - half_y, x + half_x, y + half_y)


def close_gaps(burned: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Fill the slivers between neighbouring pixels, up to one VIIRS pixel wide, without moving the outer edge."""
    width = round(_VIIRS_PIXEL_KM * 1000 / CELL_M) | 1
    padded = np.pad(burned, width)
    return ndimage.minimum_filter(ndimage.maximum_filter(padded, width), width)[width:-width, width:-width]


def _kilometres(text: str) -> float:
    number = text.replace(",", ".")
    return float(number) if number.replace(".", "", 1).isdecimal() and 0 < float(number) < 5 else _VIIRS_PIXEL_KM
