"""Weather at one place, from FARSITE weather streams and station CSV files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.dates import Moment, parse_moments
from neuralca_gym.data.importers.air import in_common_units
from neuralca_gym.data.importers.clock import Zone, parse_zone, zone_in
from neuralca_gym.data.importers.placement import north_tilt
from neuralca_gym.data.importers.readings import Series, WeatherReader, turned
from neuralca_gym.data.importers.station_layouts import (
    READING_HEADINGS,
    TIME_HEADINGS,
    Layout,
    layout_of,
    read_wxs,
    zone_of_seconds,
)
from neuralca_gym.data.importers.station_rows import one_series, rows_where
from neuralca_gym.data.quantities import KINDS, WIND, has_words, quantity_of, settle_unit, wind_height_in
from neuralca_gym.data.tables import Table, plain, read_tables
from neuralca_gym.data.units import Unit
from neuralca_gym.data.weather_columns import (
    TIME,
    column_named,
    find_column,
    heading_of,
    matching,
    read_column,
    read_times,
)
from neuralca_gym.data.wind_table import checked_vectors
from neuralca_gym.errors import InputError

_EXPECTED = (
    "a time and a reading, such as date,speed_ms,from_deg "
    "(or name the columns, as in --column time=NAME --column speed=NAME --column direction=NAME)"
)
_ERA5_UNITS = {"u10": "m/s", "v10": "m/s", "u100": "m/s", "v100": "m/s", "t2m": "K", "d2m": "K", "tp": "m"}
_TELLING_READINGS = 12


def read_station(path: Path, reader: WeatherReader) -> list[Series]:
    if path.suffix.lower() == ".wxs":
        return list(_read(read_wxs(path), reader))
    named = {quantity: plain(name) for quantity, name in reader.choices.columns.items()}

    def is_header(names: list[str]) -> bool:
        def called(name: str, quantities: set[str]) -> bool:
            return any(f"{name} ".startswith(f"{named[key]} ") for key in quantities & named.keys())

        readings = {n for n in names if quantity_of(n) or n in READING_HEADINGS or called(n, set(KINDS))}
        times = {n for n in names if has_words(n, TIME) or n in TIME_HEADINGS or called(n, {"time"})}
        return bool(readings and times) and len(readings | times) > 1

    return [
        series
        for table in read_tables(path, is_header, _EXPECTED)
        for series in _read(layout_of(table, reader.zone_of_stations), reader)
    ]


def _read(layout: Layout, reader: WeatherReader) -> Iterator[Series]:
    chosen = reader.choices.columns.items()
    named = {key: name for key, wanted in chosen if (name := column_named(layout.table, wanted))}
    reader.named.update(named)
    time_columns = ({"time": layout.time_column} if layout.time_column else {}) | named
    table, height_m = one_series(layout.table, time_columns, reader)
    heading, texts = read_times(table, time_columns)
    parsed = parse_moments(texts, table.path, reader.choices.date_order)
    if not (moments := [moment for moment in parsed if moment]):
        raise InputError(f"{table.path}: no row has a date.")
    layout = replace(layout, table=rows_where(table, list(map(bool, parsed))), height_m=height_m or layout.height_m)
    zone = reader.zone_of_stations or _stated_zone(table, heading) or layout.zone
    times, daily = reader.local_times(moments, table.path, zone)
    guessed = not (zone or daily) and any(isinstance(each, datetime) and not each.tzinfo for each in moments)
    if guessed:
        reader.notes.append(f"Took the times in {table.path.name} for UTC. If they are not, give --wind-timezone.")
    blank = Series("", "", str(table.path), times, daily, np.empty(0))
    yield from _wind(layout, named, blank, reader)
    for quantity in (quantity for quantity in KINDS if quantity not in WIND):
        series = None
        with reader.optional(quantity):
            if (name := _column(layout.table, quantity, named, reader)) and any(layout.table.texts(name)):
                values, unit = _values(layout, name, quantity, reader)
                written = np.array([_as_written(each) for each in moments], "datetime64[s]")
                raw = replace(blank, quantity=quantity, name=heading_of(table, name), values=values)
                series = in_common_units(raw, unit, reader.choices.units.get(quantity, ""), written)
        if series and guessed and quantity == "temperature":
            _refuse_warm_nights(series, written)
        yield from [series] if series else []


def _column(table: Table, quantity: str, named: dict[str, str], reader: WeatherReader) -> str | None:
    if quantity in named:
        return named[quantity]
    name = find_column(table, quantity, reader.choices.height_m or 10)
    return None if name in named.values() else name


def _values(layout: Layout, name: str, quantity: str, reader: WeatherReader) -> tuple[NDArray[np.float64], Unit]:
    choices, table = reader.choices, layout.table
    given, usual = choices.units.get(quantity), layout.units.get(quantity) or _ERA5_UNITS.get(name)
    option = choices.wind_unit if KINDS[quantity] == "speed" else None
    above = layout.stated_units.get(quantity)
    values, unit = read_column(table, name, quantity, given, above or option or usual)
    for source, other in (("--wind-unit", option), ("a line above the header", above)):
        if other and not given and unit != settle_unit(source, quantity, "", other):
            raise InputError(
                f"{table.path}: the column {name!r} is in {unit.name}, but {source} says {other}. "
                f"Correct one, or overrule both with --unit {quantity}=UNIT."
            )
    return values, unit


def _wind(layout: Layout, named: dict[str, str], blank: Series, reader: WeatherReader) -> Iterator[Series]:
    """The vectors, and the speeds, which need no direction."""
    table = layout.table
    for pair in [("u", "v")] if "u" in named else [("speed", "direction"), ("u", "v")]:
        first, second = (_column(table, quantity, named, reader) for quantity in pair)
        if first and second:
            break
    else:
        reader.passed_over.append(f"{table.path.name} has the columns {', '.join(filter(None, table.headings[:30]))}")
        yield from _speeds_alone(layout, named, blank, reader)
        return
    (one, unit), (other, other_unit) = _values(layout, first, pair[0], reader), _values(layout, second, pair[1], reader)
    factor = _to_ten_metres(layout, first, named, reader)
    if pair[0] == "u":
        vectors = np.column_stack([unit.convert(one), other_unit.convert(other)]) * factor
        speeds_ms = np.hypot(*vectors.T)
    else:
        if "direction" not in {*reader.choices.units, *layout.stated_units}:
            _refuse_tens_of_degrees(table, second, other)
        vectors = checked_vectors(table, unit.convert(one), other * other_unit.factor, other_unit.offset) * factor
        speeds_ms = unit.convert(one) * factor
    if reader.choices.north == "grid":
        vectors = turned(vectors, -north_tilt(reader.fire_grid.crs, reader.fire_grid))
    yield replace(blank, quantity="wind", values=vectors)
    if not (blank.daily and pair[0] == "u"):  # the length of a mean vector is not the mean speed
        yield replace(blank, quantity="speed", values=speeds_ms)


def _speeds_alone(layout: Layout, named: dict[str, str], blank: Series, reader: WeatherReader) -> Iterator[Series]:
    with reader.optional("mean_speed"):
        if (name := _column(layout.table, "speed", named, reader)) and any(layout.table.texts(name)):
            values, unit = _values(layout, name, "speed", reader)
            at_ten_metres = unit._replace(factor=unit.factor * _to_ten_metres(layout, name, named, reader))
            yield in_common_units(replace(blank, quantity="speed", name=name, values=values), at_ten_metres)


def _to_ten_metres(layout: Layout, name: str, named: dict[str, str], reader: WeatherReader) -> float:
    table = layout.table
    height = wind_height_in(heading_of(table, name)) or layout.height_m
    if not (reader.choices.height_m or name in named.values() or reader.accepts_height(height)):
        raise InputError(
            f"{table.path}: the column {name!r} is wind at {height:g} m. Give it at 10 m or 20 feet, "
            f"or give --wind-height {height:g}m to convert it."
        )
    return reader.to_ten_metres(table.path.name, height)


def _stated_zone(table: Table, heading: str) -> Zone | None:
    for name in matching(table.header, r"^(tz|time ?zone|utc offset( seconds| hours)?)$"):
        zones = set(filter(None, table.texts(name)))
        if len(zones) > 1 and not zone_in(heading):
            raise InputError(f"{table.path}: the column {name!r} has several zones. Give one with --wind-timezone.")
        if len(zones) == 1 and not zone_in(heading):
            if name.endswith("seconds"):
                return zone_of_seconds(table, zones.pop())
            return parse_zone(re.sub(r"^(?=\d)", "+", zones.pop()), f"{table.path}: give --wind-timezone, since")
    if not zone_in(heading) and (unknown := re.search(r"[(\[]([A-Z]{2,3}[TZ])[)\]]", heading)):
        raise InputError(f"{table.path}: the time zone {unknown[1]} is not known. Give it with --wind-timezone.")
    return zone_in(heading)


def _as_written(moment: Moment) -> Moment:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else moment


def _refuse_tens_of_degrees(table: Table, name: str, bearings: NDArray[np.float64]) -> None:
    known = bearings[~np.isnan(bearings)]
    stated = has_words(name, r"deg\w*|rad\w*|tens") or "°" in heading_of(table, name)
    if not stated and len(known) >= _TELLING_READINGS and len(set(known)) > 2 and known.max() <= 36:
        raise InputError(
            f"{table.path}: the column {name!r} never passes 36, so its unit is ambiguous. "
            "Give --unit direction=degrees, or --unit 'direction=tens of degrees'."
        )


def _refuse_warm_nights(temperature: Series, written: NDArray[np.datetime64]) -> None:
    """Times with no zone are not UTC if that puts the day's heat far from the afternoon, where they have it."""
    known = ~np.isnan(temperature.values)
    if len(set(written[known].astype("datetime64[h]").astype(int) % 24)) < 8:
        return
    warmth = temperature.values[known] - temperature.values[known].mean()
    cycles = [
        np.mean(warmth * np.exp(2j * np.pi * t[known].astype(int) / 86_400)) for t in (written, temperature.times)
    ]
    as_written, as_utc = (abs(np.angle(cycle * np.exp(-2j * np.pi * 15 / 24))) * 12 / np.pi for cycle in cycles)
    if abs(cycles[0]) > 1 and as_written < 2.5 and as_utc > 4:  # hours from mid-afternoon
        raise InputError(
            f"{temperature.where}: its times have no zone, and its temperatures peak as if they were local. "
            "Give --wind-timezone local, or UTC."
        )
