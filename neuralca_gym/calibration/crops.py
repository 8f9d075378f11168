"""Training examples of one fixed shape, cut round the moving front, so that work follows the front and not the map."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from jax.typing import ArrayLike
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, distance_transform_edt

from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.evidence import front_of
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import Terrain, read_terrain

SIDE = 48
COVERED = 22  # a crop stands for the front within this many cells of its centre
SURROUND = 24  # cells beyond the crop in which other stretches of front are looked for
SPEED_RANGE = (2.0, 25.0)  # cells a step; each step's errors are measured against its own speed, within this
EDGE_CELLS = 0.9  # p_fire falls by a factor of e over this distance ahead of the automaton's front
SYMMETRIES = 8


class Step(NamedTuple):
    """From one observation of a fire to the next."""

    fire: Fire
    start: int  # the first of the two observations
    active: NDArray[np.intp]  # (cells, 2) rows and columns of the front where the fire had just grown
    speed: float  # cells that this front advanced on average, within SPEED_RANGE
    days: int
    wind: NDArray[np.float32] | None  # the mean over those days: (2,), or (cells, 2) at the active cells


class Crop(NamedTuple):
    terrain: Terrain
    wind: ArrayLike  # (2,) m/s at the centre
    wind_absent: ArrayLike
    before: ArrayLike  # (SIDE, SIDE) p_fire at the start
    burning: ArrayLike  # (SIDE, SIDE) bool: where that is still burning
    after: ArrayLike  # (SIDE, SIDE) bool: burned at the end
    weight: ArrayLike  # (SIDE, SIDE) in the loss; 0 where the nearest front is idle or outside the crop
    step: ArrayLike  # index among all steps


def list_steps(fires: Sequence[Fire]) -> list[Step]:
    """Every step in which a fire grew and has a front."""
    steps = []
    for fire in fires:
        fresh = fire.burned[0]
        for start in range(len(fire.dates) - 1):
            before, after = fire.burned[start : start + 2]
            growth = after & ~before
            if not growth.any():
                continue
            active = np.argwhere(front_of(before) & binary_dilation(fresh, iterations=2))
            fresh = growth
            if len(active):
                days = (fire.dates[start + 1] - fire.dates[start]).days
                # A front lengthens as it grows, which matters for a small fire.
                length = (len(active) + np.sqrt(len(active) ** 2 + 4 * np.pi * growth.sum())) / 2
                speed = float(np.clip(growth.sum() / length, *SPEED_RANGE))
                steps.append(Step(fire, start, active, speed, days, _mean_wind(fire, start, days, active)))
    return steps


def cover_fronts(steps: Sequence[Step], rng: np.random.Generator) -> list[tuple[int, int]]:
    """(step, index of an active cell) for the centres of crops that cover every front, shuffled."""
    centres = []
    for index, step in enumerate(steps):
        left = rng.permutation(len(step.active))
        while len(left):
            centres.append((index, int(left[0])))
            left = left[abs(step.active[left] - step.active[left[0]]).max(axis=1) > COVERED]
    return [centres[index] for index in rng.permutation(len(centres))]


def cut_crop(steps: Sequence[Step], index: int, centre: int, settings: Settings) -> Crop:
    step = steps[index]
    corner = step.active[centre] - SIDE // 2
    wide = np.arange(-SURROUND, SIDE + SURROUND)
    rows, columns = (
        (start + wide).clip(0, side - 1) for start, side in zip(corner, step.fire.landscape.shape, strict=True)
    )
    before, after = step.fire.burned[step.start : step.start + 2, rows[:, None], columns]
    cells = step.active - corner
    active = np.zeros_like(before)
    active[tuple(cells[((cells >= 0) & (cells < SIDE)).all(axis=1)].T + SURROUND)] = True
    inner = slice(SURROUND, -SURROUND), slice(SURROUND, -SURROUND)
    distance, nearest = distance_transform_edt(~before, return_indices=True)
    terrain = read_terrain(step.fire.landscape, settings, (corner[0], corner[1], SIDE, SIDE))
    scored = (active[tuple(nearest)] & ~before)[inner] & np.asarray(terrain.burnable)
    # A run starts from a sharp first perimeter. Later ones are the middle of a soft front, and without its leading edge
    # the fire would start late and the fit would make it too fast.
    edge = (step.start > 0) * scored * 0.5 * np.exp((0.5 - distance[inner]) / EDGE_CELLS)
    wind = np.zeros(2, np.float32) if step.wind is None else step.wind if step.wind.ndim == 1 else step.wind[centre]
    return Crop(
        terrain=terrain,
        wind=wind,
        wind_absent=step.wind is None,
        before=(before[inner] + edge).astype(np.float32),
        burning=binary_dilation(active[inner], np.ones((3, 3), bool)) & before[inner] | scored,
        after=after[inner],
        weight=scored / np.float32(SIDE * step.speed),
        step=index,
    )


def turn(crop: Crop, symmetry: int) -> Crop:
    """One of the square's SYMMETRIES, applied to fields and vectors alike. A few fires cannot teach compass quirks."""
    flip_rows, flip_columns, transpose = (bool(symmetry & bit) for bit in (1, 2, 4))

    def field(array: ArrayLike) -> np.ndarray:
        flipped = np.asarray(array)[:: -1 if flip_rows else 1, :: -1 if flip_columns else 1]
        return flipped.swapaxes(0, 1) if transpose else flipped

    def vector(east_north: ArrayLike) -> np.ndarray:
        flipped = np.asarray(east_north) * np.array([-1 if flip_columns else 1, -1 if flip_rows else 1], np.float32)
        return -flipped[..., ::-1] if transpose else flipped

    channels = field(crop.terrain.channels).copy()
    channels[..., 2:4] = vector(channels[..., 2:4])
    upslope = np.moveaxis(vector(field(np.moveaxis(np.asarray(crop.terrain.upslope), 0, -1))), -1, 0)
    terrain = crop.terrain._replace(
        channels=channels, fuel=field(crop.terrain.fuel), upslope=upslope, burnable=field(crop.terrain.burnable)
    )
    before, burning, after, weight = map(field, (crop.before, crop.burning, crop.after, crop.weight))
    return Crop(terrain, vector(crop.wind), crop.wind_absent, before, burning, after, weight, crop.step)


def _mean_wind(fire: Fire, start: int, days: int, cells: NDArray[np.intp]) -> NDArray[np.float32] | None:
    winds = (fire.wind.on(fire.dates[start] + timedelta(day)) for day in range(days))
    known = [wind if wind.ndim == 1 else wind[:, cells[:, 0], cells[:, 1]].T for wind in winds if wind is not None]
    return np.mean(known, axis=0) if known else None
