"""Run a fire over a landscape, day by day, with nobody fighting it.

The whole grid stays in NumPy. Each block of micro-steps works on a window round what is burning, in one of a few shapes
that do not depend on the grid, so a new fire seldom compiles anything.
"""

from collections.abc import Iterable, Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.model.day import Weather, burn_block, die_down
from neuralca_gym.model.network import Ground
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.spotting import Embers, land_embers, throw_embers
from neuralca_gym.model.terrain import MARGIN
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Cutout

RIM = MARGIN + 1  # a convolved wind is wrong within MARGIN cells of a window's rim

_burn_block = fast_jit()(burn_block)
_land_embers = jax.jit(land_embers)


def simulate(
    model: Model, ground: Ground, fire: FireState, weather: Iterable[Weather], seed: int = 0
) -> Iterator[FireState]:
    """The fire after each day of `weather`."""
    settings, model = model.settings, model.for_spreading()
    ground, fire = jax.tree.map(np.asarray, (ground, fire))
    for day, today in enumerate(weather):
        before, fire, today = fire, jax.tree.map(np.array, fire), jax.tree.map(np.asarray, today)
        left = np.float32(1)
        while left > 0 and (window := Cutout.round(fire.burning > 0, settings.micro_steps + RIM)):
            near, left = _burn_block(model, *window.cut((ground, today, fire)), left)
            window.put(fire, near)
        if window := Cutout.round((fire.burning > 0) | (fire.unburned < before.unburned), 1):
            key = jax.random.fold_in(jax.random.key(seed), day)
            near, embers = _end_day(key, *window.cut((before, fire, ground, today)), settings)
            window.put(fire, near)
            _spot(fire, np.asarray(embers.cells)[np.asarray(embers.alight)] + window.origin, ground)
        yield fire


@partial(jax.jit, static_argnames="settings")
def _end_day(
    key: jax.Array, before: FireState, after: FireState, ground: Ground, weather: Weather, settings: Settings
) -> tuple[FireState, Embers]:
    embers = throw_embers(key, before, after, weather.wind, weather.wind_absent, ground.cell_m, settings)
    return die_down(after, ground, weather.dryness, settings), embers


def _spot(fire: FireState, cells: np.ndarray, ground: Ground) -> None:
    """Land embers in place, each in a window of its one cell."""
    for cell in cells[((cells >= 0) & (cells < fire.burning.shape)).all(axis=1)]:
        window, ember = Cutout(cell, (1, 1)), Embers(jnp.zeros((1, 2), int), jnp.ones(1, bool))
        window.put(fire, _land_embers(window.cut(fire), ember, window.cut(ground.burnable)))
