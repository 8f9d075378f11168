"""Settlements, the roads between them, and farmland."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, special

from neuralca_gym.data.generator.countries import Country
from neuralca_gym.data.generator.lattice import Lattice, Nodes, upstream_sum
from neuralca_gym.data.generator.noise import Field, layered_noise
from neuralca_gym.data.generator.terrain import Terrain

_TOWN_BLOCK_CELLS = 176  # one settlement per block puts one in about half of all 128 x 128 windows
_TOWN_RADIUS_CELLS = (6, 30)
_ROAD_END_BLOCK_CELLS = 62
_ROAD_NETWORK_CELLS = 600  # side of the area whose roads lead to one hub
_EASY_GRADE = 0.07  # a link this steep costs a road twice as much as a level one
_ROAD_SHOWN = 0.93  # a 30 m map misses the rest of a narrow road
_FARM_SLOPE_DEG = 6


def make_urban(rng: np.random.Generator, lattice: Lattice, country: Country, terrain: Terrain) -> NDArray[np.bool_]:
    """Settlements on gentle ground, and roads that keep to easy grades."""
    height = terrain.node_height
    grade = np.abs(height[lattice.neighbours] - height[:, None]) / lattice.link_m
    unsuitability = grade.mean(axis=1) + 0.3 * rng.random(lattice.size) + (height < 6)
    towns = lattice.sites(rng, unsuitability, _TOWN_BLOCK_CELLS)
    urban = _roads(rng, lattice, grade, towns, hubs=lattice.sites(rng, unsuitability, _ROAD_NETWORK_CELLS))
    for row, column in lattice.cells(towns).T:
        radius = np.clip(country.town_cells * rng.lognormal(0, 0.4), *_TOWN_RADIUS_CELLS)
        _build_town(rng, urban, row, column, radius)
    return urban


def make_farmland(rng: np.random.Generator, country: Country, slope: Field) -> NDArray[np.bool_]:
    gentle = ndimage.uniform_filter(slope, 3) < _FARM_SLOPE_DEG
    return gentle & (layered_noise(rng, slope.shape, {30: 0.8, 4: 0.6}) < special.ndtri(country.farmed))


def _roads(rng: np.random.Generator, lattice: Lattice, grade: Field, towns: Nodes, hubs: Nodes) -> NDArray[np.bool_]:
    """Main roads from the towns to a hub, then side roads from scattered places to the nearest main road."""
    detours = np.exp(layered_noise(rng, lattice.shape, {2: 0.5})).reshape(-1, 1)
    cost = lattice.link_m * detours * (1 + (grade / _EASY_GRADE) ** 2)
    roads = np.zeros(lattice.map_shape, bool)
    network = hubs
    for origins in (towns, lattice.sites(rng, rng.random(lattice.size), _ROAD_END_BLOCK_CELLS)):
        _, towards_network = lattice.cheapest_paths(cost, network)
        travelled = upstream_sum(towards_network, np.bincount(origins, minlength=lattice.size)) > 0
        roads |= lattice.draw_links(towards_network, travelled)
        network = np.flatnonzero(travelled)
    roads[roads] = rng.random(np.count_nonzero(roads)) < _ROAD_SHOWN
    return roads


def _build_town(rng: np.random.Generator, urban: NDArray[np.bool_], row: int, column: int, radius: float) -> None:
    """Add a solid centre with a ragged fringe to `urban`."""
    reach = int(2 * radius)
    top, left = max(row - reach, 0), max(column - reach, 0)
    plot = urban[top : max(row + reach, 0), left : max(column + reach, 0)]
    if plot.size:
        rows, columns = np.ogrid[: plot.shape[0], : plot.shape[1]]
        distance = np.hypot(rows + top - row, columns + left - column)
        plot |= distance < radius * np.exp(layered_noise(rng, plot.shape, {radius / 2: 0.25, 1: 0.2}))
