"""The model's daily steps in real time, so that the weather between two observations drives the step between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.importers.readings import Series

_DAY_S = 86_400
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class StepReadings:
    day: date
    times: NDArray[np.datetime64]  # (readings,)
    values: NDArray[Any]  # (readings, ...)
    daily: bool
    borrowed: bool  # the step is too short to hold a reading, and takes the nearest


@dataclass(frozen=True)
class Steps:
    """The step dated D runs from the time of D's observation to that of the next day's.

    Across days with no observation that time of day shifts evenly. Before the first and after the last it stays.
    """

    observed: Mapping[date, time]  # ascending

    def split(self, series: Sequence[Series]) -> Iterator[StepReadings]:
        """The known readings of each step, source by source. Series of one name are one source."""
        sources = defaultdict(list)
        for each in series:
            sources[each.quantity, each.name, each.daily].append(each)
        for (_, _, daily), parts in sources.items():
            times, values = _joined(parts)
            if not times.size:
                continue
            seconds = times.astype(np.int64)
            days = np.arange(seconds[0] // _DAY_S - 1, seconds[-1] // _DAY_S + 2)
            starts = self._starts(days)
            edges = np.searchsorted(seconds, starts)
            for index, day in enumerate(days[:-1]):
                held, length = slice(*edges[index : index + 2]), starts[index + 1] - starts[index]
                if borrowed := held.start == held.stop:
                    if length >= _DAY_S:
                        continue
                    distances = np.abs(seconds - (starts[index] + length / 2))
                    if distances.min() > _DAY_S / 2:
                        continue
                    held = slice(distances.argmin(), distances.argmin() + 1)
                yield StepReadings(
                    date.fromordinal(_EPOCH.toordinal() + day), times[held], values[held], daily, borrowed
                )

    def _starts(self, days: NDArray[np.int64]) -> NDArray[np.float64]:
        """Seconds from 1970 on the fire's clock, for days from 1970."""
        known = [(day - _EPOCH).days for day in self.observed] or [0]
        seconds = [at.hour * 3600 + at.minute * 60 + at.second for at in self.observed.values()] or [0]
        return days * _DAY_S + np.interp(days, known, seconds)


def _joined(parts: Sequence[Series]) -> tuple[NDArray[np.datetime64], NDArray[Any]]:
    """In order of time, without missing readings. Those that share a time, as in files that overlap, are averaged."""
    times, values = np.concatenate([part.times for part in parts]), np.concatenate([part.values for part in parts])
    known = ~np.isnan(values).reshape(len(values), -1).all(axis=1)
    times, places = np.unique(times[known], return_inverse=True)
    sums, counts = np.zeros((2, len(times), *values.shape[1:]), values.dtype)
    np.add.at(sums, places, np.nan_to_num(values[known]))
    np.add.at(counts, places, ~np.isnan(values[known]))
    return times, np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
