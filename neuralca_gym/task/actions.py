"""The two action spaces. Each turns a resource's order into a Plan, which the one treatment model carries out."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.model.rates import dilate
from neuralca_gym.task.config import REACH, Rules
from neuralca_gym.task.edge import DIVISIONS, HEADINGS, Edge, Frame
from neuralca_gym.task.resources import Kind, roster

CHOICES = 1 + 2 * len(DIVISIONS)  # stand by, each division direct, each division indirect
SEGMENT_ENTRIES = ("effort", "east", "north", "angle")

DIVISION_SPAN = np.tan(np.radians(35))  # to each side of its middle, so that neighbours overlap
WATER_DEPTH = 3  # cells
SEGMENT_CELLS = 64  # the most to each side of a segment's middle
SOFT_CELLS = 2.0  # the width of a relaxed segment's soft edge


class Plan(NamedTuple):
    share: jax.Array  # (rows, columns) 1 on the cells to treat; in between on a relaxed segment's edge
    order: jax.Array  # (rows, columns) work runs from 0 towards 1 until the day's budget is spent
    effort: jax.Array  # () share of the day that is worked and paid


def action_shape(rules: Rules) -> tuple[int]:
    return (len(roster(rules)) * (1 if rules.actions == "divisions" else len(SEGMENT_ENTRIES)),)


def make_plan(order: jax.Array, kind: Kind, edge: Edge, frame: Frame, rules: Rules) -> Plan:
    """`order` is one resource's part of the action."""
    if rules.actions == "divisions":
        return _division(order[0], kind, edge, frame)
    return _segment(jnp.clip(order, -1, 1), kind, frame, rules.relaxed)


def _division(choice: jax.Array, kind: Kind, edge: Edge, frame: Frame) -> Plan:
    working, direct = choice > 0, choice <= len(DIVISIONS)
    if kind == "helicopters":
        cells = edge.active & dilate(jnp.where(direct, edge.direct, edge.held), WATER_DEPTH)
    else:
        cells = jnp.where(direct, edge.direct, edge.indirect)
    east, north = jnp.asarray(HEADINGS)[(choice - 1) % len(DIVISIONS)]
    outward, sideways = frame.east * east + frame.north * north, abs(frame.east * north - frame.north * east)
    order = sideways / (DIVISION_SPAN * jnp.maximum(outward, 1e-3))
    return Plan((cells & working & (outward >= 0)).astype(jnp.float32), order, working.astype(jnp.float32))


def _segment(entries: jax.Array, kind: Kind, frame: Frame, relaxed: bool) -> Plan:
    effort, east, north, angle = entries
    half_height, half_width = (frame.box[1] - frame.box[0]) / 2 + REACH
    east, north = frame.east - east * half_width, frame.north - north * half_height
    cosine, sine = jnp.cos(angle * jnp.pi / 2), jnp.sin(angle * jnp.pi / 2)
    along, across = abs(east * cosine + north * sine), abs(north * cosine - east * sine)
    # Every cell that the line touches: that makes it 4-connected, so fire cannot slip through a corner.
    beyond = across - (abs(cosine) + abs(sine)) / 2 * (WATER_DEPTH if kind == "helicopters" else 1)
    share = jnp.clip(1 - beyond / SOFT_CELLS, 0, 1) if relaxed else beyond <= 1e-4
    return Plan(jnp.where(frame.within_reach & (effort > 0), share, 0.0), along / SEGMENT_CELLS, jnp.maximum(effort, 0))
