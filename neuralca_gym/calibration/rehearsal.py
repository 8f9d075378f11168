"""An example's forecast, run through the automaton as a real one is, and scored so that gradients pass."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.calibration.examples import Example
from neuralca_gym.forecast.assimilation import pace_for, trusted
from neuralca_gym.forecast.dryness import weather_dryness
from neuralca_gym.forecast.ensemble import Luck, member_course, member_speed
from neuralca_gym.model.adjoint import advance_for_fitting
from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.day import Weather, day_spread, die_down, mean_speed
from neuralca_gym.model.network import Ground
from neuralca_gym.model.outlook import weigh_local, weigh_trend
from neuralca_gym.model.terrain import Terrain
from neuralca_gym.model.weights import Model

SYMMETRIES = 8
MICRO_STEPS = 24  # a day; on an example's cells that is fast enough
# A fire's growth IoU adds up several forecasts. Two others of its usual size and overlap stand beside this one.
OTHER_UNION, OTHER_IOU = 3.2, 0.3
AREA_FLOOR = 0.01  # of the burned area; added to the growth before its logarithm


class Result(NamedTuple):
    hits: jax.Array  # cells of new burn that the one run shares with the fire, summed over the days
    union: jax.Array
    size_error: jax.Array  # of the log of its growth
    squared_error: jax.Array  # of an ensemble's probabilities
    area_error: jax.Array  # the continuous ranked probability score of its log growth

    def overlap(self, usual: Any) -> jax.Array:
        return (self.hits + OTHER_IOU * OTHER_UNION * usual) / (self.union + OTHER_UNION * usual)


def turned_ground(model: Model, terrain: Terrain, symmetry: jax.Array) -> Ground:
    """The network sees the ground under one of the square's SYMMETRIES, so that it learns no quirk of the compass."""
    flip_rows, flip_columns, transpose = (symmetry & bit > 0 for bit in (1, 2, 4))

    def flip(field: jax.Array) -> jax.Array:
        field = jnp.where(flip_rows, field[::-1], field)
        return jnp.where(flip_columns, field[:, ::-1], field)

    def swap(field: jax.Array) -> jax.Array:
        return jnp.where(transpose, field.swapaxes(0, 1), field)

    channels = swap(flip(jnp.asarray(terrain.channels)))
    downhill = channels[..., 2:4] * jnp.where(jnp.stack([flip_columns, flip_rows]), -1, 1)
    channels = channels.at[..., 2:4].set(jnp.where(transpose, -downhill[..., ::-1], downhill))
    ground = model.ground(terrain._replace(channels=channels, fuel=swap(flip(jnp.asarray(terrain.fuel)))))
    return ground._replace(logits=jax.vmap(lambda field: flip(swap(field)))(ground.logits))


def rehearse(model: Model, ground: Ground, example: Example, luck: Luck) -> Result:
    """`luck` has a leading axis of two or more members."""
    outlook = model.outlook
    assert outlook is not None
    model = model.with_settings(micro_steps=MICRO_STEPS)
    evidence, one = example.evidence, jnp.float32(1)
    dryness = weather_dryness(outlook, example.weather)
    recent = Weather(example.wind[0], example.wind_absent[0], dryness[0], one)
    unit_speed = example.frontage.speed(mean_speed(model, ground, recent), recent.wind)
    local = trusted(weigh_local(outlook, evidence.local.astype(jnp.float32), evidence.overall), evidence)
    trend = weigh_trend(outlook, evidence.overall)

    def run(plan: tuple[jax.Array, jax.Array, jax.Array]) -> jax.Array:
        log_speed, course, winds = plan
        pace = pace_for(log_speed, unit_speed, evidence)

        @jax.checkpoint
        def day(fire: FireState, today: tuple[jax.Array, ...]) -> tuple[FireState, jax.Array]:
            weather = Weather(*today, pace)  # type: ignore[call-arg]
            fire = advance_for_fitting(fire, day_spread(model, ground, weather), model.settings)
            return die_down(fire, ground, weather.dryness, model.settings), fire.p_fire - example.before

        start = FireState(1 - example.before, example.burning)
        return jax.lax.scan(day, start, (winds, example.wind_absent[1:], dryness[1:] * course))[1]

    def member(luck: Luck) -> tuple[jax.Array, ...]:
        winds = (luck.wind * example.wind[1:, None]).sum(axis=-1)
        return (
            member_speed(local, trend, luck),
            member_course(trend, luck.daily, luck.stamina),
            winds,
        )

    best = local.best, trend.best_course(len(example.weights)), example.wind[1:]
    plans = jax.tree.map(lambda first, rest: jnp.concatenate([first[None], rest]), best, jax.vmap(member)(luck))
    runs = jax.lax.map(run, plans)
    return _score(runs[0], runs[1:], example)


def _score(best: jax.Array, members: jax.Array, example: Example) -> Result:
    """A cell's p_fire stands for the share of it that has burned, so overlaps are minima and errors are differences."""
    growth, weights = example.growth.astype(jnp.float32), example.weights

    def ranked_score(draws: jax.Array, truth: jax.Array) -> jax.Array:
        """The Brier score, summed over all thresholds, of the distribution that the draws come from."""
        pairs = [abs(draws[i] - draws[j]) for i in range(len(draws)) for j in range(i)]
        return abs(draws - truth).mean(axis=0) - sum(pairs) / (2 * len(pairs))

    def total(field: jax.Array) -> jax.Array:
        return field.sum(axis=(-2, -1))

    floor = AREA_FLOOR * example.before.sum()
    log_best, log_members, log_growth = (
        jnp.log(area + floor) for area in (total(best), total(members), total(growth) + example.beyond)
    )
    return Result(
        hits=weights @ total(jnp.minimum(best, growth)),
        union=weights @ (total(jnp.maximum(best, growth)) + example.beyond),
        size_error=weights @ abs(log_best - log_growth) / weights.sum(),
        squared_error=weights @ (total(ranked_score(members, growth)) + example.beyond),
        area_error=weights @ ranked_score(log_members, log_growth) / weights.sum(),
    )
