"""The columns of a table of weather readings: which one holds what, its values, and the times."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.dates import clock_text
from neuralca_gym.data.quantities import KINDS, has_words, quantity_of, settle_unit, wind_height_in
from neuralca_gym.data.tables import Table, plain
from neuralca_gym.data.units import BRACKETS, Unit
from neuralca_gym.errors import InputError

TIME = r"date ?time|time ?stamp|date|valid|time|day|year|fecha"

_POINTS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
_WINDS = (
    *("north norte", "northeast nordeste noreste", "east este", "southeast sudeste sureste"),
    *("south sur", "southwest sudoeste suroeste", "west oeste", "northwest noroeste"),
)
_BEARINGS = {point: index * 22.5 for index, point in enumerate(_POINTS)}
_BEARINGS |= {word: index * 45.0 for index, words in enumerate(_WINDS) for word in words.split()}
_BEARINGS |= dict.fromkeys(("calm", "calma", "vrb", "var", "variable"), np.nan)
_WORDS = {"direction": _BEARINGS, "speed": {"calm": 0.0}, "rain": {"t": 0.0, "trace": 0.0}}
# Among several columns of one quantity, each pattern keeps those that it finds, if there are any.
_PREFERRED = (r"^speed ms$|^from deg$", r"^(?!.*\b(cardinal|compass)\b)", r"\b(air|dry bulb|2 ?m|total|precip\w*)\b")


def matching(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if has_words(name, pattern)]


def heading_of(table: Table, name: str) -> str:
    return table.headings[table.header.index(name)]


def column_named(table: Table, wanted: str) -> str | None:
    """The column that the user means, with or without its unit."""
    bare = [plain(re.sub(BRACKETS, " ", heading)) for heading in table.headings]
    return next(
        (table.header[names.index(plain(wanted))] for names in (table.header, bare) if plain(wanted) in names), None
    )


def find_column(table: Table, quantity: str, height_m: float = 10) -> str | None:
    """The one column of a quantity, or None. Of wind at several heights, the one at `height_m`."""
    names = [
        name for name, heading in zip(table.header, table.headings, strict=True) if quantity_of(heading) == quantity
    ]
    names = [name for name in names if any(table.texts(name))] or names
    names = [name for name in names if wind_height_in(heading_of(table, name)) == height_m] or names
    for pattern in _PREFERRED:
        names = [name for name in names if re.search(pattern, name)] or names
    if len(names) > 1 and not _differ_only_in_unit(table, names, quantity):
        raise InputError(
            f"{table.path}: several columns could be the {quantity}: {', '.join(heading_of(table, n) for n in names)}. "
            f"Keep one, or give `neuralca import` --column {quantity}=NAME."
        )
    return names[0] if names else None


def read_column(
    table: Table, name: str, quantity: str, given: str | None = None, usual: str | None = None
) -> tuple[NDArray[np.float64], Unit]:
    """The values as written, and their unit. `given` is the user's word on it, and `usual` the layout's."""
    texts = table.texts(name)
    suffixes = (re.fullmatch(r"[-+]?[\d.,]+(\s*[a-z°%][a-z/ ]*)", text.lower()) for text in texts)
    suffix = next((match[1] for match in suffixes if match), "")  # as in "12 mph"
    values = table.numbers(name, _WORDS.get(quantity), suffix)
    stated = heading_of(table, name)
    # Some tables have a column of units beside the values.
    for other in matching(table.header, "units?"):
        if quantity_of(re.sub(r"\bunits?\b.*", "", other) or "speed") == quantity:
            if len(units := set(filter(None, table.texts(other)))) > 1:
                raise InputError(f"{table.path}: the column {other!r} has several units. Convert to one of them.")
            suffix = suffix or "".join(units)
    if suffix.strip() not in ("", "°"):
        stated = f"({suffix.strip()})"
    unit = settle_unit(f"{table.path}, column {heading_of(table, name)!r}", quantity, stated, given, usual)
    if KINDS[quantity] == "direction" and any(text.lower() in _BEARINGS for text in texts):
        named = np.array([text.lower() in _BEARINGS for text in texts])
        values[named] /= unit.factor  # a compass point is not in the column's unit
    return values, unit


def read_times(table: Table, columns: Mapping[str, str]) -> tuple[str, list[str]]:
    """The heading and the values of the time, which may be spread over several columns. `columns` may name them."""
    header = [name for name in table.header if not has_words(name, "zone|offset") and not quantity_of(name)]
    year, month, day, of_year, minute = (
        next((name for name in header if re.fullmatch(pattern, name)), None)
        for pattern in ("year|yr|yyyy", "month|mon?|mm", "day|dy|dd", "doy|day of year", "minutes?|min|mi|mn")
    )
    dates = [columns["time"]] if "time" in columns else matching(header, r"date ?time|time ?stamp|date|valid|fecha")
    if not dates and year and month and day:
        first, days = year, ["-".join(row) for row in zip(*map(table.texts, (year, month, day)), strict=True)]
    elif not dates and year and of_year:
        first, days = year, [f"{y}{d:0>3}" for y, d in zip(table.texts(year), table.texts(of_year), strict=True)]
    elif names := dates or matching(header, "^day") or matching(header, "time") or matching(header, TIME):
        first, days = names[0], table.texts(names[0])
    else:
        raise InputError(f"{table.path}: found no column of dates. Give `neuralca import` --column time=NAME.")
    clocks = [name for name in matching(header, "^(time|hour|hr|hh|hora)") if name not in (first, *dates)]
    clock = columns.get("hour") or next(iter(clocks), None)
    if not clock or any(re.search(r"[T ](?!0?0:00(:00)?$)\d\d?:\d\d", text) for text in days):
        return heading_of(table, first), days
    hours = table.texts(clock)
    width = 4 if any(len(text) > 2 and text.isdigit() for text in hours) else 0  # 0, 30, 100 are military times
    hours = [clock_text(text.zfill(width) if text else "") for text in hours]
    if minute and not width:
        hours = [re.sub(":00$", f":{past:0>2}", hour) for hour, past in zip(hours, table.texts(minute), strict=True)]
    times = [f"{re.sub(r'[T ]0?0:00(:00)?$', '', day)} {hour}" for day, hour in zip(days, hours, strict=True)]
    return f"{heading_of(table, first)} {heading_of(table, clock)}", times


def _differ_only_in_unit(table: Table, names: list[str], quantity: str) -> bool:
    try:
        units = {settle_unit("", quantity, heading_of(table, name)) for name in names}
    except InputError:
        return False
    return len(units) == len(names) and len({wind_height_in(heading_of(table, name)) for name in names}) == 1
