from dataclasses import replace

import jax
import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.crops import SIDE, SYMMETRIES, cover_fronts, cut_crop, list_steps, turn
from neuralca_gym.calibration.embers import search_embers
from neuralca_gym.calibration.prior import SETTINGS
from neuralca_gym.data.landscape import slope_and_aspect

SHAPE = (200, 260)


def test_crops_cover_the_front_that_grew_and_no_other():
    old, idle = disc(SHAPE, 40, (100, 80)), disc(SHAPE, 10, (100, 220))
    perimeters = [old | idle, disc(SHAPE, 46, (100, 80)) | idle, disc(SHAPE, 52, (100, 80)) | idle]
    steps = list_steps([drawn_fire(plain(SHAPE), perimeters, offsets=(0, 1, 3))])[1:]
    assert (steps[0].days, steps[0].speed) == (2, pytest.approx(6, rel=0.15))
    scored = np.pad(np.zeros(SHAPE, bool), SIDE)
    for index, centre in cover_fronts(steps, np.random.default_rng(0)):
        top, left = steps[index].active[centre] + SIDE // 2
        scored[top : top + SIDE, left : left + SIDE] |= cut_crop(steps, index, centre, SETTINGS).weight > 0
    scored = scored[SIDE:-SIDE, SIDE:-SIDE]
    assert scored[perimeters[2] & ~perimeters[1]].mean() > 0.98
    assert not scored[perimeters[1] | disc(SHAPE, 25, (100, 220))].any()


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_a_turned_crop_keeps_slope_and_wind_true_to_the_ground(symmetry):
    rows, columns = np.indices(SHAPE)
    elevation = (1000 + 9.0 * columns - 4.0 * rows).astype(np.float32)
    slope, aspect = slope_and_aspect(elevation)
    hill = replace(plain(SHAPE), elevation=elevation, slope=slope, aspect=aspect)
    steps = list_steps([drawn_fire(hill, [disc(SHAPE, 10), disc(SHAPE, 15)], wind=(9, 4))])  # straight uphill
    crop = turn(cut_crop(steps, 0, 0, SETTINGS), symmetry)
    rise_south, rise_east = (4000 * rise[9, 9] for rise in np.gradient(crop.terrain.channels[..., 0]))
    uphill = np.array([rise_east, -rise_south])
    np.testing.assert_allclose(crop.wind, uphill, atol=0.01)
    np.testing.assert_allclose(crop.terrain.channels[9, 9, 2:4], -uphill / np.hypot(9, 4), atol=0.01)
    np.testing.assert_allclose(crop.terrain.upslope[:, 9, 9], uphill / np.hypot(9, 4) * slope[9, 9] / 90, atol=0.01)
    assert crop.after[crop.before == 1].all()
    assert jax.tree.map(np.shape, crop) == jax.tree.map(np.shape, turn(crop, 0))


def test_embers_follow_the_spot_fires_observed():
    def found(*spots):
        grown = np.logical_or.reduce([disc(SHAPE, 40), *(disc(SHAPE, 2, spot) for spot in spots)])
        return search_embers([drawn_fire(plain(SHAPE), [disc(SHAPE, 30), grown], wind=(5, 0))], SETTINGS)

    near, far, many = found((100, 177)), found((100, 200)), found((80, 196), (100, 200), (120, 196))
    assert found().ember_rate == 0
    assert 150 <= near.ember_distance_m <= 300 < 700 <= far.ember_distance_m  # the spots lie 210 and 900 m out
    assert many.ember_rate == pytest.approx(3 * far.ember_rate, rel=0.4)
