"""Run a fire over a landscape, day by day, with nobody fighting it."""

from collections.abc import Iterable, Iterator
from functools import partial

import jax

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.day import Weather, burn_day, day_rates
from neuralca_gym.model.network import Ground
from neuralca_gym.model.terrain import MARGIN
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Shape, bounding_box, crop, holds, paste, place, window_shapes

RIM = MARGIN + 1  # a convolved wind is wrong within MARGIN cells of a window's rim


def simulate(
    model: Model, ground: Ground, fire: FireState, weather: Iterable[Weather], seed: int = 0
) -> Iterator[FireState]:
    """The fire after each day of `weather`."""
    grid = fire.unburned.shape[0], fire.unburned.shape[1]
    box = _extent(fire)
    for day, today in enumerate(weather):
        for shape in window_shapes(box, RIM, grid):
            after, reach, held = _day(model, ground, fire, box, today, seed, day, shape)
            if held:
                break
        fire, box = after, reach
        yield fire


@jax.jit
def _extent(fire: FireState) -> jax.Array:
    return bounding_box(fire.unburned < 1)


@partial(jax.jit, static_argnames="shape")
def _day(
    model: Model,
    ground: Ground,
    fire: FireState,
    box: jax.Array,
    weather: Weather,
    seed: int,
    day: int,
    shape: Shape,
) -> tuple[FireState, jax.Array, jax.Array]:
    grid = fire.unburned.shape[0], fire.unburned.shape[1]
    origin = place(box, shape, grid)
    ground, near, weather = crop((ground, fire, weather), origin, shape)
    rates = day_rates(model, ground, weather)
    key = jax.random.fold_in(jax.random.key(seed), day)
    near, reach = burn_day(key, near, rates, weather, ground.burnable, model.settings)
    held = holds(origin, shape, reach + origin, RIM, grid)
    return paste(fire, near, origin), _extent(near) + origin, held
