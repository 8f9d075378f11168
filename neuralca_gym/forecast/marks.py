"""What an analyst knows beyond the perimeters: the active edge, the line that is held, and what fire cannot cross."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.landscape import BARREN, UNKNOWN_FUEL, Landscape
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.evidence import front_of
from neuralca_gym.forecast.scores import Mask

TOLERANCE_M = 120.0  # a line is seldom drawn exactly on the perimeter

MarkSource = str | Path | Mask | None  # a vector file, or a mask on the fire's grid


class Marks(NamedTuple):
    landscape: Landscape  # in which lines and barriers do not burn
    alight: Mask | None  # where the perimeter may be burning, if not everywhere
    edge: Mask | None  # where it is said to be


def read_marks(
    fire: Fire, active_edge: MarkSource, held_line: MarkSource, barriers: MarkSource, notes: list[str]
) -> Marks:
    """`fire` has the known observations only."""
    landscape, perimeter = fire.landscape, fire.burned[-1]
    edge = _cells("active_edge", active_edge, landscape, notes)
    held = _cells("held_line", held_line, landscape, notes, filled=False)
    blocked = _cells("barriers", barriers, landscape, notes)
    alight = None
    if edge is not None:
        alight = edge = _beside(edge, landscape) & perimeter
        if not (edge & front_of(perimeter, ~perimeter)).any():
            raise InputError(f"active_edge is not within {TOLERANCE_M:g} m of the perimeter of {fire.dates[-1]}.")
    if held is not None:
        blocked = held if blocked is None else held | blocked
        # A line may lie just inside the perimeter, and the burned cells beyond it must not carry the fire on.
        alight = ~_beside(held, landscape) & (True if alight is None else alight)
    if blocked is not None:
        fuel = (
            np.full(landscape.shape, UNKNOWN_FUEL, np.int16) if landscape.fuel_model is None else landscape.fuel_model
        )
        landscape = replace(landscape, fuel_model=np.where(blocked, np.int16(BARREN), fuel))
        alight = ~blocked & (True if alight is None else alight)
    return Marks(landscape, alight, edge)


def _beside(cells: Mask, landscape: Landscape) -> Mask:
    return distance_transform_edt(~cells) * landscape.cell_m <= TOLERANCE_M


def _cells(name: str, source: MarkSource, landscape: Landscape, notes: list[str], filled: bool = True) -> Mask | None:
    if isinstance(source, str | Path):
        from neuralca_gym.data.importers.marks import read_shapes  # needs the gis extra

        return read_shapes(Path(source).expanduser(), landscape, filled, notes)
    if source is None:
        return None
    if np.shape(source) != landscape.shape or not np.isin(source, (0, 1)).all() or not np.any(source):
        raise InputError(f"{name} must be a vector file, or a {landscape.shape} array of 0 and 1 with at least one 1.")
    return np.asarray(source, bool)
