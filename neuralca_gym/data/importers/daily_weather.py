"""From readings of any source to each step's heat, humidity, rain and mean wind speed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from neuralca_gym.data.importers.daily_wind import days_to_keep
from neuralca_gym.data.importers.readings import Series
from neuralca_gym.data.importers.steps import StepReadings, Steps
from neuralca_gym.data.weather import COLUMNS, DailyWeather

# Each column's quantities, the better first, and how a step's readings become one figure.
_SOURCES: dict[str, tuple[tuple[str, ...], Callable[[np.ndarray], float]]] = {
    "tmax_c": (("tmax", "temperature"), np.max),
    "rh_min_pct": (("rh_min", "humidity", "from_dewpoint"), np.min),
    "vpd_max_kpa": (("vpd_max", "vpd"), np.max),
    "precip_mm": (("rain",), np.sum),
    "wind_mean_ms": (("mean_speed", "speed"), np.mean),
}
_AFTERNOON_HOURS = range(11, 19)


def daily_weather(batches: Sequence[Sequence[Series]], steps: Steps, notes: list[str]) -> DailyWeather:
    """Where several batches of series have a figure for a day, the first one's counts."""
    figures: dict[str, dict[date, float]] = {column: {} for column in _SOURCES}
    for batch in filter(None, batches):
        series = [*batch, *_humidity_from_dewpoint(batch)]
        days = set()
        for column, (quantities, reduce) in _SOURCES.items():
            for step in steps.split([each for quantity in quantities for each in series if each.quantity == quantity]):
                days.add(step.day)
                if _tells(column, step):
                    figures[column].setdefault(step.day, float(np.clip(reduce(step.values), *COLUMNS[column])))
        kept = set(days_to_keep(batch[0].where, sorted(days), list(steps.observed))) if days else set()
        figures = {
            name: {d: v for d, v in known.items() if d in kept or d not in days} for name, known in figures.items()
        }
    dates = sorted({day for known in figures.values() for day in known})
    columns = {name: np.array([known.get(day, np.nan) for day in dates]) for name, known in figures.items() if known}
    if columns:
        notes.append(f"weather.csv has {', '.join(columns)}.")
    return DailyWeather(tuple(dates), columns)


def _tells(column: str, step: StepReadings) -> bool:
    """Rain counts once, and the readings of a night say nothing of the day's heat."""
    if column == "precip_mm":
        return not step.borrowed
    hours = step.times.astype("datetime64[h]").astype(int) % 24
    return column == "wind_mean_ms" or bool(np.isin(hours, _AFTERNOON_HOURS).any())


def _humidity_from_dewpoint(series: Sequence[Series]) -> Iterator[Series]:
    """The dew point changes little through a day, so a day's mean serves beside its highest temperature."""
    for dew in (each for each in series if each.quantity == "dewpoint"):
        for heat in (each for each in series if each.quantity == ("tmax" if dew.daily else "temperature")):
            times, at_dew, at_heat = np.intersect1d(dew.times, heat.times, return_indices=True)
            if times.size:
                dew_c, air_c = dew.values[at_dew], heat.values[at_heat]
                percent = 100 * np.exp(17.27 * (dew_c / (dew_c + 237.3) - air_c / (air_c + 237.3)))  # Tetens
                yield replace(dew, quantity="from_dewpoint", times=times, values=percent)
