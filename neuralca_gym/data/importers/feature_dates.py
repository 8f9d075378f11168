"""When each feature was observed: which field says so, and in what zone."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from statistics import median

from neuralca_gym.data.dates import (
    AmbiguousDateError,
    DateOrder,
    Moment,
    clock_text,
    day_of,
    moment_in_name,
    parse_moments,
)
from neuralca_gym.data.importers.clock import LOCAL, LocalClock, Zone, zone_in
from neuralca_gym.data.importers.features import Features, shapely
from neuralca_gym.data.tables import plain
from neuralca_gym.errors import InputError

Moments = list[Moment | None]  # on the fire's clock; None for an undated feature

# Field names without their spaces, best first. Shapefiles cut them to ten characters.
_BY_PREFERENCE = (
    r"(poly)?polyg(ond(ate(time)?)?)?|perimeterd(atetime)?|perdattime|acqdate(time)?|yearday",  # NIFC, FIRMS, HMS
    r"date|datetime|timestamp|time|t|day|when|(obs|observation|perim|perimeter|map|burn)(date|time|datetime)|observed",
    r"begin",  # of a KML time span
    r"(poly)?date(c|current|curren|crnt)",
)
_HINT = r"date|time|day|creat|when|epoch|ymd|yyyy|stamp|utc|_?da?t$"
_LOOKS_DATED = r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|1\d{12}$"
# These date the incident as a whole, or the record, and not the shape.
_CONTAINED = r"(attr|irwin)?conta(in\w*)?|contdate"
_ENDED = (
    r"(attr|irwin)?(fire)?(control\w*|(out|end|final|extinction|extinguished)(d|da|dat|date|datetime|time))|[ef]date"
)
_STARTED = r"(attr|irwin)?(fire)?(disc|ignit|alarm|start)\w*|igdate|[si]date"
_STARTED_IF_ENDED = r"firedate|repdate|initialdat\w*"
_NOT_OF_THE_SHAPE = rf"attr.*|irwin.*|.*(modif|edit|updat|expir).*|end|{_CONTAINED}|{_ENDED}|{_STARTED}"
_FEDS_FIELDS = {"farea", "fperim", "flinelen", "n newpixels", "n pixels", "mergeid", "meanfrp"}
_EARLIEST = date(1900, 1, 1)  # before it lie the placeholders that stand for no date
_AGREEING_DAYS = 2


@dataclass(frozen=True)
class Dating:
    """Reads the dates of features, with the user's word on the field, the order of day and month, and the zone."""

    field: str | None
    order: DateOrder | None
    zone: Zone | None
    clock: LocalClock
    notes: list[str]

    def moments(self, features: Features) -> Moments:
        """From the shape's own fields, else from its fire's, else from a date in a name."""
        if self.field:
            if plain(self.field) not in features.fields:
                raise InputError(f"{features.path} has no field {self.field!r}. It has: {', '.join(features.fields)}.")
            return self._read(features, plain(self.field))
        filled = [name for name, texts in features.fields.items() if texts.any()]
        ends = _named(filled, _CONTAINED) + _named(filled, _ENDED)
        started = _named(filled, f"{_STARTED}|{_STARTED_IF_ENDED}" if ends else _STARTED)
        hinted = [
            name
            for name in filled
            if not (name in started or _named([name], _NOT_OF_THE_SHAPE))
            and (re.search(_HINT, name) or re.match(_LOOKS_DATED, next(filter(None, features.fields[name]))))
        ]
        ranks = [*(_named(filled, pattern) for pattern in _BY_PREFERENCE), hinted]
        for rank, names in enumerate(ranks):
            if readings := self._readable(features, names):
                moments = self._filled_in(features, self._agreed(features, readings), ranks[rank + 1 :])
                return self._no_later_than_containment(features, moments, ends)
        labels = features.fields.get("name", [""] * len(features.shapes))
        fallback = moment_in_name(features.layer) or moment_in_name(features.path.stem)
        named = [moment_in_name(label) or fallback for label in labels]
        if any(named) and not ends:
            return [moment and self.clock.local(moment, features.path, self.zone or LOCAL) for moment in named]
        return self._of_the_whole_fire(features, self._readable(features, started), self._readable(features, ends))

    def _read(self, features: Features, name: str) -> Moments:
        texts, clock_name = _with_clock(features, name)
        moments = parse_moments(texts, f"{features.path}, field {name!r}", self.order)
        zone = self.zone or zone_in(f"{name} {clock_name}")
        if name == "t" and _FEDS_FIELDS & features.fields.keys():  # local solar time, even where it is marked as UTC
            moments = [each.replace(tzinfo=None) if isinstance(each, datetime) else each for each in moments]
            zone = zone or LOCAL
        moments = [each if each and day_of(each) > _EARLIEST else None for each in moments]
        unzoned = any(isinstance(each, datetime) and not each.tzinfo for each in moments)
        if unzoned and not zone and name not in ("acq date", "year day"):
            self.notes.append(f"Took the times in {name!r} for UTC. If they are not, give --perimeters-timezone.")
        return [each and self.clock.local(each, features.path, zone) for each in moments]

    def _readable(self, features: Features, names: list[str]) -> dict[str, Moments]:
        """Those of the fields that hold dates."""
        readings = {}
        for name in names:
            try:
                readings[name] = self._read(features, name)
            except InputError as error:
                dated = any(re.match(_LOOKS_DATED, text) for text in features.fields[name])
                if dated or isinstance(error, AmbiguousDateError):
                    raise
        return {name: moments for name, moments in readings.items() if any(moments)}

    def _agreed(self, features: Features, readings: dict[str, Moments]) -> Moments:
        if any(len({day_of(each) for each in row if each}) > 1 for row in zip(*readings.values(), strict=True)):
            raise InputError(
                f"{features.path}: the date is ambiguous, since the fields {', '.join(readings)} disagree. "
                "Choose one with --date-field."
            )
        timed_first = sorted(readings, key=lambda name: not any(isinstance(m, datetime) for m in readings[name]))
        self.notes.append(f"Dates come from the field {timed_first[0]!r}.")
        return _first_given([readings[name] for name in timed_first])

    def _filled_in(self, features: Features, moments: Moments, lower_ranks: list[list[str]]) -> Moments:
        """Blanks take the date of another field, if that one keeps close to the first where both are given."""
        for name in (name for names in lower_ranks for name in names):
            if all(moments):
                break
            for others in self._readable(features, [name]).values():
                gaps = [abs(day_of(a) - day_of(b)).days for a, b in zip(moments, others, strict=True) if a and b]
                merged = _first_given([moments, others])
                if merged != moments and median(gaps or [0]) <= _AGREEING_DAYS:
                    self.notes.append(f"Features with no date there take that of the field {name!r}.")
                    moments = merged
        return moments

    def _no_later_than_containment(self, features: Features, moments: Moments, ends: list[str]) -> Moments:
        """An agency's final perimeter often bears the date of its filing, years after the fire."""
        for ended in self._readable(features, _named(ends, _CONTAINED) if len(set(moments)) == 1 else []).values():
            filed, contained = moments[0], ended[0]
            if filed and contained and day_of(contained) < day_of(filed):
                self.notes.append(
                    f"The perimeter is dated {day_of(filed)}, after containment, so it is put on {day_of(contained)}."
                )
                return [contained] * len(moments)
        return moments

    def _of_the_whole_fire(self, features: Features, starts: dict[str, Moments], ends: dict[str, Moments]) -> Moments:
        """A point is where the fire started, and an area is what had burned when it ended."""
        points = not shapely.get_dimensions(features.shapes).any()
        if ends and not (points and starts):
            self.notes.append(f"The perimeter is a final one, so its date is the fire's end, {next(iter(ends))!r}.")
            return _first_given(list(ends.values()))
        if starts and (points or any(len(set(moments)) > 1 for moments in starts.values())):
            return self._agreed(features, starts)
        return [None] * len(features.shapes)


