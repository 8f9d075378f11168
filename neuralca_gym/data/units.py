"""Units as headers spell them. One that is stated is understood or refused, and never passed over."""

import re
from typing import Any, NamedTuple

from numpy.typing import NDArray

from neuralca_gym.data.tables import plain

FOOT_M = 0.3048
BRACKETS = r"\(([^)]*)\)|\[([^\]]*)\]"


class Unit(NamedTuple):
    """Gives m/s, degrees that the wind comes from, degrees Celsius, percent, mm or kPa."""

    name: str
    factor: float
    offset: float = 0.0
    per_s: float = 0.0  # of a rate of rain: the seconds that an amount falls in

    def convert(self, values: NDArray[Any]) -> NDArray[Any]:
        return values * self.factor + self.offset


class UnknownUnitError(ValueError):
    """Its text is the words that were not understood."""


_HOUR = r"(per )?(h|hr|hour)( ?1)?"
_SECOND = r"(per )?(s|sec|second)( ?1)?"
_MILLIMETRES = r"(mm|millimet\w+|kg m ?2)"
_INCHES = r"(in(?! (the|last|past|an?|\d+h?)\b)|inch|inches)"
# By the kind of quantity, the first match winning.
_SPELLINGS = {
    "speed": {
        Unit("km/h", 1 / 3.6): rf"(km|kilomet\w+) ?{_HOUR}|km ?h r|kph|kmph",
        Unit("knots", 1852 / 3600): rf"knots?|kts?|kn|sknt|nautical miles? {_HOUR}",
        Unit("mph", 0.44704): rf"mp ?h|(mi|miles?) {_HOUR}|sped",
        Unit("ft/s", FOOT_M): rf"(ft|feet) {_SECOND}|fps",
        Unit("cm/s", 0.01): rf"cm {_SECOND}",
        Unit("m/s", 1.0): rf"(m|met(er|re)s?) ?{_SECOND}|mps",
    },
    "direction": {
        Unit("radians", 57.29577951308232): r"rad|radians?",
        Unit("degrees", 1.0): r"(deg|degs|degrees?)( ?[tn])?",
    },
    "temperature": {
        Unit("F", 5 / 9, -160 / 9): r"(deg(rees?)? ?)?(f|fahrenheit)|tmpf|dwpf",
        Unit("K", 1.0, -273.15): r"(deg(rees?)? ?)?(k|kelvin)",
        Unit("C", 1.0): r"(deg(rees?)? ?)?(c|celsius)|tmpc|dwpc",
    },
    "humidity": {Unit("percent", 1.0): r"pct|percent", Unit("fraction", 100.0): r"fraction|0 1|^1$"},
    "rain": {
        Unit("mm/s", 1.0, per_s=1): rf"{_MILLIMETRES} {_SECOND}",
        Unit("mm/h", 1.0, per_s=3600): rf"{_MILLIMETRES} {_HOUR}",
        Unit("mm/day", 1.0, per_s=86_400): rf"{_MILLIMETRES} (per )?(d|day)( ?1)?",
        Unit("in/h", 25.4, per_s=3600): rf"{_INCHES} {_HOUR}",
        Unit("mm", 1.0): rf"{_MILLIMETRES}|p01m",
        Unit("cm", 10.0): r"cm",
        Unit("in", 25.4): rf"{_INCHES}|p01i",
        Unit("m", 1000.0): r"m|met(er|re)s?",
    },
    "pressure": {Unit("kPa", 1.0): r"kpa", Unit("hPa", 0.1): r"hpa|mb|mbar", Unit("Pa", 0.001): r"pa"},
}
_SCALES = {r"tenths?": 0.1, r"hundredths?": 0.01, r"tens|10 ?s(?= (of )?deg)": 10.0}
_TOWARDS = r"towards?|(?<!relative )(?<!respect )to(?=$| (dir|deg|rad|which))"
_HEIGHT = r"(?<![\d.])(\d{1,3}(?:\.\d+)?)[ _-]?(m|met(?:er|re)s?|ft|feet|foot|'(?!s))(?![a-z]| ?/| s\b| per)"
_LENGTHS = {r"feet|foot|ft|ftus": FOOT_M, r"cm|centimet\w+": 0.01, r"dm|decimet\w+": 0.1, r"km|kilomet\w+": 1000.0}
# Words and numbers that change nothing about a value, and those that would.
_HARMLESS = (
    r"\d+ ?(mins?|minutes?|h|hrs?|hours?)|set \d+d?|0 (to )?3(60|59)|n 0|0 n(orth)?|"
    r"(relative )?to|from|true|north|of|at|in|the|meteorological|scalar|vector|blowing|towards?|"
    r"mean|avg|average|hourly|daily|m(ax|in)(imum)?|sum|total|compass|cardinal|clockwise|above|ground|agl|wind"
)
_UNIT_LIKE = r"\d+(ths?|s|deg\w*)?|x\d+|times|scaled|per|beaufort|bft|code"
_ANGLE_LIKE = (
    r"m|mag|magnetic|grid|math\w*|cartesian|oceanographic|ccw|(anti|counter)(clockwise)?|east|south|"
    r"grads?|gon|mils?|points|pts|sectors?"
)


