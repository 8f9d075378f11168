import numpy as np
import pytest

from neuralca_gym.data.folder import read_landscape
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.values import settlements

ROWS, COLUMNS = np.indices((60, 70))


def flat_ground(fuel_model):
    level = np.zeros(ROWS.shape, np.float32)
    return Landscape("flat", level, level, level - 1, fuel_model)


def settlements_among(urban):
    return settlements(flat_ground(np.where(urban, 91, 102).astype(np.int16)))


def box(top, left, side):
    return (top <= ROWS) & (top + side > ROWS) & (left <= COLUMNS) & (left + side > COLUMNS)


@pytest.mark.parametrize(
    "urban",
    [
        pytest.param(box(20, 30, 7), id="small block"),
        pytest.param(box(0, 0, 8), id="block in the corner"),
        pytest.param(box(10, 10, 21) & ((ROWS % 5 == 0) | (COLUMNS % 5 == 0)), id="street mesh"),
    ],
)
def test_blocks_and_street_meshes_are_settlements(urban):
    found = settlements_among(urban)
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, urban)


@pytest.mark.parametrize(
    "urban",
    [
        pytest.param((ROWS == 30) | (COLUMNS == 30), id="crossroads"),
        pytest.param(abs(ROWS - 30) <= 2, id="freeway"),
        pytest.param(abs(ROWS - COLUMNS) <= 3, id="diagonal freeway"),
        pytest.param(ROWS < 4, id="highway along the edge"),
        pytest.param(np.isin(ROWS, (30, 31, 35, 36)), id="divided highway"),
        pytest.param((ROWS % 13 == 0) | (COLUMNS % 13 == 0), id="farm roads"),
    ],
)
def test_roads_are_not(urban):
    assert not settlements_among(urban).any()


def test_a_road_stops_counting_where_it_leaves_town():
    found = settlements_among(box(20, 20, 12) | (ROWS == 25))
    assert found[20:32, 20:32].all()
    assert not found[~box(18, 18, 16)].any()


@pytest.mark.parametrize("fuel_model", [None, np.full(ROWS.shape, 98, np.int16)])
def test_no_urban_cells_no_settlements(fuel_model):
    np.testing.assert_array_equal(settlements(flat_ground(fuel_model)), np.zeros(ROWS.shape))


def test_real_town_counts_and_mountain_roads_do_not(shared):
    ventura = read_landscape(shared / "landscapes" / "ventura")
    urban, found = ventura.fuel_model == 91, settlements(ventura)
    mountains, town = np.s_[:560], np.s_[700:760, 380:500]
    assert urban[mountains].sum() > 3000
    assert not found[mountains].any()
    assert found[town].sum() > 0.9 * urban[town].sum() > 2000
