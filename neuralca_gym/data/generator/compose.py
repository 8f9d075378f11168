"""Put terrain, vegetation and land use together."""

from dataclasses import replace

import numpy as np

from neuralca_gym.data.fuels import AGRICULTURE
from neuralca_gym.data.generator.countries import COUNTRIES
from neuralca_gym.data.generator.land_use import make_farmland, make_urban
from neuralca_gym.data.generator.lattice import Lattice
from neuralca_gym.data.generator.terrain import make_terrain
from neuralca_gym.data.generator.vegetation import make_canopy, make_fuel
from neuralca_gym.data.landscape import BARREN, URBAN, WATER, Landscape, slope_and_aspect
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_GRID_CELLS, check_limit

MIN_SIDE_CELLS = 16
_CANVAS_SIDE_CELLS = 320  # smaller maps are cut from one this large, which has room for a whole drainage basin
_CLIFF_DEG = 45


def generate_landscape(seed: int, shape: tuple[int, int]) -> Landscape:
    """A landscape of `shape` (rows, columns) with all seven layers, the same for the same arguments.

    Consecutive seeds take turns among oak and grass, sage scrub, chaparral and conifer country.
    """
    if seed < 0:
        raise InputError(f"seed: {seed} is negative. Use 0 or more.")
    rows, columns = shape
    if min(shape) < MIN_SIDE_CELLS:
        raise InputError(f"shape: {rows} x {columns} is too small. Use at least {MIN_SIDE_CELLS} cells a side.")
    canvas = max(rows, _CANVAS_SIDE_CELLS), max(columns, _CANVAS_SIDE_CELLS)
    check_limit(f"shape {rows} x {columns}: cells to generate", canvas[0] * canvas[1], MAX_GRID_CELLS)

    rng = np.random.default_rng(seed)
    country = COUNTRIES[seed % len(COUNTRIES)]
    lattice = Lattice(rng, canvas)
    terrain = make_terrain(rng, lattice, country)
    urban = make_urban(rng, lattice, country, terrain)
    del lattice  # the largest maps need its memory

    slope, aspect = slope_and_aspect(terrain.elevation)
    fuel = make_fuel(rng, country, terrain.elevation, slope, aspect)
    fuel[slope > _CLIFF_DEG] = BARREN
    fuel[make_farmland(rng, country, slope)] = AGRICULTURE
    fuel[urban] = URBAN
    fuel[terrain.water] = WATER
    canopy = make_canopy(rng, country, fuel)

    whole = Landscape(f"generated {country.name}, seed {seed}", terrain.elevation, slope, aspect, fuel, *canopy)
    window = whole.crop((canvas[0] - rows) // 2, (canvas[1] - columns) // 2, rows, columns)
    return replace(window, transform=whole.transform)
