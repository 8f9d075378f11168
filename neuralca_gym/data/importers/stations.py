"""Wind at one place, from FARSITE weather streams and station CSV files."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.dates import DateOrder, Moment, parse_moments
from neuralca_gym.data.importers.placement import LocalClock
from neuralca_gym.data.tables import read_text
from neuralca_gym.data.wind_table import METRES_A_SECOND, checked_vectors, read_wind_table
from neuralca_gym.errors import InputError

Reading = tuple[date, NDArray[np.float32]]  # a local day, and (2,) or (2, rows, columns) in m/s at 10 m

TO_TEN_METRES = {"10m": 1.0, "20ft": 1.15}  # the usual ratio in fire behaviour work
_WXS_COLUMNS = "year month day time temperature humidity rain speed direction cloud"


@dataclass(frozen=True)
class StationChoices:
    """The user's answers to what a station's file leaves open. See `import_fire`."""

    unit: str | None
    height: str | None
    local_times: bool
    date_order: DateOrder | None


def read_station(path: Path, choices: StationChoices, clock: LocalClock, notes: list[str]) -> list[Reading]:
    if path.suffix.lower() == ".wxs":
        return _read_wxs(path, choices.height, notes)
    table = read_wind_table(path, choices.unit)
    height = choices.height or ("20ft" if re.search(r"\b20 ?(ft|feet|foot)", table.speed_heading) else "10m")
    factor = _factor(path, height, notes)
    local_times = choices.local_times or bool(re.search(r"\b(local|lst|lt|[ecmp][sd]t)\b", table.time_heading))

    def day_of(moment: Moment) -> date:
        if isinstance(moment, datetime) and moment.tzinfo is None:
            if local_times:
                return moment.date()
            notes.append(f"Took the times in {path.name} for UTC. If they are local, give --wind-local-time.")
        return clock.day_of(moment, path)

    readings = zip(parse_moments(table.times, path, choices.date_order), table.vectors, strict=True)
    return [(day_of(moment), vector * factor) for moment, vector in readings if moment]


def _read_wxs(path: Path, height: str | None, notes: list[str]) -> list[Reading]:
    """Its times are local. FARSITE's English units are mph at 20 feet, its metric ones km/h at 10 m."""
    text = read_text(path)
    if not (units := re.search(r"RAWS_UNITS:\s*(english|metric)", text, re.IGNORECASE)):
        raise InputError(f"{path}: the wind's unit is ambiguous. Add the line RAWS_UNITS: English, or Metric.")
    unit, usual_height = ("mph", "20ft") if units[1].lower() == "english" else ("km/h", "10m")
    lines, days, speeds, bearings = [], [], [], []
    for number, line in enumerate(text.splitlines(), 1):
        if re.match(r"\s*\d", line):
            try:
                year, month, day, _, _, _, _, speed, bearing, _ = line.split()
                days.append(date(int(year), int(month), int(day)))
                speeds.append(float(speed) * METRES_A_SECOND[unit])
                bearings.append(float(bearing))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: expected the ten numbers {_WXS_COLUMNS}.") from error
            lines.append(number)
    vectors = checked_vectors(path, lines, np.array(speeds), np.array(bearings))
    return list(zip(days, vectors * _factor(path, height or usual_height, notes), strict=True))


def _factor(path: Path, height: str, notes: list[str]) -> np.float32:
    if height not in TO_TEN_METRES:
        raise InputError(f"--wind-height {height!r} is not one of {', '.join(TO_TEN_METRES)}.")
    if height == "20ft":
        notes.append(f"Multiplied the 20-foot wind of {path.name} by {TO_TEN_METRES[height]} to give 10 m wind.")
    else:
        notes.append(f"Took {path.name} for 10 m wind. If it was measured at 20 feet, give --wind-height 20ft.")
    return np.float32(TO_TEN_METRES[height])
