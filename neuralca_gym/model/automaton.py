"""The three-state automaton: each cell holds the probabilities of being unburned, burning and burned."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from neuralca_gym.model.compiler import stored
from neuralca_gym.model.rates import Spread, bordered, hazard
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


def advance(fire: FireState, spread: Spread, settings: Settings, *, local_gradient: bool = False) -> FireState:
    """Run a block of micro-steps.

    With elliptical weights a neighbour counts by the square of its `burning`. The front is then pushed by cells that
    are well alight, not pulled along by faint ones, so its speed follows the rates in each direction and on any cells.
    With `local_gradient`, as in the paper's training, no gradient flows through a neighbour's `burning`.
    """
    return micro_steps(fire, spread, settings, local_gradient=local_gradient)[0]


def micro_steps(
    fire: FireState, spread: Spread, settings: Settings, *, local_gradient: bool = False, keep: bool = False
) -> tuple[FireState, Any]:
    """With `keep`, also the state before each: `unburned`, and `burning` with a border of one cell."""
    # A row at least: XLA does not vectorise an update in place that reads a scalar.
    p_continue = stored(spread.p_continue * jnp.ones((1, fire.burning.shape[1])))

    @jax.checkpoint  # a gradient then stores two grids a micro-step
    def micro_step(state: tuple[jax.Array, jax.Array], _: None) -> tuple[tuple[jax.Array, jax.Array], Any]:
        unburned, padded = state
        sending = jax.lax.stop_gradient(padded) if local_gradient else padded
        pressure = hazard(spread.rates, sending, 2 if settings.elliptical else 1)
        left = unburned * jnp.where(pressure < spread.cutoff, 1, jnp.exp(-pressure))
        burning = padded[1:-1, 1:-1] * p_continue + (unburned - left)
        return (left, jax.lax.dynamic_update_slice(padded, burning, (1, 1))), state if keep else None

    start = (fire.unburned, bordered(fire.burning))
    (unburned, padded), states = jax.lax.scan(micro_step, start, length=settings.micro_steps, unroll=2)
    return FireState(unburned, padded[1:-1, 1:-1]), states
