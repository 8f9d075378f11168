"""What an agent sees each morning: a map of fixed size and a vector. Both use the forecast, never the true weather."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.errors import InputError
from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.compiler import stored
from neuralca_gym.model.rates import Spread
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.window import Shape, place
from neuralca_gym.task.config import REACH, Rules
from neuralca_gym.task.edge import DIVISIONS, HEADINGS, Frame, find_edge, intensity, pressure
from neuralca_gym.task.resources import KINDS, daily_budget, intensity_of_flame, roster
from neuralca_gym.task.state import Site, State, Works
from neuralca_gym.task.treatment import BLOCKED_HOURS_A_METRE, fuel_share

Observation = dict[str, Any]  # "map" (len(CHANNELS), MAP_SIDE, MAP_SIDE) uint8, "vector" (VECTOR_SIZE,) float32

MAP_SIDE = 64
VIEW_SIDE = 2 * MAP_SIDE  # the fewest cells across that the map shows, and the points that it samples
CHANNELS = ("p_fire", "burning", "line", "retardant", "spread", "fuel", "slope", "values")
GENERAL_FEATURES = (
    "wind_east", "wind_north", "dryness", "last_wind_east", "last_wind_north", "day", "height", "width", "escaped",
    *KINDS,
)  # fmt: skip
DIVISION_FEATURES = (
    "edge", "indirect_edge", "held", "values", "crew_days", "indirect_crew_days", "dozer_days", "indirect_dozer_days",
    "spread", "too_hot_for_crews", "too_hot_for_dozers", "too_steep", "near_border", "wind",
)  # fmt: skip
VECTOR_SIZE = len(GENERAL_FEATURES) + len(DIVISIONS) * len(DIVISION_FEATURES)
VECTOR_BOUND = 10.0

# The amounts that read as 1
WIND_MS = 5.0
EDGE_CELLS = 32.0
VALUES = 100.0
SPREAD_HAZARD = 0.1
MIDDLING_RATE = 0.02  # this one reads as a half
BORDER_CELLS = 48.0
FUEL_KG_M2 = 2.0
SLOPE_DEGREES = 45.0


def general_features(vector: Any) -> dict[str, Any]:
    """The first entries of a vector, or a batch of them, by name."""
    return {name: vector[..., index] for index, name in enumerate(GENERAL_FEATURES)}


def division_features(vector: Any) -> dict[str, Any]:
    """The other entries by name, each (..., 8) in the order of DIVISIONS."""
    table = vector[..., len(GENERAL_FEATURES) :].reshape(*vector.shape[:-1], len(DIVISIONS), len(DIVISION_FEATURES))
    return {name: table[..., index] for index, name in enumerate(DIVISION_FEATURES)}


def action_mask(vector: Any, rules: Rules) -> Any:
    """(..., resources, 17) bool: the "divisions" choices that have something to work on. NumPy in, NumPy out."""
    if rules.actions != "divisions":
        raise InputError('Action masks exist only with actions="divisions".')
    xp = vector.__array_namespace__()
    features = division_features(vector)
    stand_by = xp.ones_like(features["edge"][..., :1])
    rows = [
        xp.concat([stand_by, features["edge"], features["held" if kind == "helicopters" else "indirect_edge"]], axis=-1)
        for kind in roster(rules)
    ]
    return xp.stack(rows, axis=-2) > 0


def view_sides(box: jax.Array, grid: Shape) -> jax.Array:
    """(2,) the rows and columns that the map shows: the fire and the ground within reach, inside the grid."""
    return jnp.minimum(jnp.maximum((box[1] - box[0]).max() + 2 * REACH, VIEW_SIDE), np.array(grid))


def draw_map(fire: FireState, works: Works, site: Site, spread: Spread, frame: Frame) -> jax.Array:
    """`spread` is the forecast's."""
    rate = spread.heat * sum(spread.rates) / len(spread.rates)
    channels = {
        "p_fire": fire.p_fire,
        "burning": fire.burning,
        "line": works.line,
        "retardant": works.retardant,
        "spread": rate / (rate + MIDDLING_RATE),
        "fuel": site.fuel_kg_m2 * site.ground.burnable / FUEL_KG_M2,
        "slope": jnp.sqrt(site.ground.upslope[0] ** 2 + site.ground.upslope[1] ** 2) * 90 / SLOPE_DEGREES,
        "values": site.values,
    }
    image = jnp.stack([(jnp.clip(channels[name], 0, 1) * 255 + 0.5).astype(jnp.uint8) for name in CHANNELS])
    if frame.shape != (VIEW_SIDE, VIEW_SIDE):
        sides = view_sides(frame.box, frame.grid)
        corner = place(frame.box, sides, frame.grid) - frame.origin
        rows, columns = corner[:, None] + (2 * jnp.arange(VIEW_SIDE) + 1) * sides[:, None] // (2 * VIEW_SIDE)
        image = image[:, rows][:, :, columns]
    # The largest of four points, so that a line one cell wide stays whole.
    image = stored(image)
    image = jnp.maximum(image[:, ::2], image[:, 1::2])
    return jnp.maximum(image[:, :, ::2], image[:, :, 1::2])


