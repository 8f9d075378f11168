"""Runs a batch of episodes of one task, NumPy in and NumPy out. Every stateful interface goes through it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.vector.utils import create_empty_array
from numpy.typing import NDArray

from neuralca_gym.adapters.spaces import check_batch, checked_actions, observation_space
from neuralca_gym.errors import InputError
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.model.window import Shape, window_shapes
from neuralca_gym.task.actions import action_shape
from neuralca_gym.task.chance import next_episode_key
from neuralca_gym.task.config import REACH
from neuralca_gym.task.observation import Observation
from neuralca_gym.task.openings import Start
from neuralca_gym.task.state import State
from neuralca_gym.task.task import NOTHING_FIXED, Outcome, Task

CACHE_CELLS = 128 * 128  # a CPU core's cache holds the rates of about this many cells
KINDS = {"terminated": bool, "truncated": bool, "contained": bool, "escaped": bool, "day": int}  # the rest are floats

Mask = NDArray[np.bool_]


class Report(NamedTuple):
    """Fresh arrays, each with one row for each episode."""

    observation: Observation
    reward: NDArray[np.float64]
    terminated: Mask
    truncated: Mask
    info: dict[str, np.ndarray]

    def info_of(self, index: int) -> dict[str, Any]:
        info = {name: values[index].item() for name, values in self.info.items()}
        if info.get("iou", 0) < 0:
            del info["iou"]
        return info

    def observation_of(self, index: int) -> Observation:
        return {name: values[index].copy() for name, values in self.observation.items()}


def key_of(seed: int) -> NDArray[np.uint32]:
    """The data of `jax.random.key(seed)`, for seeds of any size."""
    return np.array([(int(seed) >> 32) & 0xFFFFFFFF, int(seed) & 0xFFFFFFFF], np.uint32)


class Runner:
    """One vmapped program runs the batch in slices: one for each accelerator, or cache-sized ones on all CPU cores."""

    def __init__(self, task: Task, count: int) -> None:
        check_batch(count, task.grid)
        cells = task.grid[0] * task.grid[1]
        devices = jax.local_devices()
        largest = max(1, CACHE_CELLS // cells if devices[0].platform == "cpu" else count // len(devices))
        self.task, self.count = task, count
        self._size = next(size for size in range(min(largest, count), 0, -1) if count % size == 0)
        self._tasks = [jax.device_put(task, device) for device in devices[: count // self._size]]
        self._states: dict[int, State] = {}  # by slice
        self._observation: Observation = {
            name: create_empty_array(box, count) for name, box in observation_space().items()
        }
        self._names = (*Outcome._fields[:-1], *task.info_names)
        self._numbers = np.zeros((count, len(self._names)))  # packed, for one transfer a slice
        self._no_actions = checked_actions(np.zeros((self._size, *action_shape(task.rules))), task.rules, (self._size,))
        self._everyone = np.ones(count, bool)
        self.started = np.zeros(count, bool)

    def reset(self, seeds: Sequence[int | None], mask: Mask | None = None, start: Start = NOTHING_FIXED) -> None:
        """Begin the masked episodes. One with no seed follows from the episode before it, or else from chance."""
        mask = self._everyone if mask is None else mask

        def reset_slice(index: int, rows: slice) -> None:
            task, before = self._task_of(index), self._states.get(index)
            if before is None:
                keys = np.random.default_rng().integers(2**32, size=(self._size, 2), dtype=np.uint32)
            else:
                keys = np.array(_following_keys(before.episode.key))
            for row, seed in enumerate(seeds[rows]):
                if seed is not None:
                    keys[row] = key_of(seed)
            fresh = _begin(task, keys, start)
            self._states[index] = fresh if before is None or mask[rows].all() else _merge(mask[rows], fresh, before)
            self._look(index, rows)

        self._each_slice(reset_slice, mask)
        self.started |= mask

    def step(self, actions: np.ndarray, mask: Mask | None = None) -> None:
        """A day in each of the masked episodes."""
        mask = self._everyone if mask is None else mask
        if not self.started[mask].all():
            raise InputError("Call reset() before step().")

        def step_slice(index: int, rows: slice) -> None:
            waiting = mask[rows]
            for window in self._windows(index):
                if not (waiting := self._run(index, rows, actions[rows], waiting, window)).any():
                    break

        self._each_slice(step_slice, mask)

    def report(self) -> Report:
        info: dict[str, np.ndarray] = {
            name: column.astype(KINDS.get(name, float))
            for name, column in zip(self._names, self._numbers.T, strict=True)
        }
        observation = {name: values.copy() for name, values in self._observation.items()}
        return Report(observation, info.pop("reward"), info.pop("terminated"), info.pop("truncated"), info)

    def get_state(self, episode: int) -> State:
        """A NumPy copy, which later steps leave alone."""
        if not self.started[episode]:
            raise InputError("Call reset() first.")
        index, row = divmod(episode, self._size)
        return jax.tree.map(lambda field: np.array(np.asarray(field)[row]), self._states[index])

    def set_state(self, episode: int, state: State) -> None:
        index, row = divmod(episode, self._size)
        expected = self.task.grid, (self.task.rules.horizon_days + 1, 3)
        if not isinstance(state, State) or (state.fire.burning.shape, state.episode.weather.shape) != expected:
            raise InputError("This state is not from get_state() of an environment with the same size and horizon.")
        device = next(iter(self._task_of(index).site.values.devices()))
        copies = jax.device_put(
            jax.tree.map(lambda field: np.repeat(np.asarray(field)[None], self._size, 0), state), device
        )
        before = self._states.get(index)
        self._states[index] = copies if before is None else _merge(np.arange(self._size) == row, copies, before)
        self._look(index, slice(index * self._size, (index + 1) * self._size))
        self.started[episode] = True

    def _task_of(self, index: int) -> Task:
        return self._tasks[index % len(self._tasks)]

    def _windows(self, index: int) -> list[Shape]:
        grid = self.task.grid
        return [grid] if grid[0] * grid[1] <= CACHE_CELLS else list(window_shapes(self._states[index].box, REACH, grid))

    def _look(self, index: int, rows: slice) -> None:
        self._run(index, rows, self._no_actions, np.zeros(self._size, bool), self._windows(index)[0])

    def _run(self, index: int, rows: slice, actions: np.ndarray, mask: Mask, window: Shape) -> Mask:
        """Advance the masked episodes of a slice and observe them all. Returns those that outgrew the window."""
        self._states[index], outgrown, observation, numbers = _advance_and_observe(
            self._task_of(index), self._states[index], actions, mask, window
        )
        for name, values in observation.items():
            self._observation[name][rows] = values
        self._numbers[rows] = numbers
        return np.asarray(outgrown)

    def _each_slice(self, work: Callable[[int, slice], None], mask: Mask) -> None:
        indices = np.flatnonzero(mask.reshape(-1, self._size).any(axis=1)).tolist()
        slices = [slice(index * self._size, (index + 1) * self._size) for index in indices]
        list((_threads().map if len(indices) > 1 else map)(work, indices, slices))


@cache
def _threads() -> ThreadPoolExecutor:
    """JAX lets go of the interpreter's lock while a program runs."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores, "neuralca")


