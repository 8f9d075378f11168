"""The bundled weights on uniform ground, over two days."""

from dataclasses import replace
from functools import cache

import jax.numpy as jnp
import numpy as np
import pytest
from handmade import plain
from made_fires import disc
from scipy.stats import spearmanr

from neuralca_gym.calibration.rothermel import head_fire, table
from neuralca_gym.data.fuels import BURNABLE_CODES
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import BARREN
from neuralca_gym.model.automaton import ignite
from neuralca_gym.model.day import Weather, day_rates
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import load_model

SHAPE, MIDDLE = (127, 127), 63
GR4, GS2, TL3 = 104, 122, 183


@cache
def bundled():
    return load_model().with_settings(ember_rate=0)


def burn(landscape, wind=(0, 0), days=2, radius=1):
    ground = prepare_ground(bundled(), landscape)
    return list(simulate(bundled(), ground, ignite(disc(SHAPE, radius)), [Weather.of(wind)] * days))


def share_towards(state, east, north):
    """Burned area on that side of the ignition, over the area on the other."""
    rows, columns = np.indices(SHAPE) - MIDDLE
    ahead, p_fire = columns * east - rows * north, np.asarray(state.p_fire)
    return p_fire[ahead > 0].sum() / p_fire[ahead < 0].sum()


@pytest.mark.parametrize("fuel", [GR4, GS2, TL3])
@pytest.mark.parametrize("wind", [(4, 0), (0, -4), (-2.83, 2.83)])
def test_fire_runs_downwind(fuel, wind):
    assert share_towards(burn(plain(SHAPE, fuel), wind)[-1], *wind) > 1.5


@pytest.mark.parametrize("fuel", [GR4, GS2, TL3])
def test_fire_runs_uphill(fuel):
    hill = plain(SHAPE, fuel, slope_percent=50)
    downhill = np.radians(hill.aspect[0, 0])
    assert share_towards(burn(hill)[-1], -np.sin(downhill).round(), -np.cos(downhill).round()) > 1.5


def test_grass_without_a_canopy_outruns_litter():
    grass, litter = (burn(plain(SHAPE, fuel))[-1].p_fire.sum() for fuel in (GR4, TL3))
    assert grass > 1.5 * litter > 100


@pytest.mark.parametrize("speed", [0, 4])
def test_fuels_rank_as_in_rothermels_model(speed):
    reach = [burn(plain(SHAPE, code), (speed, 0))[-1].p_fire[MIDDLE, MIDDLE:].sum() for code in BURNABLE_CODES]
    assert tuple(table()["codes"]) == BURNABLE_CODES
    assert spearmanr(reach, table()["head_m_min_by_wind"][:, list(table()["winds_ms"]).index(speed)])[0] > 0.8
    assert min(reach) > 3  # every fuel carries a fire


def test_a_fire_with_no_fuel_ahead_goes_out_and_stays_out():
    moat = disc(SHAPE, 9) & ~disc(SHAPE, 6)
    island = plain(SHAPE, GR4)
    states = burn(replace(island, fuel_model=np.where(moat, BARREN, island.fuel_model)), (4, 0), days=12)
    assert not any(state.burning.any() for state in states[4:])
    np.testing.assert_array_equal(states[-1].p_fire > 0.5, disc(SHAPE, 6))
    assert not states[-1].p_fire[~disc(SHAPE, 6)].any()


def test_rates_do_not_depend_on_the_window():
    whole = generate_landscape(1, SHAPE)
    in_whole, in_window = (
        np.array(day_rates(bundled(), prepare_ground(bundled(), ground), Weather.of((2, 1))))
        for ground in (whole, whole.crop(40, 50, 30, 20))
    )
    np.testing.assert_allclose(in_window[:, 4:-4, 4:-4], in_whole[:, 44:66, 54:66], rtol=1e-4)


def test_wind_and_slope_push_as_vectors():
    row = BURNABLE_CODES.index(GR4)
    calm, windy, steep = 0.9467, 12.34, 12.56  # pyretechnics' head rates in m/min: still and flat, 4 m/s, 30 degrees
    head, eccentricity = head_fire(jnp.array(row), jnp.array([4.0, 0]), jnp.array([0, 30.0]))
    assert head == pytest.approx(calm + np.hypot(windy - calm, steep - calm), rel=1e-3)
    assert eccentricity[1] / eccentricity[0] == pytest.approx((steep - calm) / (windy - calm), rel=1e-3)
