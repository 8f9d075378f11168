"""The fitted numbers with which a forecast turns a fire's past and the weather into a pace, and spreads its members."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

# forecast/evidence.py measures these.
LOCAL_CLUES = (
    "speed_here", "speed_near", "speed_around", "earlier_here", "earlier_near", "idle_here", "idle_near",
    "notch", "bay_near", "bay", "distance", "growth_near", "growth_around", "growth_distance", "ragged",
    "hull", "hull_front", "reach", "outlying",
)  # fmt: skip
FIRE_CLUES = (
    "lone", "aged", "edge_given", "area", "age", "speed_overall", "earlier_overall", "lifetime_speed", "gap", "pause",
    "solidity", "active_share",
)  # fmt: skip
HIDDEN = 32
KNOWLEDGE_CLUES = 3  # the first of FIRE_CLUES. With the others, the hidden layer would learn the fires by heart.

# Assumptions, from which calibration starts: a front keeps its speed, and slows by a sixth each day.
FIRST_SPEED_WEIGHTS = {"speed_here": 0.5, "speed_near": 0.3}
FIRST_TREND = (1.6, 1.6, -0.5, -2.5, -1.0)
FIRST_WEATHER = (0.6, 0.8, 0.1)


class Local(NamedTuple):
    """For each place. Speeds are logs, over evidence.TYPICAL_SPEED."""

    best: jax.Array  # the speed of the one run that overlaps the fire best
    middle: jax.Array  # the median speed of an ensemble's members
    spread: jax.Array  # the standard deviation of a member's log speed from place to place


class Trend(NamedTuple):
    """For the whole fire."""

    best_decay: jax.Array  # each day's dryness over the day before's, in the one run
    middle_decay: jax.Array  # and in a member
    spread: jax.Array  # the standard deviation of a whole member's log speed
    stopping: jax.Array  # the chance each day that a member stops for good
    daily_spread: jax.Array  # the standard deviation of each day's step in a member's log speed

    def best_course(self, days: int) -> Any:
        """(days,) the factor on each day's dryness, in the one run."""
        return self.best_decay ** np.arange(days, dtype=np.float32)


Outlook = Mapping[str, Any]


def initial_outlook(key: jax.Array) -> Outlook:
    clues = (*LOCAL_CLUES, *FIRE_CLUES)
    direct = np.outer([FIRST_SPEED_WEIGHTS.get(name, 0) for name in clues], [1, 1, 0])
    return {
        "direct": jnp.asarray(direct, jnp.float32),
        "hidden": nn.initializers.lecun_normal()(key, (len(LOCAL_CLUES) + KNOWLEDGE_CLUES, HIDDEN)),
        "hidden_bias": jnp.zeros(HIDDEN),
        "output": jnp.zeros((HIDDEN, len(Local._fields))),
        "output_bias": jnp.zeros(len(Local._fields)),
        "trend": jnp.zeros((len(FIRE_CLUES), len(Trend._fields))),
        "trend_bias": jnp.array(FIRST_TREND, jnp.float32),
        "log_weather": jnp.log(jnp.array(FIRST_WEATHER, jnp.float32)),
    }


def weigh_local(outlook: Outlook, local_clues: jax.Array, fire_clues: jax.Array) -> Local:
    """`local_clues` is (..., len(LOCAL_CLUES)), and `fire_clues` (len(FIRE_CLUES),)."""

    def layer(weights: jax.Array) -> jax.Array:
        here, overall = jnp.split(weights, [len(LOCAL_CLUES)])
        return jnp.dot(local_clues, here, precision="highest") + jnp.dot(
            fire_clues[: len(overall)], overall, precision="highest"
        )

    hidden = jnp.tanh(layer(outlook["hidden"]) + outlook["hidden_bias"])
    out = layer(outlook["direct"]) + jnp.dot(hidden, outlook["output"], precision="highest") + outlook["output_bias"]
    return Local(out[..., 0], out[..., 1], 2 * nn.sigmoid(out[..., 2]))


def weigh_trend(outlook: Outlook, fire_clues: jax.Array) -> Trend:
    best, middle, spread, stopping, daily = nn.sigmoid(
        jnp.dot(fire_clues, outlook["trend"], precision="highest") + outlook["trend_bias"]
    )
    return Trend(best, middle, 2 * spread, stopping, daily)
