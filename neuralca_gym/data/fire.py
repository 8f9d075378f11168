"""An observed fire: its ground, its perimeters by date, its wind and its weather."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import dropwhile, pairwise

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.rasters import Grid
from neuralca_gym.data.weather import DailyWeather
from neuralca_gym.data.wind import Wind
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_DAYS, check_limit


@dataclass(frozen=True, eq=False)
class Fire:
    name: str
    landscape: Landscape
    dates: tuple[date, ...]  # of the observations, ascending; days may be skipped
    burned: NDArray[np.bool_]  # (observations, rows, columns), cumulative
    wind: Wind = field(default_factory=Wind)
    weather: DailyWeather = field(default_factory=DailyWeather)

    @property
    def absent_layers(self) -> tuple[str, ...]:
        return self.landscape.absent_layers + (() if self.wind.dates else ("wind",))

    def first(self, count: int) -> "Fire":
        """Only the first `count` observations, with all the wind and weather."""
        if not 1 <= count <= len(self.dates):
            raise InputError(
                f"{self.name} has {len(self.dates)} observations, so the first {count} cannot be taken. "
                f"Give a number from 1 to {len(self.dates)}."
            )
        return replace(self, dates=self.dates[:count], burned=self.burned[:count])

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Fire":
        """A window of this fire, in its right place on the map."""
        landscape = self.landscape.crop(top, left, rows, columns)
        burned = self.burned[:, top : top + rows, left : left + columns]
        return replace(self, landscape=landscape, burned=burned, wind=replace(self.wind, fire_grid=Grid.of(landscape)))


def cumulative(where: object, masks: Mapping[date, NDArray[np.bool_]]) -> tuple[tuple[date, ...], NDArray[np.bool_]]:
    """Dates in order, and all that had burned by each. The fire starts on the first date with a burned cell."""
    dates = tuple(dropwhile(lambda day: not masks[day].any(), sorted(masks)))
    if not dates:
        raise InputError(f"{where}: no cell is burned on any date, so there is no fire to start from.")
    check_limit(f"{where}: days from {dates[0]} to {dates[-1]}", (dates[-1] - dates[0]).days, MAX_DAYS)
    burned = np.stack([masks[day] for day in dates])
    for earlier, later in pairwise(burned):
        later |= earlier
    return dates, burned
