import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.course import search_course
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.storage import load_model

SHAPE = (96, 96)


@pytest.fixture(scope="module")
def model():
    return load_model().with_settings(ember_rate=0, first_dryness=2, dryness_decay=0.5)


def free_run(model, dryness=()):
    ignition = drawn_fire(plain(SHAPE, 122), [disc(SHAPE, 4)])
    return forecast(ignition, 1, 3, model, dryness=dryness, assimilation=False).probability


def test_a_free_run_follows_the_course_stored_with_the_weights(model):
    np.testing.assert_array_equal(free_run(model), free_run(model, [2, 1, 0.5]))


@pytest.mark.parametrize(("dryness", "course"), [([0.5, 0.5, 0.5], (0.5, 1)), ([2, 1.8, 1.62], (2, 0.9))])
def test_the_search_finds_the_course_that_made_a_fire(model, dryness, course):
    fire = drawn_fire(plain(SHAPE, 122), [disc(SHAPE, 4), *(free_run(model, dryness) > 0.5)])
    settings = search_course([fire], model).settings
    assert (settings.first_dryness, settings.dryness_decay) == course
