"""Against what the paper's authors' program computes with their weights."""

from datetime import timedelta

import numpy as np
import pytest

from neuralca_gym.data.folder import read_fire
from neuralca_gym.errors import InputError
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import load_model


@pytest.fixture(scope="module")
def case(shared):
    fire, model = read_fire(shared / "reference/parity"), load_model(shared / "reference/best_loss.eqx")
    weather = [Weather.of(fire.wind.on(fire.dates[0] + timedelta(days=day))) for day in range(3)]
    return (
        fire,
        model,
        prepare_ground(model, fire.landscape),
        weather,
        np.load(shared / "reference/parity/expected.npz"),
    )


def test_parameter_maps(case):
    _, model, ground, weather, expected = case
    for name, values in model.maps(ground, weather[0].wind, weather[0].wind_absent)._asdict().items():
        np.testing.assert_allclose(values, expected[name], atol=1e-4, rtol=0, err_msg=name)


def test_each_days_fire(case):
    fire, model, ground, weather, expected = case
    for state, theirs in zip(simulate(model, ground, ignite(fire.burned[0]), weather), expected["p_fire"], strict=True):
        ours = np.asarray(state.p_fire)
        assert abs(ours - theirs).mean() < 1e-3
        assert ((ours > 0.5) & (theirs > 0.5)).sum() / ((ours > 0.5) | (theirs > 0.5)).sum() >= 0.99


def test_the_papers_weights_name_absent_layers(case, shared):
    with pytest.raises(InputError, match="Pier_2017 lacks fuel_model, canopy_height"):
        prepare_ground(case[1], read_fire(shared / "fires/Pier_2017").landscape)
