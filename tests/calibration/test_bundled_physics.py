"""The bundled weights on uniform ground, in forecasts from an ignition without embers."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest
from handmade import WATER, plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.rothermel import head_fire, table
from neuralca_gym.data.fuels import BURNABLE_CODES
from neuralca_gym.data.landscape import BARREN, CANOPY_LAYERS, URBAN
from neuralca_gym.data.wind import to_vectors
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.ellipse import fire_ellipse
from neuralca_gym.model.ground import prepare_ground
from neuralca_gym.model.storage import load_model

SHAPE, MIDDLE = (201, 201), 100
GR4, GS2, TL3 = 104, 122, 183


def burn(landscape, wind=(0, 0), days=1, centre=None, **options):
    fire = drawn_fire(landscape, [disc(landscape.shape, 1.5, centre)], wind=wind)
    return forecast(fire, days=days, **{"embers": False} | options).probability[-1] > 0.5


def extent(burned, east, north):
    """Metres from the middle to the head, and length over breadth."""
    south, right = (np.argwhere(burned) - MIDDLE).T
    along, across = right * east - south * north, right * north + south * east
    return 30 * along.max(), (np.ptp(along) + 1) / (np.ptp(across) + 1)


@pytest.mark.parametrize(("fuel", "speed"), [(GS2, 8), (TL3, 8), (TL3, 20), (165, 25)])
def test_wind_makes_the_same_long_fire_at_every_bearing(fuel, speed):
    towards = to_vectors(np.ones(6), [270, 258, 247.5, 225, 45, 155])
    fires = [burn(plain(SHAPE, fuel), speed * vector) for vector in towards]
    heads, shapes = np.transpose([extent(fire, *vector) for fire, vector in zip(fires, towards, strict=True)])
    areas = np.sum(fires, axis=(1, 2))
    assert shapes.min() >= 1.5
    assert heads.max() <= 1.3 * heads.min()
    assert areas.max() <= 1.15 * areas.min()


def test_the_head_gains_with_the_wind():
    heads = [extent(burn(plain(SHAPE, 165), (speed, 0)), 1, 0)[0] for speed in (0, 1, 3, 6, 10, 15, 20, 25)]
    assert (np.diff(heads) > 0).all()


def test_every_fuel_follows_rothermel_over_every_accepted_wind():
    assert tuple(table()["codes"]) == BURNABLE_CODES
    strips = plain((8, 8 * len(BURNABLE_CODES)), np.repeat(BURNABLE_CODES, 8))
    ground = prepare_ground(load_model(), strips)
    heads = np.array(
        [fire_ellipse(ground, np.array([speed, 0.0]), False).head[4, 4::8] for speed in table()["winds_ms"]]
    )
    assert (np.diff(heads, axis=0) > 0).all()
    np.testing.assert_allclose(heads.T, 420 * table()["head_m_min_by_wind"] ** 0.7, rtol=0.3)


def test_a_fast_day_has_no_ceiling_and_the_same_area_on_any_cells():
    ground = plain((200, 420), GR4)
    fine, *coarse = (burn(ground, (15, 0), centre=(100, 43), cell_m=size) for size in (30, 60, 100, 120, 240))
    assert 30 * (np.flatnonzero(fine.any(axis=0))[-1] - 43) >= 5000
    assert not fine[ground.rim].any()
    np.testing.assert_allclose(np.sum(coarse, axis=(1, 2)), fine.sum(), rtol=0.2)


@pytest.mark.parametrize("fuel", [GR4, GS2, TL3])
def test_fire_runs_uphill(fuel):
    burned = burn(plain(SHAPE, fuel, slope_percent=50))  # uphill is north
    assert burned[:MIDDLE].sum() > 1.5 * burned[MIDDLE + 1 :].sum()


@pytest.mark.parametrize("altitude", [500, 4500])
def test_unknown_fuel_burns_like_its_stand_in_at_any_altitude(altitude):
    known = plain(SHAPE, GS2)
    bare = replace(known, elevation=known.elevation + altitude, fuel_model=None, **dict.fromkeys(CANOPY_LAYERS))
    assert burn(bare, (1, 0), 7).sum() == pytest.approx(burn(known, (1, 0), 7).sum(), rel=0.2)


@pytest.mark.parametrize("cell_m", [30, 100, 240])
@pytest.mark.parametrize("slant", [0, 0.4, 1])
def test_a_road_holds_at_any_bearing_and_on_any_cells(slant, cell_m):
    rows, columns = np.indices(SHAPE)
    side = columns - 123 - np.round(slant * (rows - MIDDLE))
    burned = burn(plain(SHAPE, np.where(side == 0, URBAN, GR4)), (6, 0), cell_m=cell_m)
    assert burned[side == -1].sum() > 10
    assert not burned[side >= 0].any()


def test_fire_passes_from_fast_fuel_into_slow():
    burned = burn(plain(SHAPE, np.where(disc(SHAPE, 10), 109, TL3)), (4, 0), days=3, assimilation=False)
    assert burned[MIDDLE, MIDDLE : MIDDLE + 18].all()


def test_embers_seldom_cross_a_wide_lake_in_a_light_wind():
    lake = plain(SHAPE, np.where(abs(np.arange(SHAPE[1]) - 139.5) < 20, WATER, GR4))  # 1.2 km
    runs = [burn(lake, (4, 0), days=3, embers=True, seed=seed) for seed in range(20)]
    assert sum(burned[:, 160:].any() for burned in runs) <= 3


def test_a_fire_with_no_fuel_ahead_goes_out_and_stays_out():
    island = plain(SHAPE, np.where(disc(SHAPE, 9) & ~disc(SHAPE, 6), BARREN, GR4))
    result = forecast(drawn_fire(island, [disc(SHAPE, 1)], wind=(4, 0)), days=8, embers=False)
    assert not result.burning[3:].any()
    np.testing.assert_array_equal(result.probability[-1] > 0.5, disc(SHAPE, 6))


def test_a_damp_fire_goes_out():
    result = forecast(drawn_fire(plain(SHAPE, GS2), [disc(SHAPE, 8)]), days=60, dryness=[0.05], assimilation=False)
    assert result.burning[0].any()
    assert not result.burning[8:].any()


def test_wind_and_slope_push_as_vectors():
    row = BURNABLE_CODES.index(GR4)
    calm, windy, steep = 0.9467, 12.34, 12.56  # pyretechnics' head rates in m/min: still and flat, 4 m/s, 30 degrees
    head = head_fire(jnp.array(row), jnp.array([4.0, 0]), jnp.array([0, 30.0]))
    assert head == pytest.approx(calm + np.hypot(windy - calm, steep - calm), rel=1e-3)
