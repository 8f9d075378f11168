"""The course of a typical fire: the dryness with which a free run grows as the observed fires did.

A free run has no assimilation to set its pace, and young fires are far faster than old ones.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import least_squares

from neuralca_gym.calibration.examples import Example
from neuralca_gym.data.fire import Fire
from neuralca_gym.limits import MAX_DRYNESS
from neuralca_gym.model.day import Weather, mean_speed
from neuralca_gym.model.weights import Model

COURSE_DAYS = 20
FLOOR_M = 100.0  # added to a radius's growth before its logarithm


def fit_course(fires: Sequence[Fire], examples: Sequence[Sequence[Example]], model: Model) -> Model:
    """Matches the growth of each fire's radius since its first observation. `examples` are each fire's."""
    rows = []
    for fire, own in zip(fires, examples, strict=True):
        days = np.array([(day - fire.dates[0]).days for day in fire.dates])
        radius = np.sqrt([np.count_nonzero(mask) / np.pi for mask in fire.burned]) * fire.landscape.cell_m
        if own and (kept := np.flatnonzero((days > 0) & (days <= COURSE_DAYS))).size:
            speed = float(_front_speed(model, own[0]))
            rows += [(days[index], radius[index] - radius[0], speed, kept.size**-0.5) for index in kept]
    if not rows:
        return model
    days, grown, speed, weight = np.transpose(rows)

    def misfit(course: np.ndarray) -> np.ndarray:
        first, decay = course
        return weight * np.log((speed * first * (1 - decay**days) / (1 - decay) + FLOOR_M) / (grown + FLOOR_M))

    first, decay = least_squares(misfit, [1, 0.9], bounds=([0.01, 0.3], [MAX_DRYNESS, 0.9999])).x
    return model.with_settings(first_dryness=round(float(first), 3), dryness_decay=round(float(decay), 3))


@jax.jit
def _front_speed(model: Model, example: Example) -> jax.Array:
    weather = Weather(example.wind[1], example.wind_absent[1], jnp.float32(1), jnp.float32(1))
    return jnp.average(mean_speed(model, model.ground(example.terrain), weather), weights=example.frontage.front)
