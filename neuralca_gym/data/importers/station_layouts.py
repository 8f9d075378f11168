"""Station files whose makers document what the files themselves leave unsaid."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, timedelta, timezone
from pathlib import Path

from neuralca_gym.data.importers.clock import LOCAL, Zone, parse_zone, zone_in
from neuralca_gym.data.importers.station_rows import rows_where
from neuralca_gym.data.quantities import KINDS, quantity_of
from neuralca_gym.data.tables import Table, plain, read_text
from neuralca_gym.data.units import UnknownUnitError, height_in, unit_in
from neuralca_gym.data.wind_table import TWENTY_FEET_M
from neuralca_gym.errors import InputError

# Headings that mark a header, although they do not say "time" or "speed".
TIME_HEADINGS, READING_HEADINGS = {"hourly"}, {"wnd"}

_WXS_COLUMNS = ("year", "month", "day", "time", "temperature", "humidity", "rain", "speed", "direction", "cloud")
_ENGLISH = {"speed": "mph", "temperature": "F", "dewpoint": "F", "rain": "in"}
_METRIC = {"speed": "km/h", "temperature": "C", "dewpoint": "C", "rain": "mm"}
_LCD_COLUMNS = {
    "speed": "hourly wind speed",
    "direction": "hourly wind direction",
    "temperature": "hourly dry bulb temperature",
    "humidity": "hourly relative humidity",
    "rain": "hourly precipitation",
}
_ISD_SUSPECT = set("2367")  # quality codes


@dataclass(frozen=True)
class Layout:
    """A table, and what holds for it unless its headings or the user say otherwise."""

    table: Table
    units: Mapping[str, str] = field(default_factory=dict)  # by quantity
    zone: Zone | None = None
    height_m: float | None = None
    time_column: str | None = None
    stated_units: Mapping[str, str] = field(default_factory=dict)  # above the header, and binding like it


def layout_of(table: Table, zone: Zone | None) -> Layout:
    """`zone` is the user's, which spares reading the file's."""
    names = set(table.header)
    remarks = [" ".join(row) for row in table.preamble]
    if "wnd" in names:
        return _isd(table)
    if _LCD_COLUMNS["speed"] in names:
        return _lcd(table)
    if any("NASA/POWER" in remark for remark in remarks):
        table = _power(table, remarks)
    layout = Layout(
        table,
        stated_units=_units_above(remarks),
        zone=zone or _zone_above(table, remarks),
        height_m=_height_above(remarks),
    )
    if any(name.startswith("wind azimuth") for name in names):  # FEMS, of the US fire weather stations
        return replace(layout, height_m=layout.height_m or TWENTY_FEET_M)
    if {"hourly", "hour", "ws", "wd"} <= names:  # the weather streams of Canada's fire danger system
        return replace(layout, units=_METRIC, zone=LOCAL, height_m=10, time_column="hourly")
    return layout


def read_wxs(path: Path) -> Layout:
    """FARSITE's times are local. Its English units have mph at 20 feet, its metric ones km/h at 10 m."""
    text = read_text(path)
    rows = {number: line.split() for number, line in enumerate(text.splitlines(), 1) if re.match(r"\s*\d", line)}
    for number, row in rows.items():
        if len(row) != len(_WXS_COLUMNS):
            raise InputError(f"{path}, line {number}: expected the ten numbers {' '.join(_WXS_COLUMNS)}.")
        row[3] = row[3].zfill(4)
    if not (units := re.search(r"RAWS_UNITS\s*:\s*(english|metric)", text, re.IGNORECASE)):
        raise InputError(f"{path}: the wind's unit is ambiguous. Add the line RAWS_UNITS: English, or Metric.")
    if not rows:
        raise InputError(f"{path}: there are no rows of readings.")
    table = Table(path, list(_WXS_COLUMNS), list(rows.values()), list(rows), list(_WXS_COLUMNS), [])
    return (
        Layout(table, _ENGLISH, LOCAL, TWENTY_FEET_M)
        if units[1].lower() == "english"
        else Layout(table, _METRIC, LOCAL, 10)
    )


def _zone_above(table: Table, remarks: list[str]) -> Zone | None:
    for index, names in enumerate(list(map(plain, row)) for row in table.preamble):
        if "utc offset seconds" in names:  # Open-Meteo keeps to one offset all year round
            cells = ("".join(row[names.index("utc offset seconds") :][:1]) for row in table.preamble[index + 1 :])
            return zone_of_seconds(table, next((cell for cell in cells if re.search(r"\d", cell)), ""))
    for remark in remarks:
        if stated := re.fullmatch(r"(?i)\W*time ?zone\s*[:=]\s*(\S.*?)\s*", remark):
            return zone_in(stated[1]) or parse_zone(stated[1], f"{table.path}: give --wind-timezone, since")
    said = (
        re.search(r"(?i)(?:time ?zone|utc.offset|\b(?:dates|times?)\b.*?\b(?:in|are)\b)[\s:=]*(.+)", remark)
        for remark in remarks
    )
    return next((zone for match in said if match and (zone := zone_in(match[1]))), None)


