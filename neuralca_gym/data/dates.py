"""Dates and times as people and programs write them. What could be read in two ways is refused."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from dateutil import parser

from neuralca_gym.errors import InputError

Moment = date | datetime  # a calendar day, or a time with or without a zone
DateOrder = Literal["dmy", "mdy"]

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_DATE_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_]?(0[1-9]|1[0-2])[-_]?(0[1-9]|[12]\d|3[01])"
    r"(?:[T_ ]?([01]\d|2[0-3])(?:[:_]?([0-5]\d)(?:[:_]?[0-5]\d)?)?((?i:z|[_ ]?utc)(?![A-Za-z]))?)?(?!\d)"
)
ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONE_HOURS |= {"AKST": -9, "AKDT": -8, "HST": -10, "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
ZONE_HOURS |= {"AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class AmbiguousDateError(InputError):
    """Day and month could be either way round."""


def parse_moments(texts: Sequence[str], where: object, order: DateOrder | None = None) -> list[Moment | None]:
    """Read a column of dates; None for an empty one. If every time is midnight UTC, they are calendar days."""
    distinct = [text for text in dict.fromkeys(texts) if text.strip()]
    order = order or _order_of(distinct, where)
    parsed: dict[str, Moment] = {}
    for text in distinct:
        try:
            parsed[text] = _parse(" ".join(text.split()), order)
        except (ValueError, OverflowError) as error:
            raise InputError(f"{where}: {text[:40]!r} is not a date. Write dates as 2020-08-19.") from error
    times = {text: moment for text, moment in parsed.items() if isinstance(moment, datetime)}
    if all(not time.utcoffset() and time.time() == datetime.min.time() for time in times.values()):
        parsed |= {text: time.date() for text, time in times.items()}
    return [parsed.get(text) for text in texts]


def parse_days(texts: Sequence[str], where: object) -> list[date]:
    """Read dates that must all be there and all differ."""
    days: list[date] = []
    for moment in parse_moments(texts, where):
        if moment is None:
            raise InputError(f"{where}: a date is missing. Give each one, as in 2020-08-19.")
        if (day := day_of(moment)) in days:
            raise InputError(f"{where}: {day} comes twice. Keep one a day, or let `neuralca import` combine them.")
        days.append(day)
    return days


def moment_in_name(name: str) -> Moment | None:
    """The year-first date, with its time if any, in a name such as "wind_20200917.tif" or "20200917T06_u"."""
    if not (match := _DATE_IN_NAME.search(name)):
        return None
    try:
        day = date(int(match[1]), int(match[2]), int(match[3]))
    except ValueError:
        return None
    if not match[4]:
        return day
    return datetime(day.year, day.month, day.day, int(match[4]), int(match[5] or 0), tzinfo=UTC if match[6] else None)


def without_moment(name: str) -> str:
    return _DATE_IN_NAME.sub("", name).strip("_- ")


def day_of(moment: Moment) -> date:
    """The day as written, whatever the zone."""
    return moment.date() if isinstance(moment, datetime) else moment


def clock_text(clock: str) -> str:
    """An hour ("7"), a military time ("0730") or a clock time, as a clock time."""
    clock = re.sub(r"[.,]0+$", "", clock)
    if not clock.isdigit():
        return clock
    return f"{clock:0>2}:00" if len(clock) <= 2 else f"{clock[:-2]:0>2}:{clock[-2:]}"


def _order_of(texts: Sequence[str], where: object) -> DateOrder:
    matches = [match for text in texts if (match := _DAY_AND_MONTH.search(text))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    unclear = [match[0] for match in matches if int(match[1]) != int(match[3])]
    if unclear and day_first == month_first:
        raise AmbiguousDateError(
            f"{where}: the date {unclear[0]!r} is ambiguous: the day or the month could come first. "
            "Write dates as 2020-08-19, or give `neuralca import` --date-order dmy or mdy."
        )
    return "dmy" if day_first else "mdy"


def _parse(text: str, order: DateOrder) -> Moment:
    if re.fullmatch(r"\d+([.,]\d+)?(e\+?\d+)?", text, re.IGNORECASE):
        return _parse_number(float(text.replace(",", ".")))
    if numbered := re.fullmatch(r"(\d{5}|\d{7,8})( \d\d?:.*)", text):
        return _parse(f"{_parse_number(int(numbered[1])):%Y-%m-%d}{numbered[2]}", order)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3])(:\d\d)+(\.\d+)?(Z|[+-][\d:]+)?", text):
        return datetime.fromisoformat(text)  # the usual case, many times as fast as what follows
    if "24:00" in text and (earlier := re.sub(r"(?<![\d:])24:00", "23:00", text)) != text:
        return _parse(earlier, order) + timedelta(hours=1)
    text = re.sub(r"(?<=UTC|GMT)(?=[+-])", " ", text).replace("UTC -", "-").replace("UTC +", "+")
    written_first = _DAY_AND_MONTH.search(text)
    day_first = bool(written_first) and order == "dmy"
    # Parsing over two different defaults shows which parts the text leaves out.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
    )
    if one.date() != other.date() or (written_first and one.day != int(written_first[1 if day_first else 3])):
        raise ValueError(text)
    return one if one.hour == other.hour else one.date()


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in ZONE_HOURS:
        raise ValueError(name)
    return ZONE_HOURS[name] * 3600


def _parse_number(number: float) -> Moment:
    """Numbers tell their kind by their size, for dates from about 1980 to 2100."""
    digits = f"{number:.0f}"
    if 29_000 < number < 73_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (8, 12, 14) and digits[:2] in ("19", "20"):
        return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
    if len(digits) == 7 and digits[:2] in ("19", "20"):  # a year and the day of that year
        return datetime.strptime(digits, "%Y%j")
    if len(digits) == 10 and digits[:3] in ("200", "201", "202"):  # as seconds, these would fall in 2033 or 2034
        return datetime.strptime(digits, "%Y%m%d%H")
    for per_second in (1, 1000):
        if 3e8 < number / per_second < 4.1e9:
            return _UNIX_EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(number)
