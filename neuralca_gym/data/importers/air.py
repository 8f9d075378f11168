"""Readings of heat, humidity and rain, brought to common units. Rain becomes what fell since the reading before."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.importers.readings import Series
from neuralca_gym.data.quantities import KINDS, has_words
from neuralca_gym.data.tables import plain
from neuralca_gym.data.units import Unit
from neuralca_gym.data.weather import COLUMNS
from neuralca_gym.errors import InputError

_SENTINELS = (-9999, -999, -999.9, -99.9, -99, 999, 999.9, 9999, 9999.9, 99.99)
_RANGES = {"temperature": (-90, 60), "humidity": (0, 105), "rain": COLUMNS["precip_mm"]}
_RANGES |= {"pressure": (-0.1, COLUMNS["vpd_max_kpa"][1]), "speed": COLUMNS["wind_mean_ms"]}
_EXTREMES = {"temperature": "tmax", "humidity": "rh_min", "vpd": "vpd_max"}
_HOUR_S, _DAY_S = 3600, 86_400
_ERA5_LAND_CELL_DEG = 0.1
_PACKING_ERROR_MM = 0.005
_ENDLESS_RAIN_MM_AN_HOUR = 5
_TELLING_READINGS = 12


def in_common_units(
    series: Series, unit: Unit, about: str = "", utc: NDArray[np.datetime64] | None = None, cell: float | None = None
) -> Series:
    """`about` is what else the file says of the readings. `utc` times and the `cell` size tell ERA5's kinds of rain."""
    kind, where = KINDS[series.quantity], f"{series.where}, {series.name!r}"
    if series.daily and series.quantity in _EXTREMES:
        extreme = _EXTREMES[series.quantity]
        raise InputError(
            f"{where} has one value a day, and does not say that it is the afternoon's. "
            f"Give readings through the day, or --column {extreme}=NAME if it is."
        )
    values = series.values.astype(float)
    missing = np.isin(values.round(2), _SENTINELS) & ~((kind == "humidity") & (values > 0) & (values < 100))
    values = unit.convert(np.where(missing, np.nan, values))
    if kind == "humidity" and (values > 0).any() and np.nanmax(values) <= 1:
        raise InputError(
            f"{where} never passes 1, so it looks like a fraction. Give --unit {series.quantity}=fraction."
        )
    if kind == "rain":
        order = np.argsort(series.times, kind="stable")
        series = replace(series, times=series.times[order], values=values[order])
        values = _rain(series, unit, plain(f"{series.name} {about}"), None if utc is None else utc[order], cell)
    least, most = _RANGES[kind]
    if (outside := np.flatnonzero((values < least) | (values > most))).size:
        raise InputError(
            f"{where} comes to {values[outside[0]]:g} on {series.times[outside[0]].astype('datetime64[D]')}, read in "
            f"{unit.name}, which is not from {least:g} to {most:g}. Give its unit with --unit {series.quantity}=UNIT."
        )
    return replace(series, values=values)


def _rain(
    series: Series, unit: Unit, words: str, utc: NDArray[np.datetime64] | None, cell: float | None
) -> NDArray[np.float64]:
    where = f"{series.where}, {series.name!r}"
    values = np.where(np.abs(series.values) < _PACKING_ERROR_MM, 0, series.values)
    gaps = np.diff(np.unique(series.times)).astype(float)
    step_s = _DAY_S if series.daily else float(np.median(gaps)) if gaps.size else _HOUR_S
    if unit.per_s:
        return values * step_s / unit.per_s
    if has_words(words, "each"):
        return values
    if has_words(plain(series.name), "^(tp|total precipitation)( m)?$") and unit.name == "m":
        return _era5_rain(where, values, series.daily, step_s, words, utc, cell)
    if period := re.search(r"\b(\d+|one) ?(?:h|hr|hour)s?\b|\bapcp(\d+)|\bp(01)[im]\b", words):
        hours = int("".join(period.groups("")).replace("one", "1"))
        if hours == 1 and not series.daily and (not gaps.size or gaps.min() <= _HOUR_S):
            return _once_an_hour(series.times, values)
        if hours * _HOUR_S != step_s:
            raise InputError(f"{where} is the rain of {hours} hour(s), but comes every {step_s / _HOUR_S:g}.")
        return values
    known = values[~np.isnan(values)]
    only_grows = bool((np.diff(known) >= 0).all())
    running = has_words(words, r"accum\w*|cumul\w*|since")
    if (running and only_grows and len(known) > 1) if series.daily else (running or has_words(words, "daily|today")):
        return _increments(values)
    downpour = known.sum() * _HOUR_S > _ENDLESS_RAIN_MM_AN_HOUR * step_s * len(known)
    if only_grows and len(known) >= _TELLING_READINGS and np.median(known) > 0 and (downpour or known[-1] > known[0]):
        raise InputError(
            f"{where} never falls, so it may be a running total. "
            f"Give --unit 'rain={unit.name} accumulated', or --unit 'rain={unit.name} each' if it is not."
        )
    return values


def _era5_rain(
    where: str,
    values: NDArray[np.float64],
    daily: bool,
    step_s: float,
    words: str,
    utc: NDArray[np.datetime64] | None,
    cell: float | None,
) -> NDArray[np.float64]:
    """ERA5 gives each hour's rain. ERA5-Land, under the same name, gives all since midnight UTC."""
    land = cell is not None and abs(cell - _ERA5_LAND_CELL_DEG) < 0.01
    if daily:
        if land or not has_words(words, "daily (sum|mean)"):
            raise InputError(f"{where} has one value a day, which may not be the day's total. Give hourly values.")
        return values * (24 if has_words(words, "daily mean") else 1)
    if utc is not None and (land or cell is None):
        day = (utc - np.timedelta64(1, "s")).astype("datetime64[D]")
        same_day, rises = day[1:] == day[:-1], np.diff(values)
        never_falls = not (rises[same_day] < -_PACKING_ERROR_MM).any()
        if never_falls and (land or (rises[same_day] > _PACKING_ERROR_MM).any()):
            first = values[0] if utc[0] - day[0] <= np.timedelta64(round(step_s), "s") else 0
            return np.append(first, np.where(same_day, rises.clip(0), values[1:]))
    if step_s != _HOUR_S:
        raise InputError(f"{where} is the rain of single hours, but most hours are missing. Download all 24.")
    return values


def _once_an_hour(times: NDArray[np.datetime64], values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Airports report the hour's rain so far at each change of the weather, so only its last report counts."""
    known = np.flatnonzero(~np.isnan(values))
    hours = (times[known] - np.timedelta64(1, "s")).astype("datetime64[h]")
    amounts = values.copy()
    amounts[known[:-1][hours[1:] == hours[:-1]]] = 0
    return amounts


def _increments(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """From a running total. One that falls by over half was emptied, and a smaller fall is the gauge's noise."""
    known = ~np.isnan(totals)
    rises = np.diff(totals[known], prepend=totals[known][:1])
    amounts = totals.copy()
    amounts[known] = np.where(rises < -totals[known], totals[known], rises.clip(0))
    return amounts
