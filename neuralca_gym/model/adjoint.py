"""The gradient of a block of micro-steps, written out. XLA runs the one that JAX derives over ten times slower."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from neuralca_gym.model.automaton import FireState, advance, micro_steps
from neuralca_gym.model.rates import Spread, at_neighbours, bordered, hazard
from neuralca_gym.model.settings import Settings

Saved = tuple[Spread, jax.Array, jax.Array, jax.Array]


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def advance_for_fitting(fire: FireState, spread: Spread, settings: Settings) -> FireState:
    """`advance`, for elliptical weights and reverse-mode gradients only.

    It ignores the cut-off, which is tiny, and is not exact for the `unburned` of a cell that has none left.
    """
    return advance(fire, spread, settings)


def _forward(fire: FireState, spread: Spread, settings: Settings) -> tuple[FireState, Saved]:
    after, (unburned, padded) = micro_steps(fire, spread, settings, keep=True)
    return after, (spread, unburned, jnp.concatenate([unburned[1:], after.unburned[None]]), padded)


def _backward(_: Settings, saved: Saved, after: FireState) -> tuple[FireState, Spread]:
    spread, unburned, left, padded = saved
    # The rate at which each cell lights each neighbour. NEIGHBOURS reversed are their opposites.
    outward = tuple(at_neighbours(bordered(rate))[index] for index, rate in enumerate(reversed(spread.rates)))

    def step_back(by: FireState, state: Any) -> tuple[FireState, Any]:
        unburned, left, padded = state
        by_left = by.unburned - by.burning
        by_hazard = -by_left * left
        by_burning = by.burning * spread.p_continue + 2 * padded[1:-1, 1:-1] * hazard(outward, bordered(by_hazard))
        return FireState(by_left * left / jnp.maximum(unburned, 1e-30) + by.burning, by_burning), (
            by_hazard,
            by.burning,
        )

    before, (by_hazard, by_burning) = jax.lax.scan(step_back, after, (unburned, left, padded), reverse=True)

    def add(sums: tuple[jax.Array, ...], state: tuple[jax.Array, ...]) -> tuple[tuple[jax.Array, ...], None]:
        by_hazard, by_burning, padded = state
        terms = (*(by_hazard * sending**2 for sending in at_neighbours(padded)), by_burning * padded[1:-1, 1:-1])
        return tuple(map(jnp.add, sums, terms)), None

    zeros = (jnp.zeros_like(after.burning),) * (len(spread.rates) + 1)
    (*by_rates, by_continuing), _unused = jax.lax.scan(add, zeros, (by_hazard, by_burning, padded))
    return before, Spread(tuple(by_rates), by_continuing, jnp.zeros_like(spread.cutoff), jnp.zeros_like(spread.heat))


advance_for_fitting.defvjp(_forward, _backward)
