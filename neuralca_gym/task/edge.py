"""The fire's edge: where it can still spread, where line would stop it, and how intense it is there."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.rates import Spread, bordered, dilate, hazard
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.window import Shape, place
from neuralca_gym.task.config import REACH, Rules
from neuralca_gym.task.resources import HEAT_KJ_PER_KG
from neuralca_gym.task.state import Site, Works

DIVISIONS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_BEARINGS = np.arange(len(DIVISIONS)) * 2 * np.pi / len(DIVISIONS)
HEADINGS = np.stack([np.sin(_BEARINGS), np.cos(_BEARINGS)], axis=1).round(7).astype(np.float32)  # east, north
DAY_S = 86_400


class Frame(NamedTuple):
    """Where a window's cells lie on the map, and against the fire."""

    box: jax.Array  # (2, 2) the fire's
    shape: Shape  # the window's
    grid: Shape  # the map's

    @property
    def origin(self) -> jax.Array:
        return jnp.zeros(2, jnp.int32) if self.shape == self.grid else place(self.box, self.shape, self.grid)

    @property
    def rows(self) -> jax.Array:
        """(rows, 1) on the map."""
        return self.origin[0] + jnp.arange(self.shape[0])[:, None]

    @property
    def columns(self) -> jax.Array:
        return self.origin[1] + jnp.arange(self.shape[1])[None, :]

    @property
    def to_border(self) -> jax.Array:
        """Cells from the map's nearest side."""
        rows, columns = self.rows, self.columns
        return jnp.minimum(jnp.minimum(rows, self.grid[0] - 1 - rows), jnp.minimum(columns, self.grid[1] - 1 - columns))

    @property
    def east(self) -> jax.Array:
        """Cells east of the box's centre."""
        return self.columns - (self.box[0, 1] + self.box[1, 1] - 1) / 2

    @property
    def north(self) -> jax.Array:
        return (self.box[0, 0] + self.box[1, 0] - 1) / 2 - self.rows

    @property
    def within_reach(self) -> jax.Array:
        (top, left), (bottom, right) = self.box[0] - REACH, self.box[1] + REACH
        return (self.rows >= top) & (self.rows < bottom) & (self.columns >= left) & (self.columns < right)

    @property
    def division(self) -> jax.Array:
        """Each cell's index in DIVISIONS."""
        east, north, edge = self.east, self.north, np.tan(np.pi / 8)
        from_north = jnp.where(abs(east) <= edge * abs(north), 0, jnp.where(abs(north) <= edge * abs(east), 2, 1))
        eastern = jnp.where(north < 0, 4 - from_north, from_north)
        return jnp.where(east < 0, (8 - eastern) & 7, eastern)


class Edge(NamedTuple):
    """Masks of shape (rows, columns). Line on all of `direct`, or on all of `indirect`, closes the fire in."""

    active: jax.Array  # burning at all
    direct: jax.Array  # open fuel next to active cells
    indirect: jax.Array  # open fuel that the fire would reach in `indirect_cells` steps round lines and bare ground
    held: jax.Array  # line next to active cells


def open_fuel(fire: FireState, works: Works, site: Site) -> jax.Array:
    """Cells that could burn and mostly have not."""
    return site.ground.burnable & (fire.unburned > 0.5) & (works.line < 0.5)


def find_edge(fire: FireState, works: Works, site: Site, rules: Rules) -> Edge:
    active, fuel = fire.burning > 0, open_fuel(fire, works, site)
    beside = dilate(active)
    direct = beside & fuel & ~active

    def widen(_: int, reached: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        return reached[1], reached[1] | (dilate(reached[1]) & fuel)

    inner, outer = jax.lax.fori_loop(1, rules.indirect_cells, widen, (active, active | direct))
    return Edge(active, direct, outer & ~inner, beside & (works.line >= 0.5))


def pressure(spread: Spread, heat: jax.Array) -> jax.Array:
    """The hazard in each cell if `heat` (0 to 1) of each neighbour were burning."""
    return spread.heat * hazard(spread.rates, bordered(heat.astype(jnp.float32)))


def intensity(pressure: jax.Array, site: Site, rules: Rules, settings: Settings) -> jax.Array:
    """Fireline intensity in kW/m: heat yield times fuel consumed times the afternoon's rate of spread."""
    metres_a_second = rules.incident.peak_factor * rules.cell_m * settings.micro_steps / DAY_S
    return (HEAT_KJ_PER_KG * metres_a_second) * site.fuel_kg_m2 * pressure
