"""Generated fires, for the tests of calibration and forecasts."""

from datetime import date, timedelta

import numpy as np

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.wind import Wind
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.simulation import simulate

DAY_ONE = date(2021, 8, 1)


def days(*offsets):
    return tuple(DAY_ONE + timedelta(offset) for offset in offsets)


def disc(shape, radius, centre=None):
    row, column = centre or (shape[0] // 2, shape[1] // 2)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows - row, columns - column) <= radius


def drawn_fire(landscape, perimeters, offsets=None, wind=(0, 0), name="drawn"):
    """`wind` holds on every day, or is None for absent."""
    dates = days(*(offsets or range(len(perimeters))))
    known = Wind() if wind is None else Wind(dates[:1], np.array([wind], np.float32))
    return Fire(name, landscape, dates, np.array(perimeters), known)


def generated_fire(model, landscape, winds, dryness=1.0, name="generated"):
    """What `model` makes of a small fire in the middle of the map, observed daily."""
    first = disc(landscape.shape, 4)
    weather = map(Weather.of, winds, np.broadcast_to(dryness, len(winds)))
    states = simulate(model, prepare_ground(model, landscape), ignite(first), weather)
    burned = np.array([first, *(np.asarray(state.p_fire) > 0.5 for state in states)])
    dates = days(*range(len(burned)))
    return Fire(name, landscape, dates, burned, Wind(dates[:-1], np.array(winds, np.float32)))
