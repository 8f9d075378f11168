"""Models, landscapes and tasks simple enough to work out by hand."""

import jax
import numpy as np

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.weights import Model
from neuralca_gym.task.config import load_config
from neuralca_gym.task.openings import DrawnOpening, Start
from neuralca_gym.task.task import Task
from neuralca_gym.task.world import make_site

GRASS, CHAPARRAL, SLASH, WATER = 102, 145, 202, 98
SETTINGS = Settings(
    p_continue=0.96,
    hazard_cutoff=1e-3,
    burnout_cutoff=1e-2,
    local_inputs=True,
    wind_channels=4,
    wind_convolved=False,
    trained_for_absent_layers=True,
)

begin, advance, observe, outcome = map(jax.jit, (Task.begin, Task.advance, Task.observe, Task.outcome))


def uniform_model(rate=0.02, **settings):
    """In calm air on flat ground, each of a cell's eight rates is `rate`. The other maps are all 1."""
    model = Model.initial(jax.random.key(0), SETTINGS).with_settings(**settings)
    params = jax.tree.map(np.zeros_like, model.params)
    params["output_bias"] = np.array([np.log(rate / (1 - rate)), *[np.log(np.e - 1)] * 5], np.float32)
    return model.replace(params=params)


def plain(shape=(64, 64), fuel=GRASS, slope_percent=0):
    zeros = np.zeros(shape, np.float32)
    slope = zeros + np.float32(np.degrees(np.arctan(slope_percent / 100)))
    return Landscape(
        "plain",
        zeros,
        slope,
        zeros + (180 if slope_percent else -1),
        np.broadcast_to(fuel, shape).astype(np.int16),
        zeros,
        zeros,
        zeros,
    )


def task_on(landscape, model=None, values=None, **settings):
    """A task with no hidden rates and no chance breaches, unless the settings say otherwise."""
    model = model or uniform_model()
    incident = {"rate_noise": 0, "breach_chance": 0} | settings.pop("incident", {})
    rules = load_config(incident=incident, **settings).rules
    site = make_site(model, (landscape,), [np.zeros(landscape.shape, np.float32) if values is None else values])
    return Task(model, site, DrawnOpening(landscape.shape), rules, landscape.shape)


def square(rows, columns, shape=(64, 64)):
    cells = np.zeros(shape, bool)
    cells[slice(*rows), slice(*columns)] = True
    return cells


def start(task, perimeter, dryness=0.3, wind=(0, 0), seed=0):
    weather = np.tile(np.array([*wind, dryness], np.float32), (task.rules.horizon_days + 1, 1))
    return begin(task, jax.random.key(seed), Start(perimeter=perimeter, weather=weather))