def unit_in(text: str, kind: str) -> Unit | None:
    """The unit of one kind that a heading states, if any. Raises `UnknownUnitError` if it states something else."""
    text = re.sub(_HEIGHT, " ", text, flags=re.IGNORECASE) if kind != "rain" else text
    rest = _words(text)
    scale = 1.0
    for pattern, factor in _SCALES.items():
        rest, count = re.subn(rf"\b({pattern})\b", " ", rest)
        scale *= factor**count
    unit = next((unit for unit, spelling in _SPELLINGS[kind].items() if re.search(rf"\b({spelling})\b", rest)), None)
    before = rest
    if unit:
        before = re.split(rf"\b(?:{_SPELLINGS[kind][unit]})\b", rest)[0]
        rest = re.sub(rf"\b({_SPELLINGS[kind][unit]})\b", " ", rest)
    if kind == "direction" and (scale != 1 or re.search(rf"\b({_TOWARDS})\b", _words(text))):
        towards = re.search(rf"\b({_TOWARDS})\b", _words(text))
        unit = (unit or Unit("degrees", 1.0))._replace(offset=180.0 if towards else 0.0)
    left = re.sub(rf"\b({_HARMLESS})\b", " ", rest).split()
    bracketed = _words(" ".join(map("".join, re.findall(BRACKETS, text)))).split()
    suspect = f"{_UNIT_LIKE}|{_ANGLE_LIKE}" if kind == "direction" else _UNIT_LIKE
    # An unknown word in the brackets may be the unit, or scale the one that follows it.
    odd = [word for word in left if re.fullmatch(suspect, word) or (word in bracketed and word in before.split())]
    # Outside the brackets, 10 is the height and 1 is the first sensor, as in wind_speed_10.
    if [
        word
        for word in odd
        if word not in ("1", "10") or word in bracketed or re.search(r"(\bx|[*/\u00d7]) ?10|10.?deg", text)
    ]:
        raise UnknownUnitError(" ".join(odd))
    return unit and unit._replace(factor=unit.factor * scale)


def unit_names(kind: str) -> str:
    return ", ".join(unit.name for unit in _SPELLINGS[kind])


def height_in(text: str) -> float | None:
    """The height in metres that a text such as "wind_speed_80m" or "20 ft" states."""
    match = re.search(_HEIGHT, text, re.IGNORECASE)
    return float(match[1]) * (metres_in(match[2]) or FOOT_M) if match else None


def metres_in(text: str) -> float | None:
    """The length of the unit that a text names."""
    words = plain(re.sub(r"(\d+)", r" \1 ", text))
    lengths = _LENGTHS | {r"m|met(er|re)s?|gpm": 1.0}
    return next((metres for spelling, metres in lengths.items() if re.search(rf"\b({spelling})\b", words)), None)


def _words(text: str) -> str:
    for pattern, word in (
        ("%", "pct"),
        ("[°º]", "deg"),
        (r"(?<![\d.])0[.,]1(?!\d)|\b1/10\b", "tenths"),
        (r"(?<![\d.])0[.,]01(?!\d)|\b1/100\b", "hundredths"),
        (r"(?i)(?<=speed)(?=\w)", ""),
    ):
        text = re.sub(pattern, f" {word} ", text)
    return plain(text)
