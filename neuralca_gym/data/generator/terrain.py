"""Ridges and branching valleys: the steady state of uplift against river erosion."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.generator.countries import Country
from neuralca_gym.data.generator.lattice import Lattice, Nodes, upstream_sum
from neuralca_gym.data.generator.noise import Field, layered_noise

_BASIN_CELLS = 340  # side of the area that drains to one lake
_HILLSIDE_NODES = 10  # the catchment at which a hillside turns into a channel
_CONCAVITY = 0.55  # a channel's gradient falls as its catchment to this power (Flint's law)
_PLAIN_UPLIFT = 0.09  # against 1 in the uplands
_RIVER_NODES = 2500  # the catchment that keeps open water flowing
_RIVER_SHOWN = 0.6  # trees hide the rest of a river from a 30 m map
_LAKE_DEPTH_M = (0.5, 4.0)


@dataclass(frozen=True)
class Terrain:
    elevation: Field  # (rows, columns), m
    water: NDArray[np.bool_]  # (rows, columns)
    node_height: Field  # (nodes,), m above the lake bed


def make_terrain(rng: np.random.Generator, lattice: Lattice, country: Country) -> Terrain:
    uplift = layered_noise(rng, lattice.shape, {30: 0.85, 11: 0.5}).ravel()
    outlets = lattice.sites(rng, uplift, _BASIN_CELLS)
    upland = np.clip((uplift - country.lowland) / 1.0, _PLAIN_UPLIFT, 1) * np.exp(0.15 * uplift)
    hillside = country.steepness * rng.uniform(0.85, 1.15) * upland
    node_height, downstream, catchment = _erode(rng, lattice, hillside, outlets)

    height = ndimage.uniform_filter(lattice.to_map(node_height), 3)
    lake_level = rng.uniform(*_LAKE_DEPTH_M)
    water = height < lake_level
    river = lattice.draw_links(downstream, catchment > _RIVER_NODES)
    water[river] |= rng.random(np.count_nonzero(river)) < _RIVER_SHOWN

    # Gullies and knolls too small for the lattice. They fade out on plains.
    relief = ndimage.maximum_filter(height, 5) - height
    height += relief * layered_noise(rng, lattice.map_shape, {2.5: 0.09})
    return Terrain(np.maximum(height, lake_level) + country.base_m * rng.uniform(0.6, 1.4), water, node_height)


def _erode(
    rng: np.random.Generator, lattice: Lattice, hillside: Field, outlets: Nodes
) -> tuple[Field, Nodes, NDArray[np.floating]]:
    """Each node's height (m), the node it drains to and its catchment (nodes).

    Height is the least climb from an outlet, so no divide is a cliff. Channels that gather more water climb more
    gently, and so capture more of their neighbours on the next pass.
    """
    hardness = np.exp(layered_noise(rng, lattice.shape, {1: 0.5, 7: 0.8})).ravel()
    gradient = hillside * hardness
    walls = hillside * hardness**0.2  # hard rock also stands in steeper walls
    for _ in range(2):
        _, downstream = lattice.cheapest_paths(gradient[lattice.neighbours] * lattice.link_m, outlets)
        catchment = upstream_sum(downstream, np.ones(lattice.size))
        gradient = (walls * (1 + catchment / _HILLSIDE_NODES) ** -_CONCAVITY).astype(np.float32)
    height, downstream = lattice.cheapest_paths(gradient[lattice.neighbours] * lattice.link_m, outlets)
    return height, downstream, upstream_sum(downstream, np.ones(lattice.size))
