"""What a task knows about the ground, and what changes during an episode."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.network import Ground


class Site(NamedTuple):
    """The fixed layers of all the task's landscapes, each below the one before."""

    ground: Ground
    line_hours: jax.Array  # (3, rows, columns) per cell of direct hand line, indirect hand line, dozer line
    fuel_kg_m2: jax.Array  # (rows, columns) that a fire consumes
    values: jax.Array  # (rows, columns) at risk
    hectares: jax.Array  # (rows, columns) that burn with a cell; on coarse cells, only the fuel in it
    rim: jax.Array  # (rows, columns) bool: the edge of the mapped ground

    @property
    def fuel_ha(self) -> jax.Array:
        return self.hectares * self.ground.burnable


class Works(NamedTuple):
    """What the resources have done, each (rows, columns). The shares are 0 or 1, except in a relaxed task."""

    hand_line: jax.Array
    dozer_line: jax.Array
    retardant: jax.Array
    water: jax.Array  # dropped on the last day
    breached: jax.Array  # bool: line that the fire has crossed

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> "Works":
        return cls(jnp.zeros(shape), jnp.zeros(shape), jnp.zeros(shape), jnp.zeros(shape), jnp.zeros(shape, bool))

    @property
    def line(self) -> jax.Array:
        return jnp.maximum(self.hand_line, self.dozer_line)


class Tally(NamedTuple):
    """Totals since the episode began, each a scalar."""

    burned_ha: jax.Array
    values_lost: jax.Array
    cost_usd: jax.Array
    unburned_stake_usd: jax.Array  # the land and values on the map that could still be lost
    escaped: jax.Array  # bool
    out: jax.Array  # bool: the fire can spread no further


class Episode(NamedTuple):
    """What is drawn at the reset. An agent may know the offset, past weather and today's forecast, and nothing else."""

    key: jax.Array  # (2,) uint32, from which every day's embers and breaches follow
    offset: jax.Array  # (2,) row and column of the map's corner in the Site
    weather: jax.Array  # (days + 1, 3) wind towards east and north in m/s, and dryness
    forecast: jax.Array  # (days + 1, 3) the same as forecast on each morning
    waves: jax.Array  # (4, WAVES) the hidden field on the rates
    recorded: jax.Array  # () bool: the wind is a real fire's record, of which `weather` has only the mean


class State(NamedTuple):
    day: jax.Array  # () days since the reset
    fire: FireState
    works: Works
    box: jax.Array  # (2, 2) round every cell that the fire has reached
    tally: Tally
    stake_usd: jax.Array  # () all the burnable land and values on the map
    charged: jax.Array  # (4,) each reward term, summed over the episode
    terms: jax.Array  # (4,) each reward term of the last step
    episode: Episode
