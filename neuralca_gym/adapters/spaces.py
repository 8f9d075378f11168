"""The Gymnasium spaces of a task, and the checks on what users pass in."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from neuralca_gym.data.wind import to_vectors
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_BATCH_CELLS, MAX_DRYNESS, MAX_WIND_MS, check_limit
from neuralca_gym.model.window import Shape
from neuralca_gym.task.actions import CHOICES, action_shape
from neuralca_gym.task.config import Rules
from neuralca_gym.task.observation import CHANNELS, MAP_SIDE, VECTOR_BOUND, VECTOR_SIZE
from neuralca_gym.task.openings import RecordedOpening, Start
from neuralca_gym.task.task import Task

WEATHER_BOUNDS = {"wind_ms": (0, MAX_WIND_MS), "wind_from_deg": (0, 360), "dryness": (0, MAX_DRYNESS)}


def observation_space() -> spaces.Dict:
    return spaces.Dict(
        map=spaces.Box(0, 255, (len(CHANNELS), MAP_SIDE, MAP_SIDE), np.uint8),
        vector=spaces.Box(-VECTOR_BOUND, VECTOR_BOUND, (VECTOR_SIZE,), np.float32),
    )


def action_space(rules: Rules) -> spaces.Space:
    if rules.actions == "divisions":
        return spaces.MultiDiscrete(np.full(action_shape(rules), CHOICES))
    return spaces.Box(-1, 1, action_shape(rules), np.float32)


def check_batch(count: Any, grid: Shape) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"The number of environments must be a whole number from 1 up, not {count!r}.")
    # However small its grid, an environment has an observation of MAP_SIDE cells a side.
    cells = int(count) * max(grid[0] * grid[1], MAP_SIDE**2)
    check_limit(f"Cells in {count} environments of {grid[0]} x {grid[1]}", cells, MAX_BATCH_CELLS)


def checked_actions(actions: Any, rules: Rules, batch: tuple[int, ...] = ()) -> np.ndarray:
    """The actions as the task takes them, or an error that says how they leave the action space."""
    values, shape = _numbers("action", actions), (*batch, *action_shape(rules))
    if values.shape != shape:
        raise InputError(f'action has shape {values.shape}; with actions="{rules.actions}" it must be {shape}.')
    if rules.actions == "divisions":
        valid, wanted = (
            (values >= 0) & (values < CHOICES) & (values == values.round()),
            f"a whole number from 0 to {CHOICES - 1}",
        )
    else:
        valid, wanted = abs(values) <= 1, "from -1 to 1"
    if not valid.all():
        raise InputError(f"action holds {values[~valid][0]:g}; each entry must be {wanted}.")
    return values.astype(np.int32 if rules.actions == "divisions" else np.float32)


def checked_start(options: Mapping[str, Any] | None, task: Task) -> Start:
    """The `options` of a reset."""
    options = options or {}
    allowed = ("weather",) if isinstance(task.opening, RecordedOpening) else Start._fields
    for name in options:
        if name not in allowed:
            raise InputError(f"Unknown reset option {name!r}. This environment takes {', '.join(allowed)}.")
    ignition, perimeter, weather = (options.get(name) for name in Start._fields)
    if ignition is not None and perimeter is not None:
        raise InputError("Give the reset option ignition or perimeter, not both.")
    if ignition is not None:
        cell = _numbers("ignition", ignition)
        if cell.shape != (2,) or not ((cell >= 0) & (cell < task.grid) & (cell == cell.round())).all():
            raise InputError(f"ignition = {ignition!r} must be the (row, column) of a cell on the {task.grid} map.")
        ignition = cell.astype(np.int32)
    if perimeter is not None:
        cells = _numbers("perimeter", perimeter)
        if cells.shape != task.grid or not np.isin(cells, (0, 1)).all() or not cells.any():
            raise InputError(f"perimeter must be a {task.grid} array of 0 and 1, with at least one 1.")
        perimeter = cells > 0
    return Start(ignition, perimeter, None if weather is None else _weather_table(weather, task.rules.horizon_days + 1))


def _weather_table(weather: Any, days: int) -> np.ndarray:
    if not isinstance(weather, Mapping) or set(weather) != set(WEATHER_BOUNDS):
        raise InputError(f"weather must be a dict of {', '.join(WEATHER_BOUNDS)}: each a number, or a list by day.")
    columns = []
    for name, (low, high) in WEATHER_BOUNDS.items():
        by_day = np.atleast_1d(_numbers(f"weather's {name}", weather[name]))
        if by_day.ndim > 1 or not by_day.size or not ((by_day >= low) & (by_day <= high)).all():
            raise InputError(f"weather's {name} must be a number, or a list by day, from {low} to {high:g}.")
        columns.append(by_day[np.minimum(np.arange(days), len(by_day) - 1)])
    speed, bearing, dryness = columns
    return np.column_stack([to_vectors(speed, bearing), dryness]).astype(np.float32)


def _numbers(name: str, value: Any) -> np.ndarray:
    try:
        return np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, not {value!r:.60}.") from None
