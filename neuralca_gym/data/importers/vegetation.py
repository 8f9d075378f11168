"""Canopy values, brought to the fire folder's units."""

import re

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.importers.bands import Band
from neuralca_gym.data.units import metres_in
from neuralca_gym.errors import InputError

_COVER_OF_CLASS = {1: 10, 2: 30, 3: 60, 4: 75, 99: 0}  # percent, as FARSITE reads its classes
_POUND_PER_CUBIC_FOOT = 16.0185  # kg/m3
_KNOWN_UNITS = {
    "canopy_cover": (r"percent|pct|fraction|categor|class|^1$", "percent, fraction or classes"),
    "canopy_bulk_density": (r"\b(kg|kilograms?|lbs?|pounds?)\b", "kg/m3 or lb/ft3"),
}


def canopy_in_folder_units(name: str, values: NDArray[np.float32], band: Band, notes: list[str]) -> NDArray[np.float32]:
    """By the header's unit where there is one, or else by the size of the values."""
    values = np.where(values >= 0, values, np.nan)
    positive = values[values > 0]
    if not positive.size:
        return values
    scale = re.search(r"(?:\b|x)(10+)\b", band.unit)
    stored_scale = int(scale[1]) if scale else 1
    fractions = bool((positive % 1).any()) and positive.max() <= 1
    _check_unit(name, band)
    if name == "canopy_cover":
        if re.search("categor|class", band.unit) and np.isin(positive, list(_COVER_OF_CLASS)).all():
            notes.append("Converted canopy_cover from FARSITE's classes to percent.")
            return np.select([values == code for code in _COVER_OF_CLASS], list(_COVER_OF_CLASS.values()), values)
        factor = 100.0 if fractions or ("fraction" in band.unit and positive.max() <= 1) else 1 / stored_scale
    elif name == "canopy_height":
        metres = metres_in(band.unit or re.sub(r"\d+ ?[a-z]+", "", band.name)) or 1  # "1km" is the size of its cells
        if metres != 1 or scale:
            factor = 10 * metres / stored_scale
        else:
            # LANDFIRE's heights in m x 10 are multiples of 5, and no canopy reaches 120 m.
            factor = 10 if positive.max() < 120 and (band.unit or (positive % 5).any()) else 1
    elif re.search(r"\b(lbs?|pounds?)\b", band.unit):
        factor = 100 * _POUND_PER_CUBIC_FOOT / stored_scale
    else:
        factor = 100 if fractions else 100 / stored_scale if scale else 1
    if factor != 1:
        notes.append(f"Multiplied {name} by {factor:.4g} to bring it to the folder's unit.")
    return values * np.float32(factor)


def _check_unit(name: str, band: Band) -> None:
    pattern, choices = _KNOWN_UNITS.get(name, ("", "m, ft or 'm x 10'"))
    if band.unit and not (re.search(pattern, band.unit) if pattern else metres_in(band.unit)):
        raise InputError(f"{band}: the unit {band.unit!r} is not understood. Give --unit {name}= with {choices}.")
