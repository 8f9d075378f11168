"""Every colour that a frame can hold. There are fewer than 256, so a GIF keeps each one exactly.

Frames are drawn as indices into `COLOURS`. Ground and burn colours each start a run of `SHADES` entries, from
shadow to sunlight, so that adding the hillshade to an index shades it.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Canvas = NDArray[np.uint8]  # (height, width) indices into COLOURS

SHADES = 16
FLAT_SHADE = 11  # level ground, which has the colour as listed
GREYS = 16  # from paper to ink, for smooth lettering

_colours: list[NDArray[np.float64]] = []


def _add(*colours: ArrayLike) -> int:
    """Append the colours and return the index of the first."""
    _colours.extend(np.asarray(colour, float) for colour in colours)
    return len(_colours) - len(colours)


def _add_shaded(colour: tuple[int, int, int], step: float = 0.028) -> int:
    return _add(*np.outer(1 + step * (np.arange(SHADES) - FLAT_SHADE), colour))


PAPER = _add(*np.linspace((250, 249, 246), (24, 24, 28), GREYS))
INK = PAPER + GREYS - 1

GRASS = _add_shaded((222, 216, 172))
GRASS_SHRUB = _add_shaded((205, 208, 165))
SHRUB = _add_shaded((184, 196, 156))
TIMBER = _add_shaded((152, 182, 156))
SLASH = _add_shaded((196, 182, 150))
URBAN = _add_shaded((200, 198, 206))
OPEN_WATER = _add_shaded((168, 194, 214))
NO_FUEL = _add_shaded((228, 224, 216))
UNKNOWN_FUEL = _add_shaded((206, 208, 190))

# The lowest p_fire of each run of shades, starting at FIRST_BURN.
BURN_STEPS = (0.1, 0.3, 0.5, 0.75)
FIRST_BURN = _add_shaded((178, 154, 136))
POSSIBLY_BURNED = _add_shaded((146, 120, 108))
_add_shaded((98, 80, 76), step=0.035)
BURNED = _add_shaded((68, 58, 58), step=0.045)

# The lowest `burning` of each flame colour, starting at EMBERS.
FLAME_STEPS = (0.03, 0.1, 0.25)
EMBERS = _add((176, 56, 20))
FLAMES = _add((240, 104, 16), (255, 160, 24))

# Where two of these share a pixel, the later one shows.
RETARDANT = _add((255, 130, 190))
WATER_DROP = _add((40, 226, 255))
HAND_LINE = _add((255, 255, 255))
DOZER_LINE = _add((30, 100, 255))
BREACHED = _add((208, 0, 40))

OBSERVED = _add((250, 232, 20))
HOME = _add((72, 40, 150))
LOST_HOME = _add((226, 24, 24))

COLOURS = np.round(_colours).clip(0, 255).astype(np.uint8)  # (colours, 3)


def steps_reached(values: NDArray, steps: tuple[float, ...]) -> NDArray[np.uint8]:
    """How many of the `steps` each value reaches."""
    count = np.zeros(values.shape, np.uint8)
    for step in steps:
        count += values >= step
    return count
