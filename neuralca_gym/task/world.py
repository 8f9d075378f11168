"""Builds a Task from a configuration, and keeps the landscapes that it is drawn on."""

from dataclasses import dataclass
from functools import lru_cache

import jax.numpy as jnp
import numpy as np
from flax.serialization import to_bytes
from numpy.typing import NDArray

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_landscape, read_on_grid
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.values import settlements
from neuralca_gym.errors import InputError
from neuralca_gym.model.ground import prepare_stack
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Shape
from neuralca_gym.task.config import MIN_SIDE, TaskConfig
from neuralca_gym.task.openings import DrawnOpening
from neuralca_gym.task.resources import FUEL_BURNED_KG_M2, fuel_groups, line_hours
from neuralca_gym.task.state import Site
from neuralca_gym.task.task import Task

FIRST_SEED = {"train": 0, "test": 1000}  # of the generator
POOL_SIZE = 12  # landscapes; fewer where they are large
POOL_CELLS = POOL_SIZE * 384**2
SLACK = 256  # cells by which a generated landscape is wider than the map, so that windows vary
MAX_SIDE_WITH_SLACK = 1024


@dataclass(frozen=True, eq=False)
class World:
    task: Task
    landscapes: tuple[Landscape, ...]  # in the order of the task's Site
    fire: Fire | None = None  # a real one
    start: int = 0  # index of its observation on day 0

    def map_at(self, offset: tuple[int, ...]) -> tuple[Landscape, NDArray[np.float32]]:
        """The landscape and the values at risk of the episode with this offset."""
        (row, left), (rows, columns) = offset, self.task.grid
        index, top = divmod(row, self.landscapes[0].shape[0])
        values = np.asarray(self.task.site.values)[row : row + rows, left : left + columns]
        return self.landscapes[index].crop(top, left, rows, columns), values


def suppression_world(config: TaskConfig) -> World:
    model = task_model(config)
    if config.landscape is None:
        if config.values is not None:
            raise InputError("values= needs landscape=: a raster has no place on generated ground.")
        landscapes, site = _generated(config.size, config.split, _Weights(model))
    else:
        landscapes = (read_landscape(config.landscape),)
        site = real_site(model, landscapes[0], config)
    shape = landscapes[0].shape
    grid = min(config.size[0], shape[0]), min(config.size[1], shape[1])
    return World(Task(model, site, DrawnOpening(shape), config.rules, grid), landscapes)


def task_model(config: TaskConfig) -> Model:
    model = load_model(None if config.model is None else str(config.model))
    return model if config.incident.spotting else model.with_settings(ember_rate=0)


def real_site(model: Model, landscape: Landscape, config: TaskConfig) -> Site:
    if min(landscape.shape) < MIN_SIDE:
        raise InputError(f"{landscape.name} has {landscape.shape} cells; a task needs at least {MIN_SIDE} a side.")
    values = settlements(landscape) if config.values is None else read_on_grid(config.values, landscape)
    return make_site(model, (landscape,), [values])


def make_site(model: Model, landscapes: tuple[Landscape, ...], values: list[NDArray[np.float32]]) -> Site:
    ground = prepare_stack(model, landscapes, (len(landscapes), *landscapes[0].shape))
    groups = np.concatenate([fuel_groups(landscape) for landscape in landscapes])
    return Site(
        ground=ground,
        line_hours=jnp.asarray(line_hours(groups, np.concatenate([landscape.slope for landscape in landscapes]))),
        fuel_kg_m2=jnp.asarray(FUEL_BURNED_KG_M2.astype(np.float32)[groups]),
        values=jnp.concatenate(values),
    )


class _Weights(bytes):
    """A model as a cache key: equal when the ground that it prepares is."""

    model: Model

    def __new__(cls, model: Model) -> "_Weights":
        key = super().__new__(
            cls, to_bytes(model.params) + model.with_settings(ember_rate=0).settings.model_dump_json().encode()
        )
        key.model = model
        return key


@lru_cache(maxsize=2)  # a training and a test pool, shared by every environment in the process
def _generated(size: Shape, split: str, weights: _Weights) -> tuple[tuple[Landscape, ...], Site]:
    slack = SLACK if max(size) <= MAX_SIDE_WITH_SLACK else 0
    shape = size[0] + slack, size[1] + slack
    count = int(np.clip(POOL_CELLS // (shape[0] * shape[1]), 1, POOL_SIZE))
    landscapes = tuple(generate_landscape(FIRST_SEED[split] + index, shape) for index in range(count))
    return landscapes, make_site(weights.model, landscapes, [settlements(landscape) for landscape in landscapes])