def _named(names: list[str], pattern: str) -> list[str]:
    return [name for name in names if re.fullmatch(pattern, name.replace(" ", ""))]


def _first_given(readings: list[Moments]) -> Moments:
    return [next(filter(None, row), None) for row in zip(*readings, strict=True)]


def _with_clock(features: Features, name: str) -> tuple[list[str], str]:
    """The field's values joined to those of its time field, and that field's name: acq_date has acq_time, as HHMM."""
    days = [text if re.search("[1-8]", text) else "" for text in features.fields[name]]  # not "unknown", 0 or -9999
    stem = re.sub("date|year ?day", "time", name)
    for clock_name, texts in features.fields.items():
        of_this_day = clock_name == stem or (clock_name.startswith(f"{stem} ") and zone_in(clock_name))
        if stem == name or not of_this_day:
            continue
        clocks = [re.sub(r"[.,]0+$", "", text) for text in texts]
        # An odd time among clock times is then refused. A field with none holds something else, such as a duration.
        if any(re.fullmatch(r"\d{1,4}|\d\d?:\d\d.*", clock) for clock in clocks):
            joined = [
                f"{re.sub(r'[T ]00:00:00.*', '', day)} {clock_text(clock.zfill(4))}"
                if day and re.search(r"\d", clock)
                else day
                for day, clock in zip(days, clocks, strict=True)
            ]
            return joined, clock_name
    return days, ""
