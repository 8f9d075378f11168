"""What one picture shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Frame = NDArray[np.uint8]  # (height, width, 3) RGB


@dataclass(frozen=True, eq=False)
class Scene:
    """Layers of shape (rows, columns) on the landscape's grid. The legend lists those that are not None."""

    p_fire: NDArray[np.floating]  # probability that the fire has reached the cell
    burning: NDArray[np.floating] | None = None  # probability that the cell is burning now
    hand_line: NDArray[np.bool_] | None = None
    dozer_line: NDArray[np.bool_] | None = None
    retardant: NDArray[np.bool_] | None = None
    water: NDArray[np.bool_] | None = None  # today's helicopter drops
    breached: NDArray[np.bool_] | None = None  # lines that were overrun
    observed: NDArray[np.bool_] | None = None  # the observed burned area, drawn as its perimeter
    values_lost: NDArray[np.bool_] | None = None  # counts only where the painter has values
    wind: tuple[float, float] | NDArray | None = None  # m/s towards east and north; (2, rows, columns) shows its mean
    title: str = ""  # one line
    caption: str = ""  # up to two lines
