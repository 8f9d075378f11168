"""Score forecasts of the six fires beside the baselines. Prints those tables of docs/model-card.md.

    python benchmarks/forecast_scores.py --data DATA

It scores the observations after the tenth, so it must not guide a choice. The corpus's validation fires are for that.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import rasterio
from corpus_protocol import uniform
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

KNOWN, MEMBERS = 10, 16
TABLES = ("each", "paper", "six")
HEADING = ["forecast", "IoU", "growth IoU", "precision", "recall", "Manhattan", "Brier"]


def row(name: str, scores: Scores) -> list[str]:
    shares = scores.iou, scores.growth_iou, scores.precision, scores.recall
    return [name, *(f"{share:.3f}" for share in shares), f"{scores.manhattan:,.0f}", f"{scores.brier:.4f}"]


def model_row(name: str, comparisons: list[Comparison]) -> list[str]:
    return row(name, mean_of_fires(comparisons)[MODEL])


def baseline_rows(comparisons: list[Comparison]) -> Rows:
    return (row(name, scores) for name, scores in mean_of_fires(comparisons).items() if name != MODEL)


def variants(fires: list[Fire], model: Model) -> Rows:
    yield HEADING
    settings = {
        "model": {},
        f"ensemble of {MEMBERS}": {"ensemble": MEMBERS},
        "without embers": {"embers": False},
        "without the network": {"model": uniform(model)},
        "without assimilation": {"assimilation": False},
    }
    for name, changes in settings.items():
        comparisons = [compare(forecast(fire, KNOWN, **{"model": model} | changes)) for fire in fires]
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
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    arguments = parser.parse_args()

    model, six = load_model(arguments.model), [read_fire(arguments.data / "fires" / name) for name in PAPER_CROPS]
    tables = {
        "six": lambda: variants(six, model),
        "each": lambda: side_by_side("fire", ((one.name, compare(forecast(one, KNOWN, model=model))) for one in six)),
        "paper": lambda: paper_protocol(six, model, arguments.data / "reference/published_forecasts"),
    }
    for name in arguments.only:
        print_table(name, tables[name]())


if __name__ == "__main__":
    main()
