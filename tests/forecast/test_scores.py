import numpy as np
import pytest
from made_fires import disc

from neuralca_gym.forecast.baselines import BASELINES, active_front, persistence, weighted_front
from neuralca_gym.forecast.scores import mean_scores, score


def strip(cells):
    return np.arange(10)[None] < cells


def test_scores_by_hand():
    probability = np.array([[1, 1, 1, 1, 0.9, 0.5, 0, 0, 0.6, 0]])
    scores = score(probability, observed=strip(7), first=strip(2), known=strip(4))
    assert scores == pytest.approx((3 / 6, 3 / 4, 3 / 5, 1, 1 / 4, (0.01 + 0.25 + 1 + 0.36) / 6))


def test_a_share_of_nothing_is_left_out_of_the_mean():
    idle, grown = (score(strip(4), strip(cells), strip(2), strip(4)) for cells in (4, 6))
    assert np.isnan(idle.growth_iou)
    assert mean_scores([idle, grown])[::4] == (0.75, 0)


@pytest.mark.parametrize("baseline", [active_front, weighted_front])
def test_fronts_add_a_decaying_area_where_the_fire_last_grew(baseline):
    known = np.zeros((2, 40, 300), bool)
    known[0, :, 100:200] = known[1, :, 100:210] = True
    first, second = baseline(known, 2)
    assert [first.sum() - known[1].sum(), second.sum() - first.sum()] == [340, 289]
    assert not second[:, :100].any()


def test_one_observation_counts_as_all_new():
    known = disc((60, 60), 10)[None]
    assert next(active_front(known, 1)).sum() == round(1.85 * known.sum())
    assert next(persistence(known, 1)).sum() == known.sum()


@pytest.mark.parametrize("name", BASELINES)
def test_baselines_stand_still_when_the_fire_did(name):
    known = np.array([disc((30, 30), 5)] * 2)
    np.testing.assert_array_equal(list(BASELINES[name](known, 3)), [known[0]] * 3)
