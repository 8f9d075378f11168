"""One day of incident command as pure functions: resources work in the morning, then the fire burns for a day."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from neuralca_gym.model import automaton
from neuralca_gym.model.compiler import stored
from neuralca_gym.model.day import burn_blocks, day_spread, end_day
from neuralca_gym.model.rates import treat
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Shape, bounding_box, crop, holds, paste, union
from neuralca_gym.task import chance, reward, treatment
from neuralca_gym.task.config import REACH, Rules
from neuralca_gym.task.edge import Frame, find_edge, intensity, pressure
from neuralca_gym.task.observation import Observation, describe, draw_map, view_sides
from neuralca_gym.task.openings import DrawnOpening, RecordedOpening, Start
from neuralca_gym.task.state import Site, State, Works

NOTHING_FIXED = Start()
INFO_NAMES = (
    "day",
    "burned_ha",
    "values_lost",
    "cost_usd",
    "contained",
    "escaped",
    *(f"reward_{term}" for term in reward.TERMS),
)


class Outcome(NamedTuple):
    reward: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    info: dict[str, jax.Array]  # scalars; "iou", only for a real fire, is -1 on a day without an observation


class Task(struct.PyTreeNode):
    """A pytree: pass it to jitted functions as an argument, and its landscapes are not compiled into them.

    Methods that take a `window` work in that shape round the fire (see model/window.py), by default the whole grid.
    """

    model: Model
    site: Site
    opening: DrawnOpening | RecordedOpening
    rules: Rules = struct.field(pytree_node=False)
    grid: Shape = struct.field(pytree_node=False)

    @property
    def info_names(self) -> tuple[str, ...]:
        return INFO_NAMES + (("iou",) if isinstance(self.opening, RecordedOpening) else ())

    def begin(self, key: jax.Array, start: Start = NOTHING_FIXED) -> State:
        key = jax.random.key_data(key)
        fire, episode = self.opening.begin(key, start, self.site, self.grid, self.rules)
        site, works = crop(self.site, episode.offset, self.grid), Works.none(self.grid)
        frame = Frame(bounding_box(fire.unburned < 1), self.grid, self.grid)
        stake = reward.stake_usd(site.fuel_ha, site.values, self.rules.reward)
        tally = reward.take_tally(fire, works, site, frame, stake, jnp.float32(0), self.rules)
        no_terms = jnp.zeros(len(reward.TERMS))
        return State(jnp.int32(0), fire, works, frame.box, tally, stake, no_terms, no_terms, episode)

    def advance(self, state: State, action: jax.Array, window: Shape | None = None) -> tuple[State, jax.Array]:
        """The next morning's state, and whether the window held the day. If it did not, the state is unchanged."""
        rules, settings, episode = self.rules, self.model.settings, state.episode
        frame, site, before = self._cut(state, window)
        day = jnp.minimum(state.day, rules.horizon_days)
        weather = self.opening.today(episode, day, frame, rules)
        spread = day_spread(self.model, site.ground, weather)

        def intensity_from(heat: jax.Array) -> jax.Array:
            return intensity(pressure(spread, heat), site, rules, settings)

        edge = find_edge(before.fire, before.works, site, rules)
        morning, works, cost = treatment.deploy(
            action, before.fire, before.works, site, edge, frame, intensity_from, rules
        )
        share = treatment.fuel_share(works, rules)
        receptive = site.ground.burnable & (share >= 1)
        if isinstance(self.opening, RecordedOpening) and not rules.relaxed:  # no gradient passes a loop of blocks
            fire = burn_blocks(self.model, site.ground, weather, morning, share)
        else:
            fire = automaton.advance(morning, treat(spread, share), settings)
        fire, reach = end_day(chance.stream(episode.key, day), morning, fire, site.ground, weather, receptive, settings)

        heat = jnp.maximum(morning.burning, morning.unburned - fire.unburned) * treatment.water_share(works, rules)
        draws = chance.cell_draws(episode.key, day, frame.rows, frame.columns)
        fire, works = treatment.strain_lines(fire, works, intensity_from(heat), draws, rules)
        tally = reward.take_tally(fire, works, site, frame, state.stake_usd, state.tally.cost_usd + cost, rules)
        fire = fire._replace(burning=jnp.where(tally.out, 0, fire.burning))  # mopped up
        charged = reward.total_terms(tally, rules.reward)
        box = bounding_box(fire.unburned < 1) + frame.origin
        after = State(
            state.day + 1, fire, works, box, tally, state.stake_usd, charged, charged - state.charged, episode
        )
        if frame.shape == self.grid:
            return after, jnp.array(True)

        held = holds(frame.origin, frame.shape, union(box, reach + frame.origin), REACH, self.grid)
        held &= (view_sides(box, self.grid) <= np.array(frame.shape)).all()
        after = jax.tree.map(lambda new, old: jnp.where(held, new, old), after, before)
        fire, works = paste((state.fire, state.works), (after.fire, after.works), frame.origin)
        return after._replace(fire=fire, works=works), held

    def observe(self, state: State, window: Shape | None = None) -> Observation:
        frame, site, state = self._cut(state, window)
        weather = self.opening.expected(state.episode, jnp.minimum(state.day, self.rules.horizon_days), frame)
        spread = stored(day_spread(self.model, site.ground, weather))
        return {
            "map": draw_map(state.fire, state.works, site, spread, frame),
            "vector": describe(state, site, spread, frame, self.rules, self.model.settings),
        }

    def outcome(self, state: State, window: Shape | None = None) -> Outcome:
        """What the step that led to this state gave."""
        tally, stepped = state.tally, state.day > 0
        terminated = stepped & (tally.out | (tally.escaped & self.rules.end_on_escape))
        contained = tally.out & ~tally.escaped
        values = [state.day, tally.burned_ha, tally.values_lost, tally.cost_usd, contained, tally.escaped, *state.terms]
        if isinstance(self.opening, RecordedOpening):
            frame, _, near = self._cut(state, window)
            values.append(self.opening.iou(near.fire, jnp.minimum(state.day, self.rules.horizon_days), frame))
        info = dict(zip(self.info_names, values, strict=True))
        return Outcome(state.terms.sum(), terminated, ~terminated & (state.day >= self.rules.horizon_days), info)

    def imagine(self, state: State, key: jax.Array) -> State:
        """The state with all that an agent cannot know drawn afresh: future weather, hidden rates, embers, breaches."""
        key = jax.random.key_data(key)
        episode, day = state.episode, jnp.minimum(state.day, self.rules.horizon_days)
        weather, errors, waves = chance.redraw_conditions(
            chance.stream(key, chance.WEATHER), episode.weather, episode.forecast, day, self.rules.weather
        )
        known = (jnp.arange(len(weather)) <= day)[:, None]
        forecast = jnp.where(known, episode.forecast, chance.forecast_of(weather, errors))
        drawn = episode._replace(key=key, weather=weather, forecast=forecast, waves=waves, recorded=jnp.array(False))
        return state._replace(episode=drawn)

    def _cut(self, state: State, window: Shape | None) -> tuple[Frame, Site, State]:
        frame = Frame(state.box, window or self.grid, self.grid)
        fire, works = crop((state.fire, state.works), frame.origin, frame.shape)
        site = crop(self.site, state.episode.offset + frame.origin, frame.shape)
        return frame, site, state._replace(fire=fire, works=works)
