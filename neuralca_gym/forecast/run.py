"""A forecast: the automaton, run from the last known observation of a fire."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.assimilation import MAX_SEED, Outset
from neuralca_gym.forecast.marks import MarkSource, read_marks
from neuralca_gym.forecast.notes import input_notes, run_notes
from neuralca_gym.forecast.scores import BURNED_ABOVE
from neuralca_gym.limits import MAX_DAYS, MAX_DRYNESS, MAX_MEMBERS, MAX_STACK_CELLS, check_limit
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.storage import ModelSource, load_model

DEFAULT_DAYS = 7  # where there is no later observation to run up to


@dataclass(frozen=True, eq=False)
class Forecast:
    fire: Fire  # with every observation, known or not
    until: int  # how many of them were known
    dates: tuple[date, ...]  # each calendar day after the last known observation
    probability: NDArray[np.float32]  # (dates, rows, columns) that the fire has reached the cell
    burning: NDArray[np.float16]  # (dates, rows, columns) that it is burning then
    growth_ha: NDArray[np.float64]  # (members, dates) burned outside the last known perimeter
    notes: tuple[str, ...]

    @property
    def start_date(self) -> date:
        return self.fire.dates[self.until - 1]

    @property
    def start_perimeter(self) -> NDArray[np.bool_]:
        return self.fire.burned[self.until - 1]


def forecast(
    fire: Fire,
    until: int | None = None,
    days: int | None = None,
    model: ModelSource = None,
    *,
    ensemble: int = 1,
    dryness: Sequence[float] = (),
    assimilation: bool = True,
    embers: bool = True,
    seed: int = 0,
    cell_m: float | None = None,
    started: date | None = None,
    active_edge: MarkSource = None,
    held_line: MarkSource = None,
    barriers: MarkSource = None,
) -> Forecast:
    """Know the first `until` observations (default: all), and run for `days` (default: up to the last observation).

    `dryness` multiplies each day's, and its last number holds from then on. An `ensemble` above 1 is averaged.
    `cell_m` runs on coarser cells; the result is on the fire's own grid all the same. `started` is the fire's first
    day. The last three are vector files, or masks on the fire's grid.
    """
    known = fire.first(len(fire.dates) if until is None else until)
    if days is None:
        days = (fire.dates[-1] - known.dates[-1]).days or DEFAULT_DAYS
    _check(fire, days, ensemble, dryness, seed, started)
    weights = load_model(model) if embers else load_model(model).with_settings(ember_rate=0)
    steps = [known.dates[-1] + timedelta(day) for day in range(days)]
    weights.require(fire.name, fire.landscape.absent_layers + (("wind",) if fire.wind.on(steps[0]) is None else ()))
    notes = input_notes(fire, steps)
    marks = read_marks(known, active_edge, held_line, barriers, notes)
    known, cells = replace(known, landscape=marks.landscape), Coarsening(marks.landscape, cell_m)
    ground = prepare_ground(weights, cells.landscape)
    outset = Outset(weights, ground, known, cells, steps, started, marks.alight, marks.edge)
    scale = np.pad(dryness, (0, days - len(dryness)), "edge") if len(dryness) else np.ones(days)

    shape, perimeter = fire.landscape.shape, known.burned[-1]
    probability, burning = np.zeros((days, *shape), np.float32), np.zeros((days, *shape), np.float16)
    growth_ha, ahead = np.zeros((ensemble, days)), np.maximum(1 - cells.share(perimeter), 1e-6)
    for member, run in enumerate(outset.runs(ensemble, seed, assimilation)):
        run = run._replace(dryness=run.dryness * scale)
        for day, state in enumerate(outset.simulate(run)):
            reached = cells.refine(1 - np.minimum(state.unburned / ahead, 1)) * ~perimeter
            growth_ha[member, day] = np.count_nonzero(reached > BURNED_ABOVE) * fire.landscape.cell_ha
            probability[day] += reached
            alight = cells.refine(np.asarray(state.burning))
            burning[day][alight > 0] += alight[alight > 0] / ensemble
    probability /= ensemble
    probability[:, perimeter] = 1

    dates = tuple(day + timedelta(1) for day in steps)
    notes += run_notes(outset, run, growth_ha[:, -1])
    if ((probability[-1] > BURNED_ABOVE) & fire.landscape.rim).any():
        notes.append("The forecast reaches the edge of the map, and stops there.")
    return Forecast(fire, len(known.dates), dates, probability, burning, growth_ha, tuple(notes))


def _check(fire: Fire, days: int, ensemble: int, dryness: Sequence[float], seed: int, started: date | None) -> None:
    ranges = [("days", days, 1, MAX_DAYS), ("ensemble", ensemble, 1, MAX_MEMBERS), ("seed", seed, 0, MAX_SEED)]
    for name, value, low, high in ranges + [("dryness", value, 0, MAX_DRYNESS) for value in dryness]:
        if not low <= value <= high:
            raise InputError(f"{name} is {value}. Give a number from {low} to {high:,.0f}.")
    if len(dryness) > days:
        raise InputError(f"dryness has {len(dryness)} values for {days} days. Give at most one a day.")
    if started is not None and not (type(started) is date and started <= fire.dates[0]):
        raise InputError(f"started is {started}. Give a date no later than the first observation, {fire.dates[0]}.")
    check_limit(f"{fire.name}: cells times {days} days", days * fire.burned[0].size, MAX_STACK_CELLS)
