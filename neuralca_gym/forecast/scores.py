"""How well a forecast matches what was observed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BURNED_ABOVE = 0.5  # a cell counts as burned above this probability

Mask = NDArray[np.bool_]


class Scores(NamedTuple):
    """The paper's four, which leave out the first perimeter, then two that leave out the last known one.

    A share of nothing is NaN, and means leave it out.
    """

    iou: float
    precision: float
    recall: float
    manhattan: float  # the absolute difference in burned cells
    growth_iou: float
    brier: float  # mean squared error of the probability; it falls with the grid's margin, so compare on one grid


def score(probability: NDArray, observed: Mask, first: Mask, known: Mask) -> Scores:
    """Score one day. All are (rows, columns); `first` and `known` are the first and last known perimeters."""
    predicted = probability > BURNED_ABOVE
    hits, forecast, burned = _counts(predicted, observed, first)
    new_hits, new_forecast, new_burned = _counts(predicted, observed, known)
    errors = np.subtract(probability, observed, dtype=np.float32)[~known]
    return Scores(
        iou=_share(hits, forecast + burned - hits),
        precision=_share(hits, forecast),
        recall=_share(hits, burned),
        manhattan=abs(forecast - burned),
        growth_iou=_share(new_hits, new_forecast + new_burned - new_hits),
        brier=_share(np.square(errors).sum(), errors.size),
    )


def mean_scores(scores: list[Scores]) -> Scores:
    values = np.ma.masked_invalid(np.array(scores, float))
    return Scores(*map(float, values.mean(axis=0).filled(np.nan)))


def _counts(predicted: Mask, observed: Mask, left_out: Mask) -> tuple[int, int, int]:
    predicted, observed = predicted & ~left_out, observed & ~left_out
    return (
        int(np.count_nonzero(predicted & observed)),
        int(np.count_nonzero(predicted)),
        int(np.count_nonzero(observed)),
    )


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")
