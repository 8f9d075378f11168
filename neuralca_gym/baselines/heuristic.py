"""Anchor and flank: start line where it is tied in and the fire is mild, and work round towards the head.

It reads only the observation's vector. `benchmarks/tune_heuristic.py` tuned the weights on training landscapes.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.task.config import Rules
from neuralca_gym.task.edge import DIVISIONS
from neuralca_gym.task.observation import division_features
from neuralca_gym.task.resources import roster

COUNT = len(DIVISIONS)
TANKER_THREAT = 6.0  # puts the threat that is worth a tanker on the scale of the other weights


class Doctrine(NamedTuple):
    # What draws a crew or a dozer to a division
    anchored: float = 0.37  # line is held there, or the edge beside it is closed
    spread: float = 0.66
    near_border: float = 1.63
    values: float = -0.39
    length: float = 1.7  # of the edge that it can close today
    closes: float = 2.05  # it can close all of it
    dozer_spread: float = 0.97  # a dozer holds hotter fire, so this is added for it
    beside_others: float = 0.85  # for each resource already in a neighbouring division
    indirect: float = -0.54
    too_hot: float = 1.21  # share of an edge above which attack there is indirect
    # Aircraft go where the need is greatest, if it is above zero
    values_threat: float = 0.23  # how much values add to a threat, beside the border's nearness
    base_threat: float = 0.85  # and how much any spread is one
    retardant_need: float = -0.42
    water_need: float = -0.43
    water_for_crews: float = 0.63  # for each crew, times the share of its edge that is too hot
    water_beside_crews: float = 1.6


TUNED = Doctrine()


@partial(jax.jit, static_argnames="rules")
def heuristic(vector: jax.Array, rules: Rules, doctrine: Doctrine = TUNED) -> jax.Array:
    """The "divisions" action for one observation's vector."""
    features, kinds = division_features(vector), roster(rules)
    left = jnp.ones(COUNT)  # share of each division's edge that nobody has been sent to
    crewed = jnp.zeros(COUNT)
    orders = {}
    for index in sorted(range(len(kinds)), key=lambda index: kinds[index] != "dozers"):
        if kinds[index] in ("crews", "dozers"):
            orders[index], done = _ground_order(features, kinds[index] == "dozers", left, doctrine)
            left -= done
            crewed += (done > 0) * (kinds[index] == "crews")

    open_edge = features["edge"] > 0
    stakes = (
        doctrine.base_threat + features["near_border"] + doctrine.values_threat * jnp.minimum(features["values"], 1)
    )
    threat = features["spread"] * jnp.minimum(features["edge"], 1) * stakes * left
    support = crewed * (doctrine.water_beside_crews + doctrine.water_for_crews * features["too_hot_for_crews"])
    needs = {
        "tankers": doctrine.retardant_need + TANKER_THREAT * threat,
        "helicopters": doctrine.water_need + threat + support,
    }
    for index, kind in enumerate(kinds):
        if kind in needs:
            need = jnp.where(open_edge, needs[kind], 0)
            orders[index] = jnp.where(need.max() > 0, 1 + need.argmax(), 0)
            needs[kind] = need.at[need.argmax()].set(0)
    return jnp.stack([orders[index] for index in range(len(kinds))])


@partial(jax.jit, static_argnames="rules")
def heuristic_batch(vectors: jax.Array, rules: Rules) -> jax.Array:
    """(batch, resources) the actions for (batch, 125) vectors."""
    return jax.vmap(partial(heuristic, rules=rules))(vectors)


def _ground_order(
    features: dict[str, jax.Array], dozer: bool, left: jax.Array, doctrine: Doctrine
) -> tuple[jax.Array, jax.Array]:
    """One crew's or dozer's order, and the share of each division's edge that it takes on."""
    kind = "dozer" if dozer else "crew"
    too_hot = features[f"too_hot_for_{kind}s"]
    indirect = (too_hot > doctrine.too_hot) & (features["indirect_edge"] > 0)
    days = jnp.where(indirect, features[f"indirect_{kind}_days"], features[f"{kind}_days"])
    workable = (1 - dozer * features["too_steep"]) * jnp.where(indirect, 1, 1 - too_hot)
    share = jnp.minimum(left, workable * jnp.minimum(1, 1 / jnp.maximum(days, 1e-3)))

    closed = features["edge"] == 0
    taken = left < 1
    appeal = (
        doctrine.anchored * ((features["held"] > 0) | jnp.roll(closed, 1) | jnp.roll(closed, -1))
        + (doctrine.spread + dozer * doctrine.dozer_spread) * features["spread"]
        + doctrine.near_border * features["near_border"]
        + doctrine.values * jnp.minimum(features["values"], 1)
        + doctrine.length * share * features["edge"]
        + doctrine.closes * share
        + doctrine.beside_others * (jnp.roll(taken, 1) * 1.0 + jnp.roll(taken, -1))
        + doctrine.indirect * indirect
    )
    useful = ~closed & (share > 0)
    division = jnp.where(useful, appeal, -jnp.inf).argmax()
    order = jnp.where(useful.any(), 1 + division + COUNT * indirect[division], 0)
    return order, jnp.where(useful & (jnp.arange(COUNT) == division), share, 0)
