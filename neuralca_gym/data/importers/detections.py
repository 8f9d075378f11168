"""Satellite fire detections, as the ground that they cover."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.importers.features import Features, shapely
from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.data.tables import plain
from neuralca_gym.errors import InputError

_VIIRS_PIXEL_M = 375.0
_LANDSAT_PIXEL_M = 30.0
_GEOSTATIONARY_PIXEL_M = 2000.0
# By the name of a sensor or of its satellite, the first match winning. Sizes are straight below the satellite.
_PIXEL_M = {
    r"viirs ?m": 750.0,
    r"viirs\w*|s?npp|suomi|noaa ?2[01]|jpss\w*|n|n2[01]|j0?[12]": _VIIRS_PIXEL_M,
    r"modis|terra|aqua|slstr|sentinel ?3\w?|t|a": 1000.0,
    r"avhrr|metop\w*|noaa ?1\d": 1100.0,
    r"oli|landsat\w*|l[89]": _LANDSAT_PIXEL_M,
    r"msi|sentinel ?2\w?": 20.0,
    r"abi|goes\w*|g1[6-9]|ahi|himawari\w*": _GEOSTATIONARY_PIXEL_M,
    r"seviri|meteosat\w*|msg\d?": 3000.0,
}
_SENSOR_FIELDS = ("sensor", "instrument", "satellite", "method")
_DETECTION_FIELDS = r"acq date|frp\b.*|bright\w*( t\w+)?|temp kelvin|sensor|instrument|satellite"
_LOW_CONFIDENCE_PERCENT = 30  # MODIS gives a percentage, where VIIRS gives l, n or h, or else 7, 8 or 9


def are_detections(features: Features, pixel_m: float | None) -> bool:
    """Other points are ignitions."""
    marked = any(re.fullmatch(_DETECTION_FIELDS, name) for name in features.fields)
    return (marked if pixel_m is None else pixel_m > 0) and not shapely.get_dimensions(features.shapes).any()


def detected_ground(features: Features, pixel_m: float | None, notes: list[str]) -> tuple[Features, float]:
    """The pixels of the reliable detections, and the widest gap between them to close. Points must be in metres."""
    kept = features.select(_reliable(features))
    notes.append(
        "Burned area is the pixels of the satellite detections, which only approximate a perimeter. "
        f"Left out {len(features.shapes) - len(kept.shapes):,} of low confidence or from other heat sources."
    )
    if not kept.shapes.size:
        return kept, 0.0
    sizes = np.full((len(kept.shapes), 2), pixel_m) if pixel_m else _pixel_sizes(kept, notes)
    coarse = (sizes.min(axis=1) >= _GEOSTATIONARY_PIXEL_M) & (sizes.min() < _GEOSTATIONARY_PIXEL_M)
    coarse &= _column(kept, "scan") == ""  # a MODIS pixel far to the side is as large
    if coarse.any():
        notes.append(f"Left out {coarse.sum():,} geostationary detections, whose pixels would hide the finer ones.")
    centres = shapely.get_coordinates(shapely.centroid(kept.shapes))
    pixels = shapely.box(*(centres - sizes / 2).T, *(centres + sizes / 2).T)
    gap_m = _VIIRS_PIXEL_M if sizes.max() > _VIIRS_PIXEL_M / 2 else float(sizes.max())
    return replace(kept, shapes=pixels).select(~coarse), gap_m


def close_gaps(burned: NDArray[np.bool_], gap_m: float) -> NDArray[np.bool_]:
    """Fill the slivers between neighbouring pixels without moving the outer edge."""
    width = round(gap_m / CELL_M) | 1
    padded = np.pad(burned, width)
    return ndimage.minimum_filter(ndimage.maximum_filter(padded, width), width)[width:-width, width:-width]


def _column(features: Features, name: str) -> NDArray[np.object_]:
    return features.fields.get(name, np.full(len(features.shapes), "", object))


def _reliable(features: Features) -> NDArray[np.bool_]:
    """Neither of low confidence, nor a volcano, a factory or a flare at sea."""
    confidence = _column(features, "confidence")
    percentages = not set(confidence) <= {"7", "8", "9"}
    low = [
        text.lower() in ("l", "low", "7") or (percentages and text.isdigit() and int(text) < _LOW_CONFIDENCE_PERCENT)
        for text in confidence
    ]
    return ~np.array(low, bool) & ~np.isin(_column(features, "type"), ["1", "2", "3"])


def _pixel_sizes(features: Features, notes: list[str]) -> NDArray[np.float64]:
    """(detections, 2) in metres, east to west and north to south: `scan` and `track` in km, or else the sensor's."""
    sensors = list(zip(*(_column(features, name) for name in _SENSOR_FIELDS), strict=True))
    of_sensor = {names: _sensor_pixel_m(names) for names in set(sensors)}
    nominal = np.array([of_sensor[names] for names in sensors])[:, None]
    if {"path", "row"} <= features.fields.keys():
        nominal[:] = _LANDSAT_PIXEL_M
    stated = np.array([[_metres(text) for text in _column(features, name)] for name in ("scan", "track")]).T
    # Landsat's scan and track are a pixel's place in its scene.
    sizes = np.where(np.isnan(stated) | (nominal == _LANDSAT_PIXEL_M), nominal, stated)
    for index in np.flatnonzero(np.isnan(sizes).any(axis=1)):
        if any(sensors[index]):
            raise InputError(
                f"{features.path}: the pixel size of the sensor {' '.join(filter(None, sensors[index]))!r} is not "
                "known. Give it with --pixel-m, or give --pixel-m 0 if the points are ignitions."
            )
    if np.isnan(sizes).any():
        notes.append(f"Took the pixels for VIIRS's, {_VIIRS_PIXEL_M:g} m wide. If they are not, give --pixel-m.")
    return np.nan_to_num(sizes, nan=_VIIRS_PIXEL_M)


def _sensor_pixel_m(names: tuple[str, ...]) -> float:
    known = (size for name in names for pattern, size in _PIXEL_M.items() if _names(pattern, plain(name)))
    return next(known, np.nan)


def _names(pattern: str, words: str) -> bool:
    """FIRMS's one-letter satellites count only on their own."""
    return any(len(match[0]) > 1 or match[0] == words for match in re.finditer(rf"\b({pattern})\b", words))


def _metres(kilometres: str) -> float:
    number = kilometres.replace(",", ".")
    return 1000 * float(number) if number.replace(".", "", 1).isdecimal() and 0 < float(number) < 5 else np.nan
