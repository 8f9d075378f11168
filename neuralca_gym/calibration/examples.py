"""Forecasts to learn from: a fire as it was known at one observation, and what it did in the next days.

Each holds the whole fire on SIDE x SIDE cells of whatever size that takes, so that all cost the same and one program
serves them.
"""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import find_objects, map_coordinates, maximum_filter

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.dryness import recent_clues, weather_clues
from neuralca_gym.forecast.evidence import Evidence, Frontage, block_of, front_of, read_evidence, to_blocks
from neuralca_gym.limits import MAX_CELL_M
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import Terrain, read_terrain

SIDE = 80
DAY_WEIGHTS = np.array([1] * 5 + [0.5] * 2, np.float32)  # in the loss
RATIOS = (2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 33)  # of an example's cells to the fire's
ROOM_M, ROOM_SHARE = 1500.0, 0.12  # round the fire: this, and this share of its extent
MAX_STARTS = 18  # of a fire
LONE_EVERY = 5  # of those, one in so many is given again without its past


class Example(NamedTuple):
    terrain: Terrain
    evidence: Evidence  # on these cells
    frontage: Frontage
    before: Any  # (SIDE, SIDE) the burned share of each cell
    burning: Any  # (SIDE, SIDE) the same, where it may be burning
    wind: Any  # (days + 1, 2) m/s, from the day before the start
    wind_absent: Any  # (days + 1,)
    weather: Any  # (days + 1, 3) as from weather_clues; the first row is the recent past's
    growth: Any  # (days, SIDE, SIDE) the share that burned since the start
    beyond: Any  # (days,) cells' worth of growth that lay outside
    weights: Any  # (days,) DAY_WEIGHTS, or 0 on a day without an observation
    usual: Any  # () cells: the mean over this fire's examples of their weighted growth


def cut_examples(fire: Fire, settings: Settings) -> list[Example]:
    starts = [
        start
        for start, (day, following) in enumerate(zip(fire.dates, fire.dates[1:], strict=False))
        if (following - day).days <= len(DAY_WEIGHTS)
    ]
    picked = np.unique(np.linspace(0, len(starts) - 1, min(len(starts), MAX_STARTS)).round().astype(int))
    coarsened = cache(lambda ratio: Coarsening(fire.landscape, ratio * fire.landscape.cell_m).landscape)
    examples = [
        example
        for number, index in enumerate(picked)
        for example in _examples_at(fire, starts[index], number, coarsened, settings)
    ]
    areas = np.array([example.terrain.cell_m for example in examples]) ** 2
    grown = [one.weights @ (one.growth.sum(axis=(1, 2), dtype="f4") + one.beyond) for one in examples]
    usual = np.dot(grown, areas) / max(len(examples), 1)
    return [one._replace(usual=np.float32(usual / area + 1)) for one, area in zip(examples, areas, strict=True)]


def _examples_at(fire: Fire, start: int, number: int, coarsened: Any, settings: Settings) -> Iterator[Example]:
    cell_m, today = fire.landscape.cell_m, fire.dates[start]
    box = np.array([(span.start, span.stop) for span in find_objects(fire.burned[start].view("u1"))[0]])
    needed = np.ptp(box, axis=1).max() * (1 + 2 * ROOM_SHARE) + 2 * ROOM_M / cell_m
    ratios = [ratio for ratio in RATIOS if ratio * cell_m <= MAX_CELL_M] or [1]
    ratio = next((ratio for ratio in ratios if ratio * SIDE >= needed), ratios[-1])
    corner = box.sum(axis=1) // (2 * ratio) - SIDE // 2
    first, last = (corner * ratio).clip(0), np.minimum((corner + SIDE) * ratio, fire.landscape.shape)
    seen = fire.burned[:, first[0] : last[0], first[1] : last[1]]

    burnable = fire.landscape.burnable[first[0] : last[0], first[1] : last[1]]

    def on_cells(mask: np.ndarray) -> np.ndarray:
        shares = to_blocks(mask, ratio)
        lead = (-corner).clip(0)
        return np.pad(shares, list(zip(lead, SIDE - lead - shares.shape, strict=True)))

    days = [today + timedelta(day) for day in range(-1, len(DAY_WEIGHTS))]
    growth, beyond = np.zeros((len(DAY_WEIGHTS), SIDE, SIDE), np.float16), np.zeros(len(DAY_WEIGHTS), np.float32)
    before, weights = on_cells(seen[start]), np.zeros_like(DAY_WEIGHTS)
    for index, day in enumerate(fire.dates):
        if 0 <= (step := (day - today).days - 1) < len(DAY_WEIGHTS):
            growth[step], weights[step] = on_cells(seen[index]) - before, DAY_WEIGHTS[step]
            beyond[step] = (np.count_nonzero(fire.burned[index]) - np.count_nonzero(seen[index])) / ratio**2
    winds = [fire.wind.on(day) for day in days]
    front = front_of(seen[start], burnable)
    if not front.any():
        return
    shared: dict[str, Any] = {
        "terrain": read_terrain(coarsened(ratio), settings, (corner[0], corner[1], SIDE, SIDE)),
        "frontage": Frontage.of(on_cells(front), before, ratio * cell_m),
        "before": before,
        "wind": np.array([np.zeros(2) if wind is None else wind.reshape(2, -1).mean(axis=1) for wind in winds], "f4"),
        "wind_absent": np.array([wind is None for wind in winds]),
        "weather": np.concatenate([recent_clues(fire.first(start + 1))[None], weather_clues(fire, days[1:])]),
        "growth": growth,
        "beyond": beyond,
        "weights": weights,
        "usual": None,
    }
    # The middle of each of these cells, among the evidence's blocks
    middles = [
        ((np.arange(SIDE) + at + 0.5) * ratio - low) / block_of(cell_m) - 0.5
        for at, low in zip(corner, first, strict=True)
    ]
    places = np.meshgrid(*middles, indexing="ij")

    def example(evidence: Evidence, edge: np.ndarray | None = None) -> Example:
        fields = [map_coordinates(clue, places, order=1, mode="nearest") for clue in np.moveaxis(evidence.local, -1, 0)]
        burning = before if edge is None else before * (on_cells(edge) > 0)
        return Example(evidence=evidence._replace(local=np.stack(fields, -1, dtype="f2")), burning=burning, **shared)

    yield example(read_evidence(seen[: start + 1], burnable, fire.dates[: start + 1], cell_m))
    # Users often have one perimeter only, perhaps with the fire's first day or its active edge.
    turn = number + fire.dates[0].toordinal()
    if start and turn % LONE_EVERY == 0:
        kind = turn // LONE_EVERY
        young = np.count_nonzero(seen[0]) < np.count_nonzero(seen[start]) / 2
        edge = maximum_filter(front & ~seen[start - 1], 5) & seen[start]
        given = edge if kind % 3 == 0 and edge.any() else None
        started = fire.dates[0] - timedelta(1) if kind % 2 and young else None
        yield example(read_evidence(seen[start : start + 1], burnable, [today], cell_m, started, given), given)
