"""Forecast one split of the corpus, and save each fire's sums for corpus_scores.py.

    python benchmarks/corpus_protocol.py DATA/corpus validation sums/model.json
    python benchmarks/corpus_protocol.py DATA/corpus validation sums/ensemble.json --members 16

Each fire is forecast from up to three observations, evenly spaced from its third to its last but one, and scored on
those of the next five days, outside the last known perimeter. Without the options --without and --cell-m, it
also runs under release 0.1.
"""

import argparse
import csv
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
from scipy.ndimage import distance_transform_edt

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.forecast.baselines import AREA_DECAY
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.weights import Model

STARTS, DAYS = 3, 5
BIN_EDGES = (0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
PARTS = ("network", "weather", "embers")


def uniform(model: Model) -> Model:
    """Every cell answers to wind as flat ground of unknown fuel does, whatever its fuel, canopy, slope and relief."""
    flat = Landscape("flat", *np.zeros((3, 8, 8), np.float32) - np.array([0, 0, 1], np.float32)[:, None, None])
    logits = np.array(prepare_ground(model, flat).logits[:, 0, 0])
    logits[-1] = -30  # a slope is worth no wind
    silent = {name: jax.tree.map(np.zeros_like, model.params[name]) for name in ("embedding", "output_kernel")}
    return model.replace(params=model.params | silent | {"output_bias": logits})


def without(part: str | None, fire: Fire, model: Model) -> tuple[Fire, Model]:
    if part == "weather":
        return replace(fire, wind=type(fire.wind)(), weather=type(fire.weather)()), model
    if part == "network":
        return fire, uniform(model)
    return fire, model.with_settings(ember_rate=0) if part == "embers" else model


def starts(fire: Fire) -> Iterator[tuple[int, dict[int, int]]]:
    """The index of each start, and those of the observations to score, by the days since it."""
    if len(fire.dates) > 3:
        for start in np.unique(np.linspace(2, len(fire.dates) - 2, STARTS).round().astype(int)).tolist():
            later = {(day - fire.dates[start]).days: index for index, day in enumerate(fire.dates)}
            if scored := {days: index for days, index in later.items() if 0 < days <= DAYS}:
                yield start, scored


def fire_sums(fire: Fire, model: Model, members: int, **options: float) -> dict:
    sums = dict.fromkeys(["hits", "union", "front_hits", "front_union", "error", "front_error", "burned"], 0.0)
    bins, areas = np.zeros((3, len(BIN_EDGES) - 1)), []
    for start, scored in starts(fire):
        result = forecast(fire, start + 1, max(scored), model, ensemble=members, **options)
        ahead, new = ~fire.burned[start], fire.burned[start] & ~fire.burned[start - 1]
        queue = np.argsort(distance_transform_edt(~new)[ahead], kind="stable")
        daily = new.sum() / (fire.dates[start] - fire.dates[start - 1]).days
        for days, index in scored.items():
            chance, burned = result.probability[days - 1][ahead], fire.burned[index][ahead]
            front = np.zeros_like(burned)
            front[queue[: round(daily * (AREA_DECAY ** np.arange(1, days + 1)).sum())]] = True
            for prefix, predicted in (("", chance), ("front_", front.astype(float))):
                sums[prefix + "hits"] += int(((predicted > 0.5) & burned).sum())
                sums[prefix + "union"] += int(((predicted > 0.5) | burned).sum())
                sums[prefix + "error"] += float(np.square(predicted - burned).sum())
            sums["burned"] += int(burned.sum())
            bins += [np.histogram(chance, BIN_EDGES, weights=each)[0] for each in (None, chance, burned * 1.0)]
        if members > 1 and hasattr(result, "growth_ha"):
            observed = (fire.burned[scored[max(scored)]] & ahead).sum() * fire.landscape.cell_ha
            areas.append([float(observed), *result.growth_ha[:, -1].tolist()])
    return sums | {"bins": bins.tolist(), "areas": areas}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("split", choices=["train", "validation", "test"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", help="default: the bundled weights")
    parser.add_argument("--members", type=int, default=1)
    parser.add_argument("--without", choices=PARTS)
    parser.add_argument("--cell-m", type=float, help="default: the fire's own cells")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    model = load_model(arguments.model)
    index = csv.DictReader((arguments.corpus / "index.csv").read_text().splitlines())
    rows = [row for row in index if row["split"] == arguments.split]

    options = {"cell_m": arguments.cell_m} if arguments.cell_m else {}

    def score(row: dict[str, str]) -> dict:
        fire, weights = without(arguments.without, read_fire(arguments.corpus / row["fire"]), model)
        return {"fire": row["fire"], "perimeters": row["perimeters"]} | fire_sums(
            fire, weights, arguments.members, **options
        )

    with ThreadPoolExecutor(arguments.threads) as pool:
        scores = list(pool.map(score, rows))
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    arguments.out.write_text(json.dumps(scores))


if __name__ == "__main__":
    main()
