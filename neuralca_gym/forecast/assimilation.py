"""Start a forecast from what is known of a fire: where it is, where it is moving and how fast."""

from datetime import timedelta
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.evidence import TYPICAL_SPEED, DecayClues, PaceClues, front_of, read_clues, to_cells
from neuralca_gym.model.automaton import FireState, ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.network import Ground
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.weights import Model

MAX_PACE = 8.0  # the front is then near its ceiling of one cell a micro-step
ACTIVE_PACE = 0.02  # a slower front is out
IGNITION_CELLS = 100  # a lone perimeter of this size says as much about the pace as the calibration does


class Weighting(NamedTuple):
    pace: PaceClues
    decay: DecayClues


# From benchmarks/assimilation_weights.py, which sees no observation after a fire's tenth.
WEIGHTING = Weighting(
    PaceClues(1.21, 0.29, 0.57, 0.37, 0.42, -0.25, -0.04, 0.34, 0.25, -0.03, -0.13), DecayClues(1.7, 0.44)
)


class Assimilation(NamedTuple):
    fire: FireState  # at the last known observation
    pace: jax.Array  # () or (rows, columns): a factor on every day's dryness
    first: float  # the dryness of the first day after that observation
    decay: float  # each day's dryness over the day before's

    def course(self, days: int) -> NDArray[np.float64]:
        """The dryness of each day, which `pace` multiplies."""
        return self.first * self.decay ** np.arange(days)


def as_observed(fire: Fire, settings: Settings) -> Assimilation:
    """No fitting: all of the last perimeter burns, at dryness 1 or, from a first observation, on the typical course."""
    course = (settings.first_dryness, settings.dryness_decay) if len(fire.dates) == 1 else (1.0, 1.0)
    return Assimilation(ignite(fire.burned[-1]), jnp.ones(()), *course)


def assimilate(model: Model, ground: Ground, fire: Fire, weighting: Weighting = WEIGHTING) -> Assimilation:
    """Fit the pace and its decay to all of `fire`'s observations, so pass only those that are known.

    Weights from the paper's recipe run as published, with no fitting.
    """
    perimeter = fire.burned[-1]
    front = front_of(perimeter)
    if not (model.settings.local_inputs and front.any()):
        return as_observed(fire, model.settings)
    pace, decay = weigh(weighting, *read_clues(fire.burned, fire.dates), model_speed(model, ground, fire))
    if len(fire.dates) == 1:
        pace **= perimeter.sum() / (perimeter.sum() + IGNITION_CELLS)
    field = to_cells(np.asarray(pace), fire.landscape.shape)
    active = binary_dilation(front & (field > ACTIVE_PACE), np.ones((3, 3), bool))
    return Assimilation(ignite(perimeter, active), jnp.asarray(field), 1.0, float(decay))


@jax.jit
def weigh(weighting: Weighting, pace: PaceClues, decay: DecayClues, unit_speed: float) -> tuple[jax.Array, jax.Array]:
    """The pace of each block, and the decay. `unit_speed` is the model's at dryness 1, in cells a day."""
    log_speed, logit = (
        sum(jax.tree.map(jnp.multiply, weights, clues)) for weights, clues in zip(weighting, (pace, decay), strict=True)
    )
    wanted = TYPICAL_SPEED * jnp.exp(log_speed) / unit_speed
    return wanted / (1 + wanted / MAX_PACE), jax.nn.sigmoid(logit)


def model_speed(model: Model, ground: Ground, fire: Fire) -> float:
    """Cells a day that the model moves the last front at dryness 1, in the wind that drove the fire there."""
    perimeter = fire.burned[-1]
    wind = fire.wind.on(fire.dates[-1] - timedelta(len(fire.dates) > 1))
    after = next(simulate(model.with_settings(ember_rate=0), ground, ignite(perimeter), [Weather.of(wind)]))
    reached = np.asarray(after.p_fire)
    mean_length = (front_of(perimeter).sum() + front_of(reached > 0.5).sum()) / 2
    return max(float((reached - perimeter).sum() / mean_length), 1.0)
