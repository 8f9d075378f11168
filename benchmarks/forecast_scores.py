"""Score forecasts of the real fires beside the baselines. Prints the Markdown tables of docs/model-card.md.

    python benchmarks/forecast_scores.py --data ../shared
    python benchmarks/forecast_scores.py --data ../shared --only validation --model seven.npz

Only "validation" may guide a choice: it knows seven observations and scores the next three. The other tables score
observations after the tenth.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import rasterio
from tables import Rows, print_table

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.six_fires import PAPER_CROPS
from neuralca_gym.forecast.comparison import MODEL, Comparison, compare, compare_maps, mean_of_fires
from neuralca_gym.forecast.experiment import free_run
from neuralca_gym.forecast.run import forecast
from neuralca_gym.forecast.scores import Scores
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.weights import Model

KNOWN, VALIDATION_KNOWN, MEMBERS = 10, 7, 16
HEADING = ["forecast", "IoU", "growth IoU", "precision", "recall", "Manhattan", "Brier"]


def uniform_rates(model: Model) -> Model:
    """The same eight rates in every cell, whatever its ground and wind. They add up to 0.3."""
    ones = np.log(np.e - 1)
    logits = jnp.array([np.log(0.0375 / 0.9625), -30, -30, -30, ones, ones])
    return model.replace(
        params=model.params | {"output_kernel": 0 * model.params["output_kernel"], "output_bias": logits}
    )


def row(name: str, scores: Scores) -> list[str]:
    shares = scores.iou, scores.growth_iou, scores.precision, scores.recall
    return [name, *(f"{share:.3f}" for share in shares), f"{scores.manhattan:,.0f}", f"{scores.brier:.4f}"]


def model_row(name: str, comparisons: list[Comparison]) -> list[str]:
    return row(name, mean_of_fires(comparisons)[MODEL])


def baseline_rows(comparisons: list[Comparison]) -> Rows:
    return (row(name, scores) for name, scores in mean_of_fires(comparisons).items() if name != MODEL)


def variants(fires: list[Fire], known: int, model: Model) -> Rows:
    yield HEADING
    settings = {
        "model": {},
        f"ensemble of {MEMBERS}": {"ensemble": MEMBERS},
        "without embers": {"embers": False},
        "uniform rates in place of the network": {"model": uniform_rates(model)},
        "without assimilation": {"assimilation": False},
    }
    for name, changes in settings.items():
        comparisons = [compare(forecast(fire, known, **{"model": model} | changes)) for fire in fires]
        yield model_row(name, comparisons)
    yield from baseline_rows(comparisons)


def side_by_side(label: str, cases: Iterator[tuple[str, Comparison]]) -> Rows:
    """IoU / growth IoU of the model and each baseline, a row for each case and then their mean."""
    comparisons = []

    def pairs(means: dict[str, Scores]) -> list[str]:
        return [f"{scores.iou:.3f} / {scores.growth_iou:.3f}" for scores in means.values()]

    for name, comparison in cases:
        if not comparisons:
            yield [label, *comparison.scores]
        comparisons.append(comparison)
        yield [name, *pairs(comparison.means)]
    yield ["mean", *pairs(mean_of_fires(comparisons))]


def paper_protocol(fires: list[Fire], model: Model, published: Path) -> Rows:
    yield HEADING
    ours = [compare_maps(fire, KNOWN, free_run(model, fire)[KNOWN - 1 :]) for fire in fires]
    yield model_row("model, free run", ours)
    theirs = []
    for fire in fires:
        with rasterio.open(published / f"{fire.name}.tif") as raster:
            bands = dict(zip(raster.descriptions, raster.read(), strict=True))
        theirs.append(compare_maps(fire, KNOWN, [bands[day.isoformat()] for day in fire.dates[KNOWN:]]))
    yield model_row("the paper's published forecasts", theirs)
    yield from baseline_rows(ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder with fires/ and reference/")
    parser.add_argument("--model", help="default: the bundled weights")
    parser.add_argument("--left-out", type=Path, help="a folder with FIRE.npz, calibrated without that fire")
    parser.add_argument(
        "--only", nargs="+", default=["six", "each", "paper", "quarry"], help="or: validation, left-out"
    )
    arguments = parser.parse_args()

    model, folder = load_model(arguments.model), arguments.data / "fires"
    six, quarry = [read_fire(folder / name) for name in PAPER_CROPS], read_fire(folder / "Quarry_2023")

    def each(weights_for) -> Rows:
        cases = ((fire.name, compare(forecast(fire, KNOWN, model=weights_for(fire)))) for fire in six)
        return side_by_side("fire", cases)

    tables = {
        "validation": lambda: variants([fire.first(KNOWN) for fire in six], VALIDATION_KNOWN, model),
        "six": lambda: variants(six, KNOWN, model),
        "each": lambda: each(lambda fire: model),
        "left-out": lambda: each(lambda fire: arguments.left_out / f"{fire.name}.npz"),
        "paper": lambda: paper_protocol(six, model, arguments.data / "reference/published_forecasts"),
        "quarry": lambda: side_by_side(
            "observations known",
            (
                (str(known), compare(forecast(quarry.first(known + 10), known, model=model)))
                for known in range(KNOWN, 31, 5)
            ),
        ),
    }
    for name in arguments.only:
        print_table(name, tables[name]())


if __name__ == "__main__":
    main()
