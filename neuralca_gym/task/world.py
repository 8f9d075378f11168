"""Builds a Task from a configuration, and keeps the landscapes that it is drawn on."""

import math
from dataclasses import dataclass
from functools import lru_cache

import jax
import jax.numpy as jnp
import numpy as np
from flax.serialization import to_bytes
from numpy.typing import NDArray

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_landscape, read_on_grid
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import CELL_M, Landscape
from neuralca_gym.data.values import settlements
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_GRID_CELLS, check_limit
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
SLACK = 256  # cells of 30 m by which a generated landscape is wider than the map, so that windows vary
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
        landscapes, site = _generated(config.size, config.cell_m, config.split, _Weights(model))
    else:
        cells = Coarsening(read_landscape(config.landscape), config.cell_m)
        landscapes, site = (cells.landscape,), real_site(model, cells, config)
    shape = landscapes[0].shape
    grid = min(config.size[0], shape[0]), min(config.size[1], shape[1])
    return World(Task(model.replace(outlook=None), site, DrawnOpening(shape), config.rules, grid), landscapes)


def task_model(config: TaskConfig) -> Model:
    model = load_model(None if config.model is None else str(config.model))
    return model if config.incident.spotting else model.with_settings(ember_rate=0)


def real_site(model: Model, cells: Coarsening, config: TaskConfig) -> Site:
    landscape = cells.landscape
    if min(landscape.shape) < MIN_SIDE:
        raise InputError(
            f"{landscape.name} has {landscape.shape} cells of {landscape.cell_m:g} m; "
            f"a task needs at least {MIN_SIDE} a side."
        )
    values = settlements(cells.fine) if config.values is None else read_on_grid(config.values, cells.fine)
    return make_site(model, (landscape,), [cells.total(values)])


def make_site(model: Model, landscapes: tuple[Landscape, ...], values: list[NDArray[np.float32]]) -> Site:
    groups = np.concatenate([fuel_groups(landscape) for landscape in landscapes])
    slope = np.concatenate([landscape.slope for landscape in landscapes])
    hectares = [np.full(one.shape, one.cell_ha, "f4") if one.fuel_ha is None else one.fuel_ha for one in landscapes]
    site = Site(
        ground=prepare_stack(model, landscapes, (len(landscapes), *landscapes[0].shape)),
        line_hours=line_hours(groups, slope, landscapes[0].cell_m),  # type: ignore[arg-type]
        fuel_kg_m2=FUEL_BURNED_KG_M2.astype(np.float32)[groups],
        values=np.concatenate(values),  # type: ignore[arg-type]
        hectares=np.concatenate(hectares),  # type: ignore[arg-type]
        rim=np.concatenate([landscape.rim for landscape in landscapes]),  # type: ignore[arg-type]
    )
    return jax.tree.map(jnp.asarray, site)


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
def _generated(size: Shape, cell_m: float, split: str, weights: _Weights) -> tuple[tuple[Landscape, ...], Site]:
    """Ground is always generated on 30 m cells, so that its roads and patches keep their size in metres."""
    ratio = cell_m / CELL_M
    slack = SLACK if max(size) * ratio <= MAX_SIDE_WITH_SLACK else 0
    rows, columns = (math.ceil(side * ratio) + slack for side in size)
    check_limit(f"Cells of 30 m under {size[0]} x {size[1]} of {cell_m:g} m", rows * columns, MAX_GRID_CELLS)
    count = int(np.clip(POOL_CELLS * min(ratio, 4) // (rows * columns), 1, POOL_SIZE))
    landscapes, values = [], []
    for index in range(count):
        cells = Coarsening(generate_landscape(FIRST_SEED[split] + index, (rows, columns)), cell_m)
        landscapes.append(cells.landscape)
        values.append(cells.total(settlements(cells.fine)))
    return tuple(landscapes), make_site(weights.model, tuple(landscapes), values)
