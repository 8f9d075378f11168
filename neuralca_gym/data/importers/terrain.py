"""Slope and aspect, checked against the elevation because headers are often wrong about them."""

import re

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.aspect import MAX_TURN_DEG, TELLING_CELLS, TELLING_SLOPE_DEG, fit_aspect
from neuralca_gym.data.importers.bands import Band, words
from neuralca_gym.data.landscape import slope_and_aspect
from neuralca_gym.data.layers import Layers
from neuralca_gym.data.rasters import fill_from_nearest
from neuralca_gym.data.units import FOOT_M
from neuralca_gym.errors import InputError

_MAX_SLOPE_MISFIT = 1.45  # as a factor; percent is about 1.8 times degrees
_MIN_AGREEMENT = 0.5  # the length of the mean unit vector of aspect's errors
_MIN_TURN_DEG = 3  # a smaller one is within what the elevation can show


def settle_terrain(layers: Layers, bands: dict[str, Band], elevation_unit_known: bool, notes: list[str]) -> Layers:
    """Slope in degrees and aspect true to the grid's north, derived wherever they are missing."""
    mapped = ~np.isnan(layers["elevation"])
    slope, aspect = slope_and_aspect(fill_from_nearest(layers["elevation"]))
    telling = mapped & (slope > TELLING_SLOPE_DEG)
    for name in ("slope", "aspect"):
        if name not in layers:
            notes.append(f"Derived {name} from the elevation.")
    derived_slope = np.where(mapped, slope, 0)
    if "slope" in layers:
        given = _slope_degrees(layers["slope"], slope, telling, bands["slope"], elevation_unit_known, notes)
        slope = np.where(np.isnan(given), slope, given)
    if "aspect" in layers:
        given = _true_aspect(layers["aspect"], aspect, derived_slope, bands["aspect"], notes)
        flat = (slope < TELLING_SLOPE_DEG) & ~np.isnan(given).all()  # FARSITE marks flat ground as nodata
        aspect = np.where(np.isnan(given), np.where(flat, -1, aspect), given)
    return {"slope": np.where(mapped, slope, np.nan), "aspect": np.where(mapped, aspect, np.nan)}


def _slope_degrees(
    given: NDArray[np.float32],
    derived: NDArray[np.float32],
    telling: NDArray[np.bool_],
    band: Band,
    elevation_unit_known: bool,
    notes: list[str],
) -> NDArray[np.float32]:
    given = np.where(given >= 0, given, np.nan)
    readings = {"degrees": given, "percent": np.degrees(np.arctan(given / 100))}
    if (given > 90).any():
        del readings["degrees"]
    stated = "percent" if re.search(r"percent|pct|slp ?p\b", f"{band.unit} {words(band.name)}") else "degrees"
    telling = telling & ~np.isnan(given)
    if telling.sum() < TELLING_CELLS:
        return readings.get(stated, readings["percent"])
    rise = np.tan(np.radians(derived[telling]))
    ratios = {unit: np.median(np.tan(np.radians(slope[telling])) / rise) for unit, slope in readings.items()}
    unit = min(ratios, key=lambda unit: _misfit(ratios[unit]))
    if _misfit(ratios[unit]) < _MAX_SLOPE_MISFIT:
        if unit != stated:
            notes.append(f"Slope is in {unit}, as the elevation shows, whatever its header says.")
        elif unit == "percent":
            notes.append("Converted slope from percent to degrees.")
        return readings[unit]
    if not elevation_unit_known and any(_misfit(ratio / FOOT_M) < 1.2 for ratio in ratios.values()):
        raise InputError(
            f"{band}: the slope fits the elevation only if that is in feet, so its unit is ambiguous. "
            "Give --elevation-unit ft or m."
        )
    notes.append(f"{band} fits the elevation neither in degrees nor in percent, so slope is derived instead.")
    return np.full_like(given, np.nan)


def _misfit(ratio: float) -> float:
    return max(ratio, 1 / max(ratio, 1e-6))


def _true_aspect(
    given: NDArray[np.float32], derived: NDArray[np.float32], slope: NDArray[np.float32], band: Band, notes: list[str]
) -> NDArray[np.float32]:
    """Aspect may be measured from true north, from its grid's, or from that of a grid it once had. The ground tells."""
    if "grass" in band.unit:  # anticlockwise from east, with 0 for flat; categories are steps of 15 degrees from 1
        anticlockwise = (given - 1) * 15 if "categor" in band.unit else given
        given = np.where((given == 0) | (("categor" in band.unit) & (given == 25)), -1, (90 - anticlockwise) % 360)
    given = np.where(given > 360, np.nan, np.maximum(given, -1))
    turn, agreement = fit_aspect(given, slope, derived)
    if agreement < _MIN_AGREEMENT or abs(turn) > MAX_TURN_DEG:
        notes.append(f"{band} does not point downhill as a compass bearing, so aspect is derived instead.")
        return np.full_like(given, np.nan)
    if abs(turn) < _MIN_TURN_DEG:
        return given
    notes.append(f"Turned aspect by {turn:+d} degrees, so that it agrees with the elevation on this grid.")
    return np.where(given >= 0, (given + turn) % 360, given)
