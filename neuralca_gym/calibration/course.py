"""Search for the course of a typical fire: the dryness with which a free run follows the observed perimeters.

The network is fitted one step at a time, each step at its own dryness. A free run has no such help, and young fires are
far faster than old ones.
"""

from collections.abc import Sequence

import numpy as np

from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.comparison import score_maps
from neuralca_gym.forecast.run import forecast
from neuralca_gym.forecast.scores import mean_scores
from neuralca_gym.model.weights import Model

COURSES = ((1, 1), (0.5, 1), (1.5, 1), (2, 1), (2, 0.9), (3, 0.9))  # the first day's dryness, and its decay


def search_course(fires: Sequence[Fire], model: Model) -> Model:
    def iou(fire: Fire, first: float, decay: float) -> float:
        days = (fire.dates[-1] - fire.dates[0]).days
        run = forecast(fire, 1, model=model, dryness=(first * decay ** np.arange(days)).tolist(), assimilation=False)
        return mean_scores(score_maps(fire, 1, (run.probability[run.dates.index(day)] for day in fire.dates[1:]))).iou

    first, decay = max(COURSES, key=lambda course: np.nansum([iou(fire, *course) for fire in fires]))
    return model.with_settings(first_dryness=first, dryness_decay=decay)