def _over_slice(function: Callable[..., Any], *batched: Any) -> Any:
    """vmap, except that a slice of one keeps plain slicing, which XLA does in place, instead of gathers."""
    if len(jax.tree.leaves(batched)[0]) > 1:
        return jax.vmap(function)(*batched)
    return jax.tree.map(lambda field: field[None], function(*jax.tree.map(lambda field: field[0], batched)))


@jax.jit
def _merge(mask: jax.Array, chosen: State, other: State) -> State:
    return jax.vmap(lambda take, new, old: jax.tree.map(partial(jnp.where, take), new, old))(mask, chosen, other)


@jax.jit
def _following_keys(keys: jax.Array) -> jax.Array:
    return jax.vmap(next_episode_key)(keys)


@fast_jit()
def _begin(task: Task, keys: jax.Array, start: Start) -> State:
    return _over_slice(lambda key: task.begin(key, start), keys)


@fast_jit(static_argnames="window", donate_argnames="states")
def _advance_and_observe(
    task: Task, states: State, actions: jax.Array, mask: jax.Array, window: Shape
) -> tuple[State, jax.Array, Observation, jax.Array]:
    """Resets use it too, with an empty mask. One program is called, compiled and given fresh memory only once."""

    def advance(_: int, before: tuple[State, jax.Array]) -> tuple[State, jax.Array]:
        after, held = _over_slice(lambda state, action: task.advance(state, action, window), before[0], actions)
        return (after if len(mask) == 1 else _merge(mask, after, before[0])), mask & ~held

    def look(state: State) -> tuple[Observation, jax.Array]:
        *ending, info = task.outcome(state, window)
        return task.observe(state, window), jnp.stack([*ending, *(info[name] for name in task.info_names)])

    # A loop of one turn or none updates the state in place, where a conditional copies it.
    states, outgrown = jax.lax.fori_loop(0, mask.any().astype(jnp.int32), advance, (states, mask))
    observations, numbers = _over_slice(look, states)
    return states, outgrown, observations, numbers
