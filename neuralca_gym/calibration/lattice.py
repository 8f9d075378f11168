"""The lattice: the eight rates with which the automaton draws a given ellipse, at any bearing and speed.

It depends on no fire and no ground. It is fitted by running the automaton from one cell.
"""

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.adjoint import advance_for_fitting
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.ellipse import LATTICE_POWERS, MAX_ECCENTRICITY, TOP_SPEED, Ellipse, ellipse_spread
from neuralca_gym.model.network import Ground
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import ALL_LINKS

SIDE = 72
LEAST_SPEED = 0.2  # cells a micro-step
EDGE_SHARPNESS = 3.0  # of the wanted ellipse, per cell
AREA_WEIGHT, SHAPE_WEIGHT = 3.0, 0.5  # of the squared logs of those ratios, beside the squared error


def first_lattice() -> jax.Array:
    """A guess: corners count less than sides, and both favour the head."""
    lattice = np.zeros((2, len(LATTICE_POWERS)), np.float32)
    lattice[:, LATTICE_POWERS.index((0, 0, 0))] = -0.7, -1.7
    lattice[:, LATTICE_POWERS.index((1, 0, 0))] = 2
    return jnp.asarray(lattice)


def lattice_loss(lattice: jax.Array, settings: Settings, draws: jax.Array) -> jax.Array:
    """For one ellipse. `draws` (3,) are uniform on [0, 1)."""
    eccentricity, heading = MAX_ECCENTRICITY * jnp.sqrt(draws[0]), draws[1] * jnp.pi / 4
    head = (LEAST_SPEED + draws[2] * (0.95 * TOP_SPEED - LEAST_SPEED)) * settings.micro_steps
    towards = jnp.stack([jnp.cos(heading), jnp.sin(heading)])
    behind = jnp.round(towards * head * eccentricity / (1 + eccentricity))  # so that the ellipse is centred
    east, north = np.mgrid[:SIDE, :SIDE][::-1] - SIDE // 2
    east, north = east + behind[0], behind[1] - north
    along, across, distance = (
        east * towards[0] + north * towards[1],
        north * towards[0] - east * towards[1],
        jnp.hypot(east, north),
    )

    everywhere = jnp.ones((SIDE, SIDE))
    ground = Ground(*[jnp.zeros(())] * 3, everywhere > 0, jnp.uint8(ALL_LINKS), jnp.float32(1))  # type: ignore[call-arg]
    ellipse = Ellipse(head * everywhere, *(eccentricity * part * everywhere for part in towards))
    burned = advance_for_fitting(
        ignite(distance == 0), ellipse_spread(ellipse, lattice, ground, settings), settings
    ).p_fire

    slope = jnp.sqrt(1 + eccentricity**2 - 2 * eccentricity * along / jnp.maximum(distance, 1))
    wanted = jax.nn.sigmoid(EDGE_SHARPNESS * (head * (1 - eccentricity) - distance + eccentricity * along) / slope)

    def log_length_over_breadth(fire: jax.Array) -> jax.Array:
        middle = (fire * along).sum() / fire.sum()
        return jnp.log((fire * (along - middle) ** 2).sum() / (fire * across**2).sum()) / 2

    return (
        ((burned - wanted) ** 2).sum() / wanted.sum()
        + AREA_WEIGHT * jnp.log(burned.sum() / wanted.sum()) ** 2
        + SHAPE_WEIGHT * (log_length_over_breadth(burned) - log_length_over_breadth(wanted)) ** 2
    )