def describe(state: State, site: Site, spread: Spread, frame: Frame, rules: Rules, settings: Settings) -> jax.Array:
    """The vector, from a state and site cut to the frame, and the forecast's spread."""
    forecast = state.episode.forecast[jnp.minimum(state.day, rules.horizon_days)]
    last_wind = jnp.where(
        state.day > 0, state.episode.weather[jnp.clip(state.day - 1, 0, rules.horizon_days)], forecast
    )
    height, width = (state.box[1] - state.box[0]).clip(0) / VIEW_SIDE
    general: dict[str, Any] = {
        "wind_east": forecast[0] / WIND_MS,
        "wind_north": forecast[1] / WIND_MS,
        "dryness": forecast[2],
        "last_wind_east": last_wind[0] / WIND_MS,
        "last_wind_north": last_wind[1] / WIND_MS,
        "day": state.day / rules.horizon_days,
        "height": height,
        "width": width,
        "escaped": state.tally.escaped,
        **{kind: getattr(rules, kind).count / 4 for kind in KINDS},
    }
    divisions = _describe_divisions(state, site, spread, frame, rules, settings)
    divisions["wind"] = (HEADINGS * forecast[:2]).sum(axis=1) / WIND_MS
    parts = [
        jnp.stack([general[name] for name in GENERAL_FEATURES], dtype=jnp.float32),
        jnp.stack([divisions[name] for name in DIVISION_FEATURES], axis=1).ravel(),
    ]
    return jnp.clip(jnp.concatenate(parts), -VECTOR_BOUND, VECTOR_BOUND)


def _describe_divisions(
    state: State, site: Site, spread: Spread, frame: Frame, rules: Rules, settings: Settings
) -> dict[str, jax.Array]:
    edge = find_edge(state.fire, state.works, site, rules)
    push = pressure(spread, edge.active) * fuel_share(state.works, rules)
    flames = intensity(push, site, rules, settings)
    direct_hours, indirect_hours, dozer_hours = site.line_hours
    climbable = jnp.isfinite(dozer_hours)
    crew_day, dozer_day = (max(daily_budget(rules, kind), 1e-3) for kind in ("crews", "dozers"))
    dozer_days = jnp.where(climbable, dozer_hours, BLOCKED_HOURS_A_METRE * rules.cell_m) / dozer_day
    totals = {
        "edge": edge.direct / EDGE_CELLS,
        "indirect_edge": edge.indirect / EDGE_CELLS,
        "held": edge.held / EDGE_CELLS,
        "values": site.values * frame.within_reach / VALUES,
        "crew_days": edge.direct * direct_hours / crew_day,
        "indirect_crew_days": edge.indirect * indirect_hours / crew_day,
        "dozer_days": edge.direct * dozer_days,
        "indirect_dozer_days": edge.indirect * dozer_days,
    }
    means_along_edge = {
        "spread": push / SPREAD_HAZARD,
        "too_hot_for_crews": flames > intensity_of_flame(rules.crews.holds_flame_m),
        "too_hot_for_dozers": flames > intensity_of_flame(rules.dozers.holds_flame_m),
        "too_steep": ~climbable,
        "near_border": jnp.maximum(1 - frame.to_border / BORDER_CELLS, 0),
    }
    fields = [*totals.values(), *(jnp.where(edge.direct, field, 0.0) for field in means_along_edge.values())]
    table, division = jnp.stack(fields).reshape(len(fields), -1), stored(frame.division).ravel()
    # A product for each division: XLA is twice as slow at one product with so few columns.
    members = [(division == index).astype(jnp.float32) for index in range(len(DIVISIONS))]
    sums = jnp.stack([jnp.dot(table, member, precision="highest") for member in members], axis=1)
    means = sums[len(totals) :] / jnp.maximum(sums[0] * EDGE_CELLS, 1)
    return dict(zip([*totals, *means_along_edge], [*sums[: len(totals)], *means], strict=True))
