"""The options of an import, checked before any file is read."""

import datetime
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from neuralca_gym.data.dates import DateOrder, Moment, clock_text, day_of, parse_moments
from neuralca_gym.data.units import height_in
from neuralca_gym.errors import InputError

When = str | datetime.date | None


def listed(items: str | Path | Sequence[str | Path] | None) -> list[str | Path]:
    return [items] if isinstance(items, str | Path) else list(items or ())


def one_of(option: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{option} {value!r} is not one of {', '.join(choices)}.")


def with_keys(option: str, given: Mapping[str, str] | None, keys: Collection[str]) -> dict[str, str]:
    for key in given or {}:
        one_of(option, key, keys)
    return dict(given or {})


def moment(option: str, value: When, order: DateOrder | None) -> Moment | None:
    return parse_moments([str(value or "")], option, order)[0]


def day(option: str, value: When, order: DateOrder | None) -> datetime.date | None:
    parsed = moment(option, value, order)
    return parsed and day_of(parsed)


def time_of_day(option: str, value: str | None) -> datetime.time | None:
    try:
        return datetime.datetime.strptime(clock_text(value), "%H:%M").time() if value else None
    except ValueError as error:
        raise InputError(f"{option} {value!r} is not a time of day from 00:00 to 23:59.") from error


def wind_height_m(value: str | None) -> float | None:
    metres = height_in(value) if value else None
    if value and not (metres and 1 <= metres <= 200):
        raise InputError(f"--wind-height {value!r} is not a height from 1 to 200 m, such as 10m or 20ft.")
    return metres


def point(ignition: str | tuple[float, float] | None) -> tuple[float, float] | None:
    if ignition is None:
        return None
    try:
        latitude, longitude = map(
            float, re.split(r"[,;\s]+", ignition.strip()) if isinstance(ignition, str) else ignition
        )
    except ValueError:
        latitude = longitude = np.nan
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise InputError(f"--ignition {ignition!r} must be a latitude and then a longitude, as in 34.45,-119.25.")
    return latitude, longitude
