import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.course import fit_course
from neuralca_gym.calibration.examples import cut_examples
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.storage import load_model

SHAPE = (150, 150)


def free_run(first, decay, dryness=()):
    model = load_model().with_settings(ember_rate=0, first_dryness=first, dryness_decay=decay)
    ignition = drawn_fire(plain(SHAPE, 122), [disc(SHAPE, 4)])
    return forecast(ignition, 1, 5, model, dryness=dryness, assimilation=False).probability


def test_a_free_run_follows_the_course_stored_with_the_weights():
    np.testing.assert_array_equal(free_run(2, 0.5), free_run(1, 1, [2, 1, 0.5, 0.25, 0.125]))


@pytest.mark.parametrize(("first", "decay"), [(0.7, 0.95), (2, 0.7)])
def test_the_fit_finds_the_course_that_made_a_fire(first, decay):
    model, fire = load_model(), drawn_fire(plain(SHAPE, 122), [disc(SHAPE, 4), *(free_run(first, decay) > 0.5)])
    settings = fit_course([fire], [cut_examples(fire, model.settings)], model).settings
    assert settings.first_dryness == pytest.approx(first, rel=0.15)
    assert settings.dryness_decay == pytest.approx(decay, abs=0.05)
