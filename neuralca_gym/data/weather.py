"""A fire folder's `weather.csv`: heat, humidity, rain and wind speed by day."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.dates import parse_days
from neuralca_gym.data.tables import plain, read_table, read_text
from neuralca_gym.data.wind import describe_days
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_WIND_MS

# The least and the most that each column can hold
COLUMNS = {
    "tmax_c": (-60.0, 60.0),
    "rh_min_pct": (0.0, 100.0),
    "vpd_max_kpa": (0.0, 15.0),
    "precip_mm": (0.0, 2000.0),
    "wind_mean_ms": (0.0, MAX_WIND_MS),
}
# Assumed where only one of the two is known
STAND_IN_TMAX_C, STAND_IN_RH_PCT = 28.0, 25.0


@dataclass(frozen=True, eq=False)
class DailyWeather:
    """The weather dated D drives the step from D to D + 1. `DailyWeather()` is none at all."""

    dates: tuple[date, ...] = ()  # ascending
    columns: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)  # some of COLUMNS; NaN where missing
    unread: bool = False  # the folder has a weather.csv with none of COLUMNS

    def vpd_kpa(self, days: Sequence[date]) -> NDArray[np.float64]:
        """The afternoon's vapour pressure deficit: as given, or from heat and humidity. NaN if it is never known."""
        given, heat, humidity = (self._column(name) for name in ("vpd_max_kpa", "tmax_c", "rh_min_pct"))
        tmax_c = np.nan_to_num(self._held(heat, self.dates), nan=STAND_IN_TMAX_C)
        rh_pct = np.nan_to_num(self._held(humidity, self.dates), nan=STAND_IN_RH_PCT)
        saturation_kpa = 0.6108 * np.exp(17.27 * tmax_c / (tmax_c + 237.3))  # Tetens
        derived = np.where(np.isnan(heat) & np.isnan(humidity), np.nan, saturation_kpa * (1 - rh_pct / 100))
        return self._held(np.where(np.isnan(given), derived, given), days)

    def wind_ms(self, days: Sequence[date]) -> NDArray[np.float64]:
        """The mean speed, whatever the direction. NaN if it is never known."""
        return self._held(self._column("wind_mean_ms"), days)

    def rain_mm(self, days: Sequence[date]) -> NDArray[np.float64]:
        """None falls on a day without a value."""
        by_day = dict(zip(self.dates, np.nan_to_num(self._column("precip_mm")), strict=True))
        return np.array([by_day.get(day, 0.0) for day in days])

    def notes(self, days: Sequence[date]) -> list[str]:
        """Sentences that say which of `days` have no weather of their own."""
        if self.unread:
            return [f"weather.csv is not used: it has none of the columns {', '.join(COLUMNS)}."]
        missing = sorted(set(days) - set(self.dates))
        if not (self.dates and missing):
            return []
        return [f"No weather for {describe_days(missing)}: the last known day's holds, or the first's, without rain."]

    def _column(self, name: str) -> NDArray[np.float64]:
        return np.asarray(self.columns.get(name, np.full(len(self.dates), np.nan)), float)

    def _held(self, values: NDArray[np.float64], days: Sequence[date]) -> NDArray[np.float64]:
        """The last value known by each day. Days before the first take that one, so a station's bias makes no step."""
        known = ~np.isnan(values)
        if not known.any():
            return np.full(len(days), np.nan)
        ordinals = np.array([day.toordinal() for day in self.dates])[known]
        latest = np.searchsorted(ordinals, [day.toordinal() for day in days], side="right") - 1
        return values[known][latest.clip(0)]


def read_weather(folder: Path) -> DailyWeather:
    path = folder / "weather.csv"
    if not path.exists():
        return DailyWeather()
    headings = {plain(name): name for name in COLUMNS}
    # A folder of release 0.1 may keep some other table under this name, and has to open all the same.
    text = plain(read_text(path).replace("\0", ""))
    if not any(heading.removesuffix(" pct") in text for heading in headings):
        return DailyWeather(unread=True)
    table = read_table(
        path,
        lambda names: "date" in names and bool({*headings, "rh min"} & {*names}),
        f"date and any of {', '.join(COLUMNS)}",
    )
    columns = {}
    for heading, name in headings.items():
        quantity = heading.rpartition(" ")[0]
        found = [other for other in table.header if f"{other} ".startswith(f"{quantity} ")]
        # `plain` drops a percent sign, and humidity has no other unit.
        right = (other for other in found if f"{other} ".startswith(f"{heading} ") or other == "rh min")
        if match := next(right, None):
            columns[name] = table.numbers(match, {"t": 0, "trace": 0} if name == "precip_mm" else None, "%")
            _check_column(path, name, columns[name], table.lines)
        elif found:
            raise InputError(f"{path}: the column {found[0]!r} is not {name}. Convert it, and give it that name.")
    days = parse_days(table.texts("date"), path)
    known = ~np.isnan(list(columns.values())).all(axis=0)
    order = sorted(np.flatnonzero(known), key=days.__getitem__)
    return DailyWeather(tuple(days[index] for index in order), {name: one[order] for name, one in columns.items()})


def write_weather(folder: Path, weather: DailyWeather) -> None:
    if not weather.dates:
        return
    with (folder / "weather.csv").open("w", newline="", encoding="utf-8") as file:
        rows = zip(weather.dates, *weather.columns.values(), strict=True)
        cells = ([day, *("" if np.isnan(value) else f"{value:.6g}" for value in values)] for day, *values in rows)
        csv.writer(file).writerows([["date", *weather.columns], *cells])


def _check_column(path: Path, name: str, values: NDArray[np.float64], lines: Sequence[int]) -> None:
    least, most = COLUMNS[name]
    if (outside := np.flatnonzero((values < least) | (values > most))).size:
        raise InputError(
            f"{path}, line {lines[outside[0]]}: {name} is {values[outside[0]]:g}, not from {least:g} to {most:g}. "
            "Check the unit. If the value stands for a missing one, leave it empty."
        )
    if name == "rh_min_pct" and (values > 0).any() and np.nanmax(values) <= 1:
        raise InputError(f"{path}: {name} never passes 1, so it looks like a fraction. Give it in percent.")
