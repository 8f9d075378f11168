"""The ember settings that reproduce the spot fires in observed perimeters.

A spot fire is a patch of new burn that touches nothing burned before. The median flight is set to how far out the spots
lie. Embers are then thrown from the edge of each day's observed burn, and the rate is the one at which they land clear
of the fire on as many days as had a spot. Each day counts once, because a few ragged perimeters hold most patches.
"""

from collections.abc import Iterator, Sequence

import jax
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.evidence import front_of
from neuralca_gym.model.day import Weather
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import MAX_EMBERS, fly

RATES = np.geomspace(0.01, 100, 81)
MIN_SPOT_CELLS = 4  # anything smaller may be an artefact of the perimeter's rasterisation
MIN_GAP_M, MAX_GAP_M = 60.0, 2000.0  # a patch further out is more likely another ignition
THROWS = 512
MAX_STEPS = 8  # of a fire


def search_embers(fires: Sequence[Fire], settings: Settings) -> Settings:
    rng, distances, throws = np.random.default_rng(0), [], []
    for fire in fires:
        for before, after, weather in _steps(fire):
            body, clearance, spots = _find_spots(before, after, fire.landscape.cell_m)
            if not len(edge := np.argwhere(front_of(body, ~body) & ~before)):
                continue
            draws = rng.uniform(1e-6, 1, (2, THROWS))
            burned_ha = np.count_nonzero(body & ~before) * fire.landscape.cell_ha
            flight, number = jax.device_get(_fly(draws, weather.wind, weather.wind_absent, burned_ha))
            distances += [np.median(spots) / np.median(np.hypot(*flight.T))] if spots else []
            gaps = np.minimum(clearance, MIN_GAP_M).astype(np.uint8)
            throws.append((rng.choice(edge, THROWS), flight / fire.landscape.cell_m, gaps, number))
    if not distances:
        return settings.model_copy(update={"ember_rate": 0.0})
    distance_m, spotted = np.median(distances), np.zeros(len(RATES))
    for sources, flight, gaps, number in throws:
        gap = ndimage.map_coordinates(gaps, (sources + flight * distance_m).T, order=0, mode="nearest")
        spotted -= np.expm1(-np.mean(gap >= MIN_GAP_M) * np.minimum(RATES * number, MAX_EMBERS))
    found = {"ember_rate": RATES[abs(spotted - len(distances)).argmin()], "ember_distance_m": distance_m}
    return settings.model_copy(update={name: float(f"{value:.2g}") for name, value in found.items()})


def _steps(fire: Fire) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.bool_], Weather]]:
    """Perimeters a day apart, cut to the ground within reach of them, and the mean wind between."""
    starts = np.flatnonzero([step.days == 1 for step in np.diff(np.array(fire.dates))])
    reach = round(MAX_GAP_M / fire.landscape.cell_m)
    for start in starts[:: -(-len(starts) // MAX_STEPS) or 1]:
        (box,) = ndimage.find_objects(fire.burned[start + 1].view("u1"))
        near = tuple(slice(max(span.start - reach, 0), span.stop + reach) for span in box)
        wind = fire.wind.on(fire.dates[start])
        mean = None if wind is None else wind.reshape(2, -1).mean(axis=1)
        yield fire.burned[start][near], fire.burned[start + 1][near], Weather.of(mean)


def _find_spots(
    before: NDArray[np.bool_], after: NDArray[np.bool_], cell_m: float
) -> tuple[NDArray[np.bool_], NDArray, list[float]]:
    """The fire without its spots, each cell's metres from that, and those of each spot's middle."""
    labels, count = ndimage.label(after, np.ones((3, 3)))
    attached = np.bincount(labels[before], minlength=count + 1) > 0
    body = attached[labels] & after
    clearance = ndimage.distance_transform_edt(~body) * cell_m
    detached = after & ~body
    sizes = np.bincount(labels[detached])
    middles = np.bincount(labels[detached], clearance[detached]) / np.maximum(sizes, 1)
    return body, clearance, list(middles[(sizes >= MIN_SPOT_CELLS) & (middles >= MIN_GAP_M) & (middles <= MAX_GAP_M)])


_fly = jax.jit(fly)
