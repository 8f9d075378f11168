"""The three-state automaton: each cell holds the probabilities of being unburned, burning and burned."""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from neuralca_gym.model.compiler import stored
from neuralca_gym.model.rates import Rates, bordered, hazard
from neuralca_gym.model.settings import Settings


class FireState(NamedTuple):
    unburned: jax.Array  # (rows, columns)
    burning: jax.Array  # (rows, columns)

    @property
    def p_fire(self) -> jax.Array:
        return 1 - self.unburned

    @property
    def burned(self) -> jax.Array:
        return self.p_fire - self.burning


def ignite(perimeter: ArrayLike, burning: ArrayLike | None = None) -> FireState:
    """A fire that has reached the cells of `perimeter`. All of them burn, unless `burning` says how much of each."""
    reached = jnp.asarray(perimeter, jnp.float32)
    return FireState(1 - reached, reached * (1.0 if burning is None else jnp.asarray(burning, jnp.float32)))


def advance(
    fire: FireState, rates: Rates, settings: Settings, dryness: ArrayLike = 1.0, *, local_gradient: bool = False
) -> FireState:
    """Run a day of micro-steps.

    `dryness`, a number or (rows, columns), scales hazard and burn-out together, as a longer or shorter day would.
    With `local_gradient`, as in the paper's training, no gradient flows through a neighbour's `burning`.
    """
    rates = tuple(rate * dryness for rate in rates)
    cutoff = settings.hazard_cutoff * jnp.asarray(dryness)
    # A row rather than a number: XLA does not vectorise an update in place that reads a scalar.
    p_continue = stored(jnp.exp(math.log(settings.p_continue) * dryness) * jnp.ones((1, fire.burning.shape[1])))

    @jax.checkpoint  # a gradient then stores two grids a micro-step
    def micro_step(state: tuple[jax.Array, jax.Array], _: None) -> tuple[tuple[jax.Array, jax.Array], None]:
        unburned, padded = state
        pressure = hazard(rates, jax.lax.stop_gradient(padded) if local_gradient else padded)
        left = unburned * jnp.where(pressure < cutoff, 1, jnp.exp(-pressure))
        burning = padded[1:-1, 1:-1] * p_continue + (unburned - left)
        return (left, jax.lax.dynamic_update_slice(padded, burning, (1, 1))), None

    start = (fire.unburned, bordered(fire.burning))
    (unburned, padded), _ = jax.lax.scan(micro_step, start, length=settings.micro_steps, unroll=2)
    burning = padded[1:-1, 1:-1]
    return FireState(unburned, jnp.where(burning < settings.burnout_cutoff, 0, burning))
