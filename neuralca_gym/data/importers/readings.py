"""Weather readings from any kind of file, on the fire's clock and in common units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.dates import DateOrder, Moment, day_of
from neuralca_gym.data.importers.clock import LOCAL, LocalClock, Zone
from neuralca_gym.data.quantities import WIND
from neuralca_gym.data.rasters import Grid
from neuralca_gym.data.wind_table import is_usual_height, same_height
from neuralca_gym.errors import InputError

BURNING_HOUR = time(15)  # a day's own figure belongs to the step that holds its afternoon
_FROM_TWENTY_FEET = 1.15  # the usual ratio in fire behaviour work
_ROUGHNESS_M = 0.03  # of open ground, where anemometers stand


@dataclass(frozen=True)
class WeatherChoices:
    """The user's answers to what weather files leave open. See `import_fire`."""

    columns: Mapping[str, str]  # by quantity, and "time" and "hour"
    units: Mapping[str, str]  # by quantity
    wind_unit: str | None
    height_m: float | None
    north: str | None
    zone: Zone | None
    local_stations: bool
    date_order: DateOrder | None
    station: str | None
    start: Moment | None  # of bands that have no time
    step_hours: float


@dataclass(frozen=True)
class Series:
    """Readings of one quantity. That of "wind" is vectors in m/s at 10 m, towards true east and north."""

    quantity: str
    name: str  # of the column or variable; series of one name continue each other
    where: str
    times: NDArray[np.datetime64]  # (readings,) on the fire's clock
    daily: bool
    values: NDArray[Any]  # (readings,), or for wind (readings, 2) or (readings, 2, rows, columns); NaN if missing
    grid: Grid | None = None


@dataclass(frozen=True)
class WeatherReader:
    """What the reader of any weather file needs to know."""

    choices: WeatherChoices
    fire_grid: Grid
    fire_centre: tuple[float, float]  # in the CRS of that grid
    first_day: date | None
    clock: LocalClock
    notes: list[str]
    for_wind: bool  # the files were given as wind, and their other weather is only taken if it is clear
    has_stations: bool = False  # the user's units and zone are then theirs, where gridded files state their own
    passed_over: list[str] = field(default_factory=list)  # what might have been the wind, for an error to name
    named: set[str] = field(default_factory=set)  # those of the user's columns that some file has

    def local_times(
        self, moments: Sequence[Moment], where: object, zone: Zone | None, instants: bool = False
    ) -> tuple[NDArray[np.datetime64], bool]:
        """The times on the fire's clock, and whether they are days, which bear the time of their midnight."""
        times = [each if isinstance(each, datetime) else datetime.combine(each, time.min) for each in moments]
        daily = not instants and _all_midnight(times)
        local = times if daily else [self.clock.local(each, where, zone) for each in times]
        daily = daily or (not instants and len(set(local)) > 1 and _all_midnight(local))
        if daily:
            local = [datetime.combine(day_of(each), BURNING_HOUR) for each in local]
        return np.array(local, "datetime64[s]"), daily

    @property
    def zone_of_stations(self) -> Zone | None:
        return self.choices.zone or (LOCAL if self.choices.local_stations else None)

    @property
    def zone_of_grids(self) -> Zone | None:
        return None if self.has_stations else self.choices.zone

    def accepts_height(self, metres: float | None) -> bool:
        wanted = self.choices.height_m
        return metres is None or (same_height(metres, wanted) if wanted else is_usual_height(metres))

    def to_ten_metres(self, name: str, metres: float | None) -> float:
        """The factor for wind that its file puts at a height, unless the user gives another."""
        metres = self.choices.height_m or metres
        if metres is None:
            self.notes.append(f"Took {name} for 10 m wind. If it was measured at 20 feet, give --wind-height 20ft.")
        if metres is None or same_height(metres, 10):
            return 1.0
        if is_usual_height(metres):
            self.notes.append(f"Multiplied the 20-foot wind of {name} by {_FROM_TWENTY_FEET} to give 10 m wind.")
            return _FROM_TWENTY_FEET
        factor = math.log(10 / _ROUGHNESS_M) / math.log(metres / _ROUGHNESS_M)
        self.notes.append(f"Multiplied the {metres:g} m wind of {name} by {factor:.2f} to give 10 m wind.")
        return factor

    @contextmanager
    def optional(self, quantity: str) -> Iterator[None]:
        """Weather that only comes along with the wind is left out if it is unclear, and the cause is told."""
        try:
            yield
        except InputError as error:
            if not self.for_wind or quantity in (*WIND, *self.choices.columns, *self.choices.units):
                raise
            self.notes.append(f"Not used: {error}")


def turned(vectors: NDArray[Any], clockwise_deg: float) -> NDArray[np.float32]:
    """(readings, 2, ...) vectors, with that much added to their bearing."""
    cos, sin = math.cos(math.radians(clockwise_deg)), math.sin(math.radians(clockwise_deg))
    u, v = vectors[:, 0], vectors[:, 1]
    return np.stack([u * cos + v * sin, v * cos - u * sin], axis=1).astype(np.float32)


def _all_midnight(moments: Sequence[Moment]) -> bool:
    return all(not isinstance(each, datetime) or each.time() == time.min for each in moments)
