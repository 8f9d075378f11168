"""Wind readings from a CSV file: a fire folder's `wind.csv`, or a weather station's export."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.tables import Table, plain, read_table
from neuralca_gym.data.wind import check_speed, to_vectors
from neuralca_gym.errors import InputError

METRES_A_SECOND = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704, "knots": 1852 / 3600}
_UNIT_SPELLINGS = {
    "km/h": r"km ?h r?|km ?hr?|kph|kmph|km per hour|kilomet\w+ (per )?hour",
    "mph": r"mph|mi h|mi hr|miles? (per )?hour|sped",
    "knots": r"knots?|kts?|kn|sknt",
    "m/s": r"m ?s|m ?s ?1|mps|m sec|met(er|re)s? (per )?sec\w*",
}
_SPEED = (
    r"(wind ?)?(speed|spd|velocity)(ms|mph|kmh|kph|kts?)?|ws(pd)?\d*m?|sknt|sped|wind (mph|km ?h|kph|kts?|knots|m ?s)"
)
_DIRECTION = r"(wind ?)?(direction|dir)|from ?deg|wind from|wd(ir)?\d*m?|drct|bearing"
_NOT_THE_MEAN = r"gusts?|peak|max(imum)?|min(imum)?|std|sd|flag|qc|quality"
_TIME = r"date ?time|time ?stamp|date|valid|time|day|year"
_POINTS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
_BEARINGS = {point: index * 22.5 for index, point in enumerate(_POINTS)}
_BEARINGS |= {"north": 0, "east": 90, "south": 180, "west": 270}
_BEARINGS |= dict.fromkeys(("calm", "vrb", "var", "variable"), np.nan)


@dataclass(frozen=True)
class WindTable:
    times: list[str]  # as written
    vectors: NDArray[np.float32]  # (readings, 2), m/s towards east and north; NaN where a reading is missing
    time_heading: str
    speed_heading: str


def read_wind_table(path: Path, unit: str | None = None) -> WindTable:
    """`unit` is that of the speeds, for a header that does not give it."""
    table = read_table(path, _is_header, "a date, a wind speed and a direction, such as date,speed_ms,from_deg")
    for name in _matching(table.header, r"^(station|stid|station id)$"):
        if len(stations := set(map(plain, table.texts(name)))) > 1:
            raise InputError(f"{path}: holds {len(stations)} stations. Keep the rows of the one nearest the fire.")
    speed_heading, direction_heading = _column(table, _SPEED, "speed"), _column(table, _DIRECTION, "direction")
    suffixes = (re.fullmatch(r"[\d.,]+\s*([a-z/]+)", text.lower()) for text in table.texts(speed_heading))
    suffix = next((match[1] for match in suffixes if match and unit_in(match[1])), "")  # as in "12 mph"
    speeds = table.numbers(speed_heading, {"calm": 0}, suffix)
    speeds *= _metres_a_second(path, speed_heading, unit_in(suffix) or unit_in(speed_heading), unit)
    if (height := re.search(r"(\d+) ?m\b(?! s)", speed_heading)) and height[1] != "10":
        raise InputError(f"{path}: the column {speed_heading!r} is wind at {height[1]} m. Give it at 10 m or 20 feet.")
    bearings = table.numbers(direction_heading, _BEARINGS)
    if _matching([direction_heading], "to|towards?"):
        raise InputError(f"{path}: {direction_heading!r} must be where the wind comes from. Turn it by 180 degrees.")
    time_heading, times = _times(table)
    return WindTable(times, checked_vectors(path, table.lines, speeds, bearings), time_heading, speed_heading)


def checked_vectors(
    path: Path, lines: list[int], speeds: NDArray[np.float64], bearings: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Vectors from speeds in m/s and bearings, refusing the first impossible reading by its line."""
    bearings = np.where(speeds == 0, 0, bearings)  # a calm has no direction
    for line, speed, bearing in zip(lines, speeds, bearings, strict=True):
        check_speed(f"{path}, line {line}", speed)
        if bearing < 0 or bearing > 360:
            raise InputError(
                f"{path}, line {line}: the direction {bearing:g} is not between 0 and 360 degrees. "
                "If it stands for a missing value, leave it empty."
            )
    return to_vectors(speeds, bearings)


def unit_in(text: str) -> str | None:
    """The key of METRES_A_SECOND that a heading or a unit's name spells."""
    words = re.sub(r"(?<=speed)(?=\w)", " ", plain(text))
    return next((unit for unit, spelling in _UNIT_SPELLINGS.items() if _matching([words], spelling)), None)


def _matching(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.search(rf"\b({pattern})\b", name)]


def _is_header(names: list[str]) -> bool:
    found = [_matching(names, pattern) for pattern in (_TIME, _SPEED, _DIRECTION)]
    return all(found) and len({name for group in found for name in group}) >= 3


def _column(table: Table, pattern: str, what: str) -> str:
    names = [name for name in _matching(table.header, pattern) if not _matching([name], _NOT_THE_MEAN)]
    names = [name for name in names if "cardinal" not in name] or names
    names = [name for name in names if re.search(r"(?<!\d)10 ?m\b", name)] or names
    if len(names) != 1:
        raise InputError(
            f"{table.path}: exactly one column must give the mean wind {what}, but the candidates are {names}. "
            "Keep one."
        )
    return names[0]


def _metres_a_second(path: Path, heading: str, written: str | None, given: str | None) -> float:
    chosen = unit_in(given) if given else None
    if given and not chosen:
        raise InputError(f"--wind-unit {given!r} is not one of {', '.join(METRES_A_SECOND)}.")
    if written and chosen and written != chosen:
        raise InputError(f"{path}: the column {heading!r} is in {written}, but --wind-unit says {chosen}. Drop one.")
    if not (unit := written or chosen):
        raise InputError(
            f"{path}: the unit of the column {heading!r} is ambiguous. Name it speed_ms, speed_kmh, speed_mph or "
            "speed_knots, or give `neuralca import` --wind-unit."
        )
    return METRES_A_SECOND[unit]


def _times(table: Table) -> tuple[str, list[str]]:
    """The heading and the values of the time, which may be spread over several columns."""
    dates = _matching(table.header, r"date ?time|time ?stamp|date|valid")
    clocks = [name for name in _matching(table.header, "^(time|hour|hr)") if name not in dates]
    if not dates and {"year", "month", "day"} <= set(table.header):
        heading, days = "date", ["-".join(row) for row in zip(*map(table.texts, ("year", "month", "day")), strict=True)]
    else:
        heading = (dates or _matching(table.header, "day") or _matching(table.header, _TIME))[0]
        days = table.texts(heading)
    if not clocks or clocks[0] == heading or ":" in days[0]:
        return heading, days
    times = zip(days, table.texts(clocks[0]), strict=True)
    return f"{heading} {clocks[0]}", [f"{day} {clock_text(clock)}" for day, clock in times]


def clock_text(clock: str) -> str:
    """An hour ("7"), a military time ("0730") or a clock time, as a clock time."""
    if not clock.isdigit():
        return clock
    return f"{clock:0>2}:00" if len(clock) <= 2 else f"{clock[:-2]:0>2}:{clock[-2:]}"
