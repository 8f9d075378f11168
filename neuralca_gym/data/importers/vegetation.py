"""Fuel codes and canopy values, brought to the fire folder's units."""

import re

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.fuels import BARREN, FUEL_NAMES, URBAN
from neuralca_gym.data.importers.bands import Band
from neuralca_gym.data.importers.terrain import FOOT_M

# Our choice of one FBFM40 model of the same fuel type for each of Anderson's 13, in their order.
_FOR_ANDERSON = ("GR2", "GS2", "GR7", "SH7", "SH2", "SH4", "SH3", "TL3", "TL6", "TU5", "SB1", "SB2", "SB3")
_COVER_OF_CATEGORY = np.array([0, 10, 35, 65, 90], np.float32)  # the middles of FARSITE's classes, in percent
_POUND_PER_CUBIC_FOOT = 16.0185  # kg/m3


def to_fbfm40(codes: NDArray[np.float32], notes: list[str]) -> NDArray[np.float32]:
    """Convert a layer of Anderson's models. Any other system is left for `check_layer` to refuse."""
    codes = np.where(codes > 0, codes, np.nan)
    anderson = np.isin(codes, range(1, 14))
    if not anderson.any() or not (anderson | np.isnan(codes) | ((codes >= URBAN) & (codes <= BARREN))).all():
        return codes
    code_of = {name: code for code, name in FUEL_NAMES.items()}
    codes[anderson] = np.array([code_of[name] for name in _FOR_ANDERSON])[codes[anderson].astype(int) - 1]
    notes.append("Converted fuel from Anderson's 13 models to similar FBFM40 models. The real FBFM40 layer is better.")
    return codes


def canopy_in_folder_units(name: str, values: NDArray[np.float32], band: Band, notes: list[str]) -> NDArray[np.float32]:
    """By the header's unit where there is one, or else by the size of the values."""
    values = np.where(values >= 0, values, np.nan)
    positive = values[values > 0]
    if not positive.size:
        return values
    scale = re.search(r"\b(10+)\b", band.unit)
    stored_scale = int(scale[1]) if scale else 1
    fractional = bool((positive % 1).any())
    if name == "canopy_cover":
        if "categor" in band.unit and positive.max() <= 4:
            return np.where(np.isnan(values), np.nan, _COVER_OF_CATEGORY[np.nan_to_num(values).astype(int)])
        factor = 100.0 if fractional and positive.max() <= 1 else 1.0
    elif name == "canopy_height":
        if re.search(r"\b(feet|foot|ft)\b", band.unit):
            factor = 10 * FOOT_M / stored_scale
        else:
            # LANDFIRE's heights in m x 10 are multiples of 5, and no canopy reaches 120 m.
            in_metres = not scale and positive.max() < 120 and (bool(band.unit) or bool((positive % 5).any()))
            factor = 10 if in_metres else 1
    elif re.search(r"\b(lb|pounds?)\b", band.unit):
        factor = 100 * _POUND_PER_CUBIC_FOOT / stored_scale
    else:
        factor = 100 if fractional and positive.max() <= 1 else 1
    if factor != 1:
        notes.append(f"Multiplied {name} by {factor:.4g} to bring it to the folder's unit.")
    return values * np.float32(factor)
