"""Scores of a forecast and of the baselines, on each observation that the forecast did not know."""

import csv
import math
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from numpy.typing import NDArray

from neuralca_gym.data.fire import Fire
from neuralca_gym.files import replacing
from neuralca_gym.forecast.baselines import BASELINES
from neuralca_gym.forecast.run import Forecast
from neuralca_gym.forecast.scores import Scores, mean_scores, score

MODEL = "model"


class Comparison(NamedTuple):
    dates: tuple[date, ...]
    scores: dict[str, list[Scores]]  # on each of `dates`, for MODEL and then each baseline

    @property
    def means(self) -> dict[str, Scores]:
        return {name: mean_scores(scores) for name, scores in self.scores.items()}


def compare(forecast: Forecast) -> Comparison:
    """Its `dates` are empty if no observation falls within the forecast."""
    scored = [day for day in forecast.fire.dates if day in forecast.dates]
    return compare_maps(
        forecast.fire, forecast.until, [forecast.probability[forecast.dates.index(day)] for day in scored]
    )


def compare_maps(fire: Fire, until: int, probabilities: Sequence[NDArray]) -> Comparison:
    """`probabilities` are for the observations that follow the first `until`, in order."""
    steps = len(probabilities)
    if not steps:
        return Comparison((), {})
    forecasts = {MODEL: probabilities} | {name: grow(fire.burned[:until], steps) for name, grow in BASELINES.items()}
    scores = {name: score_maps(fire, until, maps) for name, maps in forecasts.items()}
    return Comparison(fire.dates[until : until + steps], scores)


def score_maps(fire: Fire, until: int, probabilities: Iterable[NDArray]) -> list[Scores]:
    first, known = fire.burned[0], fire.burned[until - 1]
    return [score(*pair, first, known) for pair in zip(probabilities, fire.burned[until:], strict=False)]


def mean_of_fires(comparisons: Sequence[Comparison]) -> dict[str, Scores]:
    return {name: mean_scores([one.means[name] for one in comparisons]) for name in comparisons[0].scores}


def write_metrics(path: str | Path, comparison: Comparison) -> None:
    """A row for each forecast and date. An undefined score is left empty."""
    with replacing(path) as partial, partial.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["forecast", "date", *Scores._fields])
        for name, series in comparison.scores.items():
            for day, scores in zip(comparison.dates, series, strict=True):
                writer.writerow([name, day, *(_cell(value, "{:.8g}", "") for value in scores)])


def describe(means: dict[str, Scores]) -> str:
    """A table of mean scores, as plain text."""
    columns = {"IoU": "{:.3f}", "precision": "{:.3f}", "recall": "{:.3f}", "Manhattan": "{:.0f}"}
    columns |= {"growth IoU": "{:.3f}", "Brier": "{:.5f}"}
    rows = {"": list(columns)} | {
        name: [_cell(value, form, "-") for value, form in zip(scores, columns.values(), strict=True)]
        for name, scores in means.items()
    }
    width = max(map(len, rows))
    return "\n".join(name.ljust(width) + "".join(text.rjust(11) for text in row) for name, row in rows.items())


def _cell(value: float, form: str, undefined: str) -> str:
    return undefined if math.isnan(value) else form.format(value)