def zone_of_seconds(table: Table, text: str) -> Zone:
    if not (offset := re.fullmatch(r"([-+]?(?:0|[1-5]?\d[ ,.]?\d00))([.,]0+)?", text.replace("\N{MINUS SIGN}", "-"))):
        raise InputError(f"{table.path}: utc_offset_seconds is {text!r}. Correct it, or give --wind-timezone.")
    return timezone(timedelta(seconds=int(re.sub("[ ,.]", "", offset[1]))))


def _height_above(remarks: list[str]) -> float | None:
    said = (remark for remark in remarks if re.search(r"(?i)anemometer|wind.*(height|measured|\bat \d)", remark))
    return next(filter(None, map(height_in, said)), None)


def _units_above(remarks: list[str]) -> dict[str, str]:
    """From lines such as "# Wind speed in 0.1 m/s" and "Wind direction: tens of degrees"."""
    units: dict[str, str] = {}
    for remark in remarks:
        said = re.fullmatch(r"(?i)\W*(.+?)(?: units?)?(?: (?:is |are )?in |\s*[:=]\s*)(.{1,30}?)[.\s]*", remark)
        if said and (quantity := quantity_of(said[1])):
            with suppress(UnknownUnitError):  # then it is a remark about something else
                units |= {quantity: said[2]} if unit_in(f"({said[2]})", KINDS[quantity]) else {}
    return units


def _with_columns(table: Table, columns: Mapping[str, list[str]]) -> Table:
    """The table's station and time, with these columns in place of its others."""
    kept = {name: table.texts(name) for name in ("station", "date") if name in table.header} | dict(columns)
    rows = [list(row) for row in zip(*kept.values(), strict=True)]
    return replace(table, header=list(map(plain, kept)), headings=list(kept), rows=rows)


def _isd(table: Table) -> Layout:
    """NOAA's Integrated Surface Database packs values and their quality codes into one cell, in tenths and UTC."""

    def part(name: str, index: int, quality: int, only_if: str = "") -> list[str]:
        cells = [text.split(",") for text in table.texts(name)] if name in table.header else [[]] * len(table.rows)
        good = (len(c) > quality and c[quality] not in _ISD_SUSPECT and c[0].startswith(only_if) for c in cells)
        return [
            c[index] if ok and not re.fullmatch(r"\+?9{3,}", c[index]) else ""
            for c, ok in zip(cells, good, strict=True)
        ]

    calm = [",C," in text for text in table.texts("wnd")]
    columns = {
        "direction (degrees)": part("wnd", 0, 1),
        "speed (0.1 m/s)": ["0" if still else text for still, text in zip(calm, part("wnd", 3, 4), strict=True)],
        "temperature (0.1 C)": part("tmp", 0, 1),
        "dewpoint (0.1 C)": part("dew", 0, 1),
        "rain 1 h (0.1 mm)": part("aa1", 1, 3, only_if="01"),
    }
    return Layout(_with_columns(table, columns), zone=UTC, height_m=10)


def _lcd(table: Table) -> Layout:
    """NOAA's Local Climatological Data are in local time. Version 2, with ids such as USW00023232, is metric."""
    columns = {
        "rain 1 h" if quantity == "rain" else quantity: [
            "" if text.endswith(("s", "*")) else text
            for text in table.texts(name)  # suspect values
        ]
        for quantity, name in _LCD_COLUMNS.items()
        if name in table.header
    }
    ids = table.texts("station") if "station" in table.header else [""]
    if re.fullmatch(r"[A-Z]{2}[A-Z\d]{9}", ids[0]):
        units = _METRIC | {"speed": "m/s"}
    else:  # whole miles an hour; with fractions, the file was converted to something
        units = {} if any(re.search(r"[.,]\d*[1-9]", text) for text in columns["speed"]) else _ENGLISH
    hourly = rows_where(_with_columns(table, columns), list(map(any, zip(*columns.values(), strict=True))))
    if not hourly.rows:
        raise InputError(f"{table.path} has only summaries of days or months. Download the hourly readings.")
    return Layout(hourly, units, LOCAL, 10)


def _power(table: Table, remarks: list[str]) -> Table:
    """NASA POWER gives each column's unit in a line above the header, and -999 for a missing value."""
    units = {match[1]: match[2] for text in remarks if (match := re.fullmatch(r"(\w+)\s.*(\([^()]*\))\s*", text))}
    headings = [f"{heading} {units.get(heading, '')}".strip() for heading in table.headings]
    rows = [["" if re.fullmatch(r"-999(\.0*)?", cell) else cell for cell in row] for row in table.rows]
    return replace(table, header=list(map(plain, headings)), headings=headings, rows=rows)
