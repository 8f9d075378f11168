"""Fit the assimilation's weighting, forecast.assimilation.WEIGHTING, on each fire's first ten observations.

Every split of those ten into known and hidden is a forecast. Gradient ascent on IoU plus growth IoU runs through the
automaton on blocks of 3 x 3 cells, with a third of the micro-steps, which is 27 times cheaper.

    python benchmarks/assimilation_weights.py ../shared/fires/*
"""

from datetime import timedelta
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
import typer

from neuralca_gym.data.folder import read_fire
from neuralca_gym.forecast.assimilation import Weighting, model_speed, weigh
from neuralca_gym.forecast.evidence import BLOCK, DecayClues, PaceClues, read_clues, to_blocks
from neuralca_gym.model.automaton import advance, ignite
from neuralca_gym.model.day import Weather, day_rates
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.storage import load_model

KNOWN = 10
MARGIN = 60  # cells round the tenth perimeter
START = Weighting(PaceClues(0.5, 0.0, 0.7, 0.4, 0.0, -0.2, 0.0, 0.1, 0.0, 0.0, -0.2), DecayClues(1.7, 0.0))
PULL = 1e-3  # towards START


@partial(jax.jit, static_argnames="settings")
def day_scores(state, rates, dryness, observed, first, known, settings):
    """The next state, and smooth stand-ins for its IoU and growth IoU."""
    state = advance(state, tuple(rates), settings, dryness)
    room = jnp.maximum(1 - known, 1e-3)
    edge = jax.nn.sigmoid(-4.0)
    share = (jax.nn.sigmoid(8 * (state.p_fire - known) / room - 4) - edge) / (1 - 2 * edge)
    hits = (share * (observed - known)).sum()
    union = (share * room + observed - known).sum() - hits
    old = (known - first).sum()
    return state, jnp.stack([(hits + old) / (union + old), hits / union])


def forecasts_of(model, fire):
    """For each split, the function from a weighting to its mean scores."""
    rows, columns = np.nonzero(fire.burned[-1])
    top, left = max(rows.min() - MARGIN, 0), max(columns.min() - MARGIN, 0)
    fire = fire.crop(top, left, rows.max() + MARGIN - top, columns.max() + MARGIN - left)
    ground = prepare_ground(model, fire.landscape)
    coarse = model.with_settings(micro_steps=model.settings.micro_steps // BLOCK, burnout_cutoff=0).settings
    days = [fire.dates[0] + timedelta(day) for day in range((fire.dates[-1] - fire.dates[0]).days)]
    rates = [jnp.asarray(to_blocks(jax.jit(day_rates)(model, ground, Weather.of(fire.wind.on(day))))) for day in days]
    burned = list(jnp.asarray(to_blocks(fire.burned)))

    def forecast(until, clues, weighting):
        pace, decay = weigh(weighting, *clues)
        known = burned[until - 1]
        state, scores = ignite(known), []
        for day, today in zip(days, rates, strict=True):
            if day >= fire.dates[until - 1]:
                due = np.searchsorted(fire.dates, day + timedelta(1))
                state, pair = day_scores(state, today, pace, burned[due], burned[0], known, coarse)
                pace *= decay
                scores += [pair] * (fire.dates[due] == day + timedelta(1))
        return sum(scores) / len(scores)

    for until in range(1, len(fire.dates)):
        known = fire.first(until)
        yield partial(forecast, until, (*read_clues(known.burned, known.dates), model_speed(model, ground, known)))


def main(fires: list[Path], model: Path | None = None, epochs: int = 8):
    weights = load_model(model)
    forecasts = [one for path in fires for one in forecasts_of(weights, read_fire(path).first(KNOWN))]
    optimiser = optax.adam(optax.cosine_decay_schedule(0.03, epochs * len(forecasts)))
    weighting = jax.tree.map(jnp.float32, START)
    state = optimiser.init(weighting)

    @jax.jit
    def ascend(weighting, state, gradient):
        descent = jax.tree.map(lambda slope, now, start: PULL * (now - start) - slope, gradient, weighting, START)
        updates, state = optimiser.update(descent, state)
        return optax.apply_updates(weighting, updates), state

    rng = np.random.default_rng(0)
    for epoch in range(epochs):
        history = []
        for index in rng.permutation(len(forecasts)):
            scores, pull_back = jax.vjp(forecasts[index], weighting)
            weighting, state = ascend(weighting, state, *pull_back(jnp.ones(2)))
            history.append(scores)
        print(f"epoch {epoch + 1}: smooth IoU and growth IoU {np.mean(history, axis=0).round(4)}", flush=True)
    print(jax.tree.map(lambda weight: round(float(weight), 2), weighting))


if __name__ == "__main__":
    typer.run(main)
