"""A forecast: the automaton, run from the last known observation of a fire."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.fire import Fire
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.assimilation import Assimilation, as_observed, assimilate
from neuralca_gym.forecast.ensemble import perturb
from neuralca_gym.forecast.evidence import front_of
from neuralca_gym.forecast.notes import input_notes, outrun_notes
from neuralca_gym.forecast.scores import BURNED_ABOVE
from neuralca_gym.limits import MAX_DAYS, MAX_DRYNESS, MAX_MEMBERS, MAX_STACK_CELLS, check_limit
from neuralca_gym.model.day import Weather
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import ModelSource, load_model

DEFAULT_DAYS = 7  # where there is no later observation to run up to
MAX_SEED = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Forecast:
    fire: Fire  # with every observation, known or not
    until: int  # how many of them were known
    dates: tuple[date, ...]  # each calendar day after the last known observation
    probability: NDArray[np.float32]  # (dates, rows, columns) that the fire has reached the cell
    burning: NDArray[np.float16]  # (dates, rows, columns) that it is burning then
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
) -> Forecast:
    """Know the first `until` observations (default: all), and run for `days` (default: up to the last observation).

    `dryness` gives a number for each day, of which the last holds from then on. It takes the place of the decay:
    1 is the fire's fitted pace, or without assimilation a typical day's. An `ensemble` above 1 is averaged.
    """
    known = fire.first(len(fire.dates) if until is None else until)
    if days is None:
        days = (fire.dates[-1] - known.dates[-1]).days or DEFAULT_DAYS
    _check(fire, days, ensemble, dryness, seed)
    weights = load_model(model) if embers else load_model(model).with_settings(ember_rate=0)
    steps = [known.dates[-1] + timedelta(day) for day in range(days)]
    weights.require(fire.name, fire.landscape.absent_layers + (("wind",) if fire.wind.on(steps[0]) is None else ()))
    ground = prepare_ground(weights, fire.landscape)
    start = assimilate(weights, ground, known) if assimilation else as_observed(known, weights.settings)

    shape = fire.landscape.shape
    probability, burning = np.zeros((days, *shape), np.float32), np.zeros((days, *shape), np.float16)
    for member in range(ensemble):
        weather, ember_seed = _weather(fire, steps, start, dryness), seed
        if ensemble > 1:
            rng = np.random.default_rng([seed, member])
            weather, ember_seed = perturb(weather, shape, rng), int(rng.integers(MAX_SEED))
        for day, state in enumerate(simulate(weights, ground, start.fire, weather, ember_seed)):
            probability[day] += np.asarray(state.p_fire)
            burning[day] += np.asarray(state.burning) / ensemble
    probability /= ensemble

    dates = tuple(day + timedelta(1) for day in steps)
    notes = input_notes(fire, steps) + _start_notes(start, known, dryness)
    notes += outrun_notes(fire.first(sum(day <= dates[-1] for day in fire.dates)), weights.settings)
    reached = probability[-1] > BURNED_ABOVE
    if reached[[0, -1]].any() or reached[:, [0, -1]].any():
        notes.append("The forecast reaches the edge of the map, and stops there.")
    return Forecast(fire, len(known.dates), dates, probability, burning, tuple(notes))


def _weather(fire: Fire, steps: Sequence[date], start: Assimilation, dryness: Sequence[float]) -> Iterator[Weather]:
    course = np.pad(dryness, (0, len(steps) - len(dryness)), "edge") if len(dryness) else start.course(len(steps))
    for day, today in zip(steps, course.tolist(), strict=True):
        yield Weather.of(fire.wind.on(day), start.pace * today)


def _start_notes(start: Assimilation, known: Fire, dryness: Sequence[float]) -> list[str]:
    if not start.pace.ndim:
        course = "the dryness given" if len(dryness) else f"dryness {start.first:.2g}, times {start.decay:g} each day"
        return [f"No assimilation: the whole perimeter starts burning, at {course}."]
    front = front_of(known.burned[-1])
    active = front & (np.asarray(start.fire.burning) > 0)
    if not active.any():
        return ["Assimilation: the fire has stopped growing, so no part of its front is active."]
    trend = "the dryness given" if len(dryness) else f"{start.decay:.2f} each day"
    return [
        f"Assimilation: {active.sum() / front.sum():.0%} of the front is active, at "
        f"{np.asarray(start.pace)[active].mean():.2f} of the calibrated pace on average, multiplied by {trend}."
    ]


def _check(fire: Fire, days: int, ensemble: int, dryness: Sequence[float], seed: int) -> None:
    ranges = [("days", days, 1, MAX_DAYS), ("ensemble", ensemble, 1, MAX_MEMBERS), ("seed", seed, 0, MAX_SEED)]
    for name, value, low, high in ranges + [("dryness", value, 0, MAX_DRYNESS) for value in dryness]:
        if not low <= value <= high:
            raise InputError(f"{name} is {value}. Give a number from {low} to {high:,.0f}.")
    if len(dryness) > days:
        raise InputError(f"dryness has {len(dryness)} values for {days} days. Give at most one a day.")
    check_limit(f"{fire.name}: cells times {days} days", days * fire.burned[0].size, MAX_STACK_CELLS)
