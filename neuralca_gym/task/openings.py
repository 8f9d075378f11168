"""How an episode begins: a drawn fire on a window of the landscapes, or a real fire as it was observed."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from neuralca_gym.model.automaton import FireState, ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.window import Shape, crop
from neuralca_gym.task import chance
from neuralca_gym.task.config import Rules
from neuralca_gym.task.edge import Frame
from neuralca_gym.task.state import Episode, Site

CANDIDATES = 32  # places tried for one with fuel round it
PROBE = np.array([(row, column) for row in range(-6, 7, 3) for column in range(-6, 7, 3)])
ENOUGH_FUEL = 0.8  # share of the probed cells
CENTRAL_SHARE = 0.25  # of the map's side, in which fires start
STRETCH_PER_MS = 0.15  # of the first perimeter, along the wind
LUMPS = 0.12  # of its radius


class Start(NamedTuple):
    """What a caller fixes at a reset. The rest is drawn."""

    ignition: jax.Array | np.ndarray | None = None  # (2,) row and column on the map
    perimeter: jax.Array | np.ndarray | None = None  # (rows, columns) bool
    weather: jax.Array | np.ndarray | None = None  # (days + 1, 3) as in Episode


class DrawnOpening(struct.PyTreeNode):
    landscape_shape: Shape = struct.field(pytree_node=False)  # of each landscape in the Site

    def begin(self, key: jax.Array, start: Start, site: Site, grid: Shape, rules: Rules) -> tuple[FireState, Episode]:
        weather, errors, waves = chance.draw_conditions(
            chance.stream(key, chance.WEATHER), rules.weather, rules.horizon_days
        )
        weather = weather if start.weather is None else jnp.asarray(start.weather)
        draws = jax.random.uniform(chance.stream(key, chance.OPENING), (CANDIDATES + 1, 5))
        offset, ignition = self._choose_place(draws[1:], start, site.ground.burnable, grid)
        burnable, perimeter = crop(site.ground.burnable, offset, grid), start.perimeter
        if perimeter is None:
            perimeter = _first_perimeter(draws[0], ignition, weather[0, :2], grid, rules)
        episode = Episode(key, offset, weather, chance.forecast_of(weather, errors), waves, jnp.array(False))
        return ignite(perimeter & burnable), episode

    def today(self, episode: Episode, day: jax.Array, frame: Frame, rules: Rules) -> Weather:
        """The true weather in the frame."""
        south, east = frame.rows * rules.cell_m, frame.columns * rules.cell_m
        pace = chance.rate_field(episode.waves, south, east, rules.incident.rate_noise)
        return Weather.of(episode.weather[day, :2], episode.weather[day, 2], pace)

    def expected(self, episode: Episode, day: jax.Array, frame: Frame) -> Weather:
        """The weather as it was forecast."""
        return Weather.of(episode.forecast[day, :2], episode.forecast[day, 2])

    def _choose_place(
        self, draws: jax.Array, start: Start, burnable: jax.Array, grid: Shape
    ) -> tuple[jax.Array, jax.Array]:
        rows = self.landscape_shape[0]
        landscape = (draws[:, 0] * (burnable.shape[0] // rows)).astype(jnp.int32)
        offsets = (draws[:, 1:3] * (np.array(self.landscape_shape) - grid + 1)).astype(jnp.int32)
        offsets = offsets.at[:, 0].add(landscape * rows)
        ignitions = ((0.5 + CENTRAL_SHARE * (draws[:, 3:] - 0.5)) * np.array(grid)).astype(jnp.int32)
        if start.ignition is not None:
            ignitions = jnp.broadcast_to(start.ignition, ignitions.shape)
        probes = offsets[:, None] + jnp.clip(ignitions[:, None] + PROBE, 0, np.array(grid) - 1)
        fuel = burnable[probes[..., 0], probes[..., 1]]
        first_good = jnp.argmax(jnp.minimum(fuel.mean(axis=1), ENOUGH_FUEL) + fuel[:, len(PROBE) // 2])
        return offsets[first_good], ignitions[first_good]


def _first_perimeter(draws: jax.Array, centre: jax.Array, wind: jax.Array, grid: Shape, rules: Rules) -> jax.Array:
    """A lumpy ellipse along the wind, kept well inside a small map."""
    smallest, largest = rules.incident.start_ha
    radius = jnp.minimum(jnp.sqrt((smallest + draws[0] * (largest - smallest)) / rules.cell_ha / jnp.pi), min(grid) / 6)
    north, east = centre[0] - jnp.arange(grid[0])[:, None], jnp.arange(grid[1])[None, :] - centre[1]
    heading, stretch = jnp.arctan2(wind[1], wind[0]), jnp.sqrt(jnp.minimum(1 + STRETCH_PER_MS * jnp.hypot(*wind), 2))
    along = (east * jnp.cos(heading) + north * jnp.sin(heading)) / stretch
    across = (north * jnp.cos(heading) - east * jnp.sin(heading)) * stretch
    distance = jnp.sqrt(along**2 + across**2)
    turn = (along + 1j * across) / jnp.maximum(distance, 1)
    weights = LUMPS * (2 * draws[1:] - 1)
    third = turn * turn * turn
    fifth = third * turn * turn
    lumps = weights[0] * third.real + weights[1] * third.imag + weights[2] * fifth.real + weights[3] * fifth.imag
    return distance <= radius * (1 + lumps)


class RecordedOpening(struct.PyTreeNode):
    """A real fire from one of its observations on, with the record of the days that followed."""

    fire: FireState
    weather: jax.Array  # (days + 1, 3) as in Episode, with the wind averaged over the fire
    wind_absent: jax.Array  # (days + 1,) bool
    wind_fields: jax.Array | None  # (days + 1, 2, rows, columns), where the wind is not uniform
    pace: jax.Array  # () or (rows, columns), a factor on the speed
    first_seen: jax.Array  # (rows, columns) index of the first observation in which a cell is burned
    observation: jax.Array  # (days + 1,) index of that morning's observation, or -1
    observed_cells: jax.Array  # (observations,) burned cells outside the first perimeter

    def begin(self, key: jax.Array, start: Start, site: Site, grid: Shape, rules: Rules) -> tuple[FireState, Episode]:
        weather = self.weather if start.weather is None else jnp.asarray(start.weather)
        no_waves, recorded = jnp.zeros((4, chance.WAVES)), jnp.array(start.weather is None)
        return self.fire, Episode(key, jnp.zeros(2, jnp.int32), weather, weather, no_waves, recorded)

    def today(self, episode: Episode, day: jax.Array, frame: Frame, rules: Rules) -> Weather:
        weather = self._weather(episode.weather[day], episode.recorded, day, frame)
        if self.wind_fields is not None:
            field = jax.lax.dynamic_slice(self.wind_fields, (day, 0, *frame.origin), (1, 2, *frame.shape))[0]
            weather = weather._replace(wind=jnp.where(episode.recorded, field, weather.wind[:, None, None]))
        return weather

    def expected(self, episode: Episode, day: jax.Array, frame: Frame) -> Weather:
        return self._weather(episode.forecast[day], episode.recorded, day, frame)

    def _weather(self, row: jax.Array, recorded: jax.Array, day: jax.Array, frame: Frame) -> Weather:
        pace = crop(self.pace, frame.origin, frame.shape)
        return Weather(row[:2], recorded & self.wind_absent[day], row[2], pace)

    def iou(self, fire: FireState, day: jax.Array, frame: Frame) -> jax.Array:
        """Of a fire in the frame with that day's observation, outside the first perimeter; -1 if there is none."""
        index = self.observation[day]
        first_seen = crop(self.first_seen, frame.origin, frame.shape)
        predicted = (fire.p_fire > 0.5) & (first_seen > 0)
        both = (predicted & (first_seen <= index)).sum()
        either = predicted.sum() + self.observed_cells[index] - both
        return jnp.where(index < 0, -1, jnp.where(either > 0, both / jnp.maximum(either, 1), 1))
