"""The local day of each feature: which field holds it, and what it says."""

import re
from datetime import date, datetime

from neuralca_gym.data.dates import AmbiguousDateError, DateOrder, Moment, moment_in_name, parse_moments
from neuralca_gym.data.importers.features import Features
from neuralca_gym.data.importers.placement import LocalClock
from neuralca_gym.data.tables import plain
from neuralca_gym.data.wind_table import clock_text
from neuralca_gym.errors import InputError

# Field names without their spaces, best first. Shapefiles cut them to ten characters.
_BY_PREFERENCE = (
    r"(poly)?polyg(ond(ate(time)?)?)?|perimeterd(atetime)?|perdattime|acqdate(time)?",  # NIFC, GeoMAC, FIRMS
    r"date|datetime|timestamp|time|t|day|when|(obs|observation|perim|perimeter|map|burn)(date|time|datetime)|observed",
    r"begin",  # of a KML time span
    r"(poly)?date(c|current|curren|crnt)",
)
_HINT = r"date|time|day|creat|when|epoch|ymd|yyyy|stamp|utc|_?da?t$"
_LOOKS_DATED = r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|1\d{12}$"
# These date the incident as a whole, or the record, and not the shape.
_CONTAINED = r"(attr)?conta(in\w*)?|contdate"
_NOT_OF_THE_SHAPE = rf"attr.*|irwin.*|.*(modif|edit|updat|expir).*|end|{_CONTAINED}"
_DISCOVERED = r"(attr)?(fire)?(discovery|ignition|alarm)\w*"
_EARLIEST = date(1900, 1, 1)  # before it lie the placeholders that stand for no date


def feature_days(
    features: Features, field: str | None, order: DateOrder | None, clock: LocalClock, notes: list[str]
) -> list[date | None]:
    """None for an undated feature. Without a dated field, a date in a name serves."""

    def read(name: str) -> list[date | None]:
        moments = parse_moments(_with_clock(features, name), f"{features.path}, field {name!r}", order)
        days = [moment and clock.day_of(moment, features.path) for moment in moments]
        return [day if day and day >= _EARLIEST else None for day in days]

    if field:
        if plain(field) not in features.fields:
            raise InputError(f"{features.path} has no field {field!r}. It has: {', '.join(features.fields)}.")
        return read(plain(field))
    filled = [name for name, texts in features.fields.items() if texts.any()]
    hinted = [
        name
        for name in filled
        if not _named([name], _NOT_OF_THE_SHAPE)
        and (re.search(_HINT, name) or re.match(_LOOKS_DATED, next(filter(None, features.fields[name]))))
    ]
    for names in (*(_named(filled, pattern) for pattern in _BY_PREFERENCE), hinted, _named(filled, _DISCOVERED)):
        readings: dict[str, list[date | None]] = {}
        for name in names:
            try:
                days = read(name)
            except InputError as error:
                if isinstance(error, AmbiguousDateError) or _any_dated(features, name):
                    raise
            else:
                readings |= {name: days} if any(days) else {}
        if len({tuple(days) for days in readings.values()}) > 1:
            raise InputError(
                f"{features.path}: the date is ambiguous, since the fields {', '.join(readings)} disagree. "
                "Choose one with --date-field."
            )
        for name, days in readings.items():
            notes.append(f"Dates come from the field {name!r}.")
            return _no_later_than_containment(features, days, clock, notes)
    fallback = moment_in_name(features.layer) or moment_in_name(features.path.stem)
    labels = features.fields.get("name", [""] * len(features.shapes))
    return [_written_day(moment_in_name(label) or fallback) for label in labels]


def _named(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, name.replace(" ", ""))]


def _any_dated(features: Features, name: str) -> bool:
    return any(re.match(_LOOKS_DATED, text) for text in features.fields[name])


def _written_day(moment: Moment | None) -> date | None:
    return moment.date() if isinstance(moment, datetime) else moment


def _with_clock(features: Features, name: str) -> list[str]:
    """The field's values, joined to those of its time field if it has one: acq_date has acq_time, as HHMM."""
    days = [text if re.search("[1-8]", text) else "" for text in features.fields[name]]  # not "unknown", 0 or -9999
    clocks = features.fields.get(name.replace("date", "time")) if "date" in name else None
    if clocks is None or not all(re.fullmatch(r"\d{0,4}|\d\d?:\d\d(:\d\d)?( ?[AP]M)?", text) for text in clocks):
        return days
    return [
        f"{re.sub(r'[T ]00:00:00.*', '', day)} {clock_text(clock.zfill(4))} UTC" if day and clock else day
        for day, clock in zip(days, clocks, strict=True)
    ]


def _no_later_than_containment(
    features: Features, days: list[date | None], clock: LocalClock, notes: list[str]
) -> list[date | None]:
    """An agency's final perimeter often bears the date of its filing, years after the fire."""
    for name in _named(list(features.fields), _CONTAINED):
        if len(days) == 1 and days[0] and _any_dated(features, name):
            (moment,) = parse_moments(list(features.fields[name]), f"{features.path}, field {name!r}")
            if moment and _EARLIEST < (contained := clock.day_of(moment, features.path)) < days[0]:
                notes.append(f"The perimeter is dated {days[0]}, after containment, so it is put on {contained}.")
                return [contained]
    return days
