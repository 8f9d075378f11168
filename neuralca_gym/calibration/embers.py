"""The ember settings that reproduce the spot fires in observed perimeters.

A spot fire is a patch of new burn that touches nothing burned before. The model's embers are thrown from each one-day
step's observed burn, and those that land clear of the fire are its spot fires. The search picks the flight distance
whose spots lie as far out as the observed ones, and then the rate that gives as many.
"""

from collections.abc import Iterator, Sequence

import jax
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.fire import Fire
from neuralca_gym.model.day import Weather
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import MAX_EMBERS, fly

DISTANCES_M = np.geomspace(50, 3200, 25)
RATES = np.geomspace(0.01, 100, 81)
MIN_SPOT_CELLS = 4  # anything smaller may be an artefact of the perimeter's rasterisation
MIN_GAP_M, MAX_GAP_M = 60.0, 2000.0  # a patch further out is more likely another ignition
THROWS = 512
MAX_STEPS = 8  # of a fire


def search_embers(fires: Sequence[Fire], settings: Settings) -> Settings:
    rng, observed, gaps, numbers = np.random.default_rng(0), list[float](), [], []
    for fire in fires:
        cell_m = fire.landscape.cell_m
        for before, after, weather in _steps(fire):
            body, clearance, spots = _find_spots(before, after, cell_m)
            if not len(burned := np.argwhere(body & ~before)):
                continue
            observed.extend(spots)
            draws, burned_ha = rng.uniform(1e-6, 1, (2, THROWS)), len(burned) * fire.landscape.cell_ha
            flight, number = jax.device_get(_fly(draws, weather.wind, weather.wind_absent, burned_ha))
            landed = rng.choice(burned, THROWS) + np.round(flight * DISTANCES_M[:, None, None] / cell_m).astype(int)
            gaps.append(ndimage.map_coordinates(clearance, np.moveaxis(landed, -1, 0), order=0, cval=np.inf))
            numbers.append(number)
    if not observed:
        return settings.model_copy(update={"ember_rate": 0.0})
    gap = np.stack(gaps, axis=1)  # (distances, steps, throws)
    clear = (gap >= MIN_GAP_M) & (gap <= MAX_GAP_M)
    thrown = np.minimum(np.outer(RATES, numbers), MAX_EMBERS)  # (rates, steps)
    rates = abs(clear.mean(axis=2) @ thrown.T - len(observed)).argmin(axis=1)
    weights = clear * thrown[rates][..., None]
    medians = [
        np.quantile(one, 0.5, weights=weight, method="inverted_cdf") if weight.any() else np.inf
        for one, weight in zip(gap, weights, strict=True)
    ]
    best = np.argmin(abs(np.log(np.array(medians) / np.median(observed))))
    found = {"ember_rate": float(f"{RATES[rates[best]]:.2g}"), "ember_distance_m": float(f"{DISTANCES_M[best]:.2g}")}
    return settings.model_copy(update=found)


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
