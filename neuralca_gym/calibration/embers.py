"""The ember settings that reproduce the spot fires in observed perimeters.

A spot fire is a patch of new burn that touches nothing burned before. The model's embers are thrown from each step's
observed burn, and those that land clear of the fire are its spot fires. The search picks the flight distance whose
spots lie as far out as the observed ones, and then the rate that gives as many.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.fire import Fire
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import Embers, throw_embers

DISTANCES_M = (100.0, 150.0, 200.0, 300.0, 450.0, 700.0, 1000.0, 1500.0)
RATES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, 7.5, 10.0)
MIN_SPOT_CELLS = 4  # anything smaller may be an artefact of the perimeter's rasterisation
MIN_GAP_CELLS = 2.0
THROWS = 64


def search_embers(fires: Sequence[Fire], settings: Settings) -> Settings:
    observed: list[float] = []
    gaps: list[NDArray] = []  # for each step, (distances, throws)
    alight: list[NDArray] = []  # for each step, (rates, throws)
    for fire in fires:
        for start, (before, after) in enumerate(zip(fire.burned, fire.burned[1:], strict=False)):
            body, clearance, spots = _find_spots(before, after)
            observed.extend(spots)
            weather = Weather.of(fire.wind.on(fire.dates[start]))
            cells, lit = _throw(jax.random.key(len(gaps)), before, body, weather)
            landed = np.clip(cells, 0, np.array(before.shape) - 1)
            gaps.append(clearance[landed[..., 0], landed[..., 1]])
            alight.append(np.asarray(lit))
    if not observed:
        return settings.model_copy(update={"ember_rate": 0.0})
    gap, lit = np.concatenate(gaps, axis=1), np.concatenate(alight, axis=1)
    clear = gap >= MIN_GAP_CELLS
    medians = [np.median(row[kept]) if kept.any() else np.inf for row, kept in zip(gap, clear & lit[-1], strict=True)]
    best = np.argmin(abs(np.log(np.array(medians) / np.median(observed))))
    counts = (lit & clear[best]).sum(axis=1) / THROWS
    rate = RATES[np.argmin(abs(counts - len(observed)))]
    return settings.model_copy(update={"ember_rate": rate, "ember_distance_m": DISTANCES_M[best]})


def _find_spots(before: NDArray[np.bool_], after: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray, list[float]]:
    """The fire without its spots, each cell's distance from that, and the distance of each spot's middle."""
    labels, count = ndimage.label(after, np.ones((3, 3)))
    attached = np.bincount(labels[before], minlength=count + 1) > 0
    body = attached[labels] & after
    clearance = ndimage.distance_transform_edt(~body)
    detached = after & ~body
    sizes = np.bincount(labels[detached])
    middles = np.bincount(labels[detached], clearance[detached]) / np.maximum(sizes, 1)
    return body, clearance, list(middles[(sizes >= MIN_SPOT_CELLS) & (middles >= MIN_GAP_CELLS)])


@jax.jit
def _throw(key: jax.Array, before: jax.Array, after: jax.Array, weather: Weather) -> tuple[jax.Array, jax.Array]:
    """Where the same embers land at each of DISTANCES_M, and which of them are alight at each of RATES."""

    def throw(rate: jax.Array, distance: jax.Array) -> Embers:
        settings = Settings().model_copy(update={"ember_rate": rate, "ember_distance_m": distance})
        return jax.vmap(
            lambda one: throw_embers(one, ignite(before), ignite(after), weather.wind, weather.wind_absent, settings)
        )(jax.random.split(key, THROWS))

    # The distance decides only where they land, and the rate only which are alight.
    cells = jax.vmap(throw, (None, 0))(jnp.ones(()), jnp.array(DISTANCES_M)).cells
    alight = jax.vmap(throw, (0, None))(jnp.array(RATES), jnp.ones(())).alight
    return cells.reshape(len(DISTANCES_M), -1, 2), alight.reshape(len(RATES), -1)
