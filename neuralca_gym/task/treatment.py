"""What resources do to the ground, and what the fire does to their lines."""

from collections.abc import Callable

import jax
import jax.numpy as jnp

from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.model.automaton import FireState
from neuralca_gym.task.actions import SEGMENT_CELLS, SOFT_CELLS, Plan, make_plan
from neuralca_gym.task.config import Rules
from neuralca_gym.task.edge import Edge, Frame
from neuralca_gym.task.resources import Kind, daily_budget, intensity_of_flame, roster
from neuralca_gym.task.state import Site, Works

HALVINGS = 8  # of the search for where a day's work ends
BLOCKED_HOURS_A_METRE = 0.1 / 30  # lost on ground that a dozer cannot climb


def deploy(
    action: jax.Array,
    fire: FireState,
    works: Works,
    site: Site,
    edge: Edge,
    frame: Frame,
    intensity_from: Callable[[jax.Array], jax.Array],
    rules: Rules,
) -> tuple[FireState, Works, jax.Array]:
    """The morning's work, and its cost in dollars. Aircraft go first, so they can cool an edge for those on foot."""
    kinds = roster(rules)
    orders = action.reshape(len(kinds), -1)
    burnable = site.ground.burnable
    costs = []

    def work(kind: Kind, layer: jax.Array, price: jax.Array, workable: jax.Array) -> jax.Array:
        """`layer` after each resource of a kind has had its turn. Cells that are not workable take their time too."""

        def turn(layer: jax.Array, order: jax.Array) -> tuple[jax.Array, jax.Array]:
            plan = make_plan(order, kind, edge, frame, rules)
            done = _carry_out(plan, jnp.where(layer < 1, price, 0), daily_budget(rules, kind), rules.relaxed)
            return jnp.maximum(layer, jnp.where(workable, done, 0)), plan.effort

        resources = getattr(rules, kind)
        if not resources.count:
            return layer
        layer, efforts = jax.lax.scan(turn, layer, orders[kinds.index(kind) :][: resources.count])
        costs.append(resources.usd_per_day * efforts.sum())
        return layer

    fuel = burnable & (fire.unburned > 0.5) & ~edge.active
    water = work("helicopters", jnp.zeros_like(works.water), jnp.float32(1), burnable)
    works = works._replace(water=water, retardant=work("tankers", works.retardant, jnp.float32(1), fuel))
    fire = fire._replace(burning=fire.burning * water_share(works, rules))
    flames = intensity_from(edge.active * water_share(works, rules)) * retardant_share(works, rules)

    direct_hours, indirect_hours, dozer_hours = site.line_hours
    climbable = jnp.isfinite(dozer_hours)
    hours = jnp.where(climbable, dozer_hours, BLOCKED_HOURS_A_METRE * rules.cell_m) * burnable
    safe = flames <= intensity_of_flame(rules.dozers.holds_flame_m)
    dozer_line = work("dozers", works.dozer_line, hours, fuel & climbable & safe)

    hours = jnp.where(edge.direct, direct_hours, indirect_hours) * (burnable & (dozer_line < 1))
    safe = flames <= intensity_of_flame(rules.crews.holds_flame_m)
    hand_line = work("crews", works.hand_line, hours, fuel & safe & (dozer_line < 1))
    return fire, works._replace(hand_line=hand_line, dozer_line=dozer_line), sum(costs[1:], costs[0])


def _carry_out(plan: Plan, price: jax.Array, budget: float, relaxed: bool) -> jax.Array:
    """The share of each cell that is done when cells are taken in the plan's order, at `price` each, within budget."""
    order, price, effort = jax.lax.stop_gradient((plan.order, jnp.where(plan.share >= 1, price, 0), plan.effort))

    def halve(step: jax.Array, limit: jax.Array) -> jax.Array:
        further = limit + 0.5 ** (step + 1)
        return jnp.where(jnp.where(order < further, price, 0).sum() <= budget * effort, further, limit)

    limit = jax.lax.fori_loop(0, HALVINGS, halve, jnp.float32(0))
    if not relaxed:
        return jnp.where(order < limit, plan.share, 0)
    limit *= plan.effort / jnp.maximum(effort, 1e-6)  # the same number, but the length now follows the effort
    return plan.share * jnp.clip(1 + (limit - plan.order) * SEGMENT_CELLS / SOFT_CELLS, 0, 1)


def water_share(works: Works, rules: Rules) -> jax.Array:
    """The share of each cell's burning that today's water leaves."""
    return 1 - rules.helicopters.knockdown * works.water


def retardant_share(works: Works, rules: Rules) -> jax.Array:
    return 1 - (1 - rules.tankers.fuel_share) * works.retardant


def fuel_share(works: Works, rules: Rules) -> jax.Array:
    """The share of each cell's fuel factor that the works leave."""
    return (1 - works.line) * retardant_share(works, rules)


def strain_lines(
    fire: FireState, works: Works, flames: jax.Array, draws: jax.Array, rules: Rules
) -> tuple[FireState, Works]:
    """Line is overrun where the day's intensity passed what it holds, and breached by chance below that."""
    crew_limit, dozer_limit = (intensity_of_flame(kind.holds_flame_m) for kind in (rules.crews, rules.dozers))
    strain = flames * retardant_share(works, rules) / jnp.where(works.dozer_line >= 0.5, dozer_limit, crew_limit)
    chance = rules.incident.breach_chance * rules.cell_m / CELL_M
    crossed = (works.line >= 0.5) & ((strain > 1) | (draws < chance * strain))
    ignited = jnp.where(crossed, fire.unburned, 0)
    return FireState(fire.unburned - ignited, fire.burning + ignited), works._replace(
        hand_line=jnp.where(crossed, 0, works.hand_line),
        dozer_line=jnp.where(crossed, 0, works.dozer_line),
        breached=works.breached | crossed,
    )
