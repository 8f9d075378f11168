"""The paper's evaluation: its crops, and a free run from the first observation in which each observation is a day."""

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.six_fires import PAPER_CROPS
from neuralca_gym.forecast.assimilation import Outset
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.weights import Model

FORECAST_STEPS = 10  # after the calibration's


def paper_crop(fire: Fire) -> Fire | None:
    """None for a fire that is not one of the paper's, on the paper's grid."""
    if fire.name not in PAPER_CROPS:
        return None
    window = PAPER_CROPS[fire.name]
    cropped = fire.crop(*window)
    return cropped if cropped.landscape.shape == window[2:] and cropped.burned[0].any() else None


def free_run(model: Model, fire: Fire) -> list[NDArray[np.float32]]:
    """p_fire at each observation after the first."""
    model.require(fire.name, fire.absent_layers)
    ground, days = prepare_ground(model, fire.landscape), fire.dates[:-1]
    outset = Outset(model, ground, fire.first(1), Coarsening(fire.landscape), days)
    (run,) = outset.runs(assimilate=False)
    return [np.asarray(state.p_fire) for state in outset.simulate(run)]
