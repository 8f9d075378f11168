"""Which weather quantity a column, a variable or a band holds, by its name, and in what unit."""

import re

from neuralca_gym.data.tables import plain
from neuralca_gym.data.units import BRACKETS, Unit, UnknownUnitError, height_in, unit_in, unit_names
from neuralca_gym.errors import InputError

WIND = ("u", "v", "speed", "direction")
# Each quantity's kind of unit. `mean_speed`, `tmax`, `rh_min` and `vpd_max` are a day's own figures.
KINDS = dict.fromkeys(("u", "v", "speed", "mean_speed"), "speed") | {"direction": "direction", "rain": "rain"}
KINDS |= dict.fromkeys(("temperature", "tmax", "dewpoint"), "temperature")
KINDS |= dict.fromkeys(("humidity", "rh_min"), "humidity") | dict.fromkeys(("vpd", "vpd_max"), "pressure")

# Patterns for whole words of a name, the first match winning.
_NAMES = {
    "mean_speed": r"^wind mean ms$",
    "u": r"u|u\d+m?|\d+u|uas|ugrd|uwnd|eastward wind|x wind",
    "v": r"v|v\d+m?|\d+v|vas|vgrd|vwnd|northward wind|y wind",
    "direction": r"(wind ?)?(direction|dir)|from ?deg|wind from|wd(ir)?\d*m?|drct|bearing|wind ?azimuth|^th$|direccion",
    "speed": r"(wind ?)?(speed|spd|velocity)(ms|mph|kmh|kph|kts?)?|ws(pd)?\d*m?|sknt|sped|^vs$|velocidad|"
    r"wind (mph|km ?h|kph|kts?|knots|m ?s)|^(sfc )?wind$",
    "dewpoint": r"dew ?point|dew|dwp[fc]|dpt|d2m|2d|td|t2mdew",
    "vpd": r"vpd(max)?|vapou?r pressure deficit",
    "humidity": r"(relative ?)?humidity|rel ?hum|rh(min)?\d*m?|relh|r2|rm(in|ax)|hurs(min)?|humedad",
    "temperature": r"(air ?)?temp(eratur[ea])?|^t( [cfk]| ?air)?$|tmp[fc]?|t2m?|2t|mx2t|tas(max)?|tm(ax|in|mx|mn)",
    "rain": r"precip(itation|itacion)?|rain(fall)?|prcp|prec|prectot(corr)?|^(pr|tp)$|apcp\d*|p01[im]",
}
_NOT_A_READING = r"gusts?|peak|std|sd|flags?|qc|quality|attributes|units?|neutral|stress|\d+ ?(hpa|mb)|[uv]10n|racha"
_NOT_OF_THE_AIR = (
    r"soil|suelo|skin|fuel|water|sea|lake|snow|road|(ground|surface) temp\w*|temperature surface|wet ?bulb|"
    r"apparent|feels|chill|index|potential|specific|absolute|indoor|inside|probability|hours|duration|type|"
    r"normal|departure|convective|large scale|\d+ ?cm"
)
_HIGHEST = r"max(imum|ima)?|high|tmax|tmmx|rmax|mx2t|tasmax|vpdmax"
_LOWEST = r"min(imum|ima)?|low|tmin|tmmn|rmin|rhmin|hursmin"
_OF_EXTREME = {("temperature", True): "tmax", ("humidity", False): "rh_min", ("vpd", True): "vpd_max"}
_MAX_SCREEN_HEIGHT_M = 10
_EYE_LEVEL_M = 2.0


def has_words(text: str, pattern: str) -> bool:
    """Whether plain `text` has a whole word, or run of words, of the pattern."""
    return bool(re.search(rf"\b({pattern})\b", text))


def quantity_of(name: str, about: str = "") -> str | None:
    """One of KINDS. `about` is what else the file says of it, which may mark it as a day's highest or lowest."""
    words, everything = plain(re.sub(BRACKETS, " ", name)), plain(f"{name} {about}")
    found = [quantity for quantity, pattern in _NAMES.items() if has_words(words, pattern)]
    if words == "wind" and not has_words(plain(name), _NAMES["speed"]) and has_words(plain(name), "dir\\w*|deg\\w*"):
        found = ["direction"]
    if not found or {"u", "v"} <= set(found) or has_words(plain(name), _NOT_A_READING):
        return None
    quantity = found[0]
    if quantity not in WIND and (has_words(words, _NOT_OF_THE_AIR) or (height_in(words) or 0) > _MAX_SCREEN_HEIGHT_M):
        return None
    everything = re.sub(r"\b\d+ ?min\b", "", everything)  # minutes
    highest, lowest = has_words(everything, _HIGHEST), has_words(everything, _LOWEST)
    return _OF_EXTREME.get((quantity, highest)) if highest or lowest else quantity


def wind_height_in(name: str) -> float | None:
    """In metres. The number in "u100" or "10v" is one."""
    if has_words(plain(name), "mid ?flame|eye ?level"):
        return _EYE_LEVEL_M
    apart = r"\b(?:[uv]|[uv]grd|ws|wd|speed) ([1-9]\d?[05]|1000)\b(?! ?(?:min|h\b|hour|s\b))"
    short = re.search(rf"\b(?:[uv]|ws|wd)(\d+)\b|\b(\d+)[uv]\b|{apart}", plain(name))
    return height_in(name) or (float("".join(short.groups(""))) if short else None)


def settle_unit(where: str, quantity: str, stated: str, given: str | None = None, usual: str | None = None) -> Unit:
    """The unit that the user gives, else the one that the text `stated` has, else the one `usual` for such a file."""
    kind = KINDS[quantity]
    option = f"`neuralca import` {'--wind-unit or ' * (kind == 'speed')}--unit {quantity}=UNIT, of {unit_names(kind)}"
    usual = usual or {"direction": "degrees", "humidity": "percent"}.get(kind)
    try:
        unit = unit_in(f"({given})" if given else stated, kind)
    except UnknownUnitError as error:
        raise InputError(
            f"{where}: the unit {given or stated!r} is not understood ({error}). Give {option}."
        ) from error
    if not (unit := unit or (unit_in(usual, kind) if usual and not given else None)):
        raise InputError(f"{where}: the unit of its values is ambiguous. Put it in the name, or give {option}.")
    return unit
