from dataclasses import replace

import numpy as np
import pytest
from handmade import GRASS, WATER, plain
from scipy import ndimage

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.folder import read_landscape, write_landscape
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import BARREN, URBAN


def test_a_road_by_hand():
    fuel = np.full((4, 12), GRASS)
    fuel[:, 5] = URBAN  # it leaves one column of the middle cell on the western side
    cells = Coarsening(plain((4, 12), fuel, slope_percent=50), 120)
    coarse = cells.landscape
    assert (coarse.shape, coarse.cell_m, coarse.cell_ha) == ((1, 3), 120, 1.44)
    assert coarse.walls[0].tolist() == [[True, False, False]]
    np.testing.assert_allclose(coarse.fuel_ha, [[20 * 0.09, 8 * 0.09, 16 * 0.09]], rtol=1e-6)
    np.testing.assert_allclose([coarse.slope, coarse.aspect], [[[26.565] * 3], [[180] * 3]], rtol=1e-4)
    assert cells.refine(np.array([[1, 2, 3]]))[0].tolist() == [1] * 5 + [0] + [2] * 2 + [3] * 4


@pytest.mark.parametrize(("seed", "cell_m"), [(0, 45), (1, 60), (2, 100), (3, 240)])
def test_totals_are_kept_and_no_barrier_is_lost(seed, cell_m):
    fine = generate_landscape(seed, (150, 170))
    fine.fuel_model[np.arange(150), np.arange(150)] = URBAN
    cells = Coarsening(fine, cell_m)
    assert cells.total(np.ones(fine.shape)).sum() == 150 * 170
    assert cells.landscape.fuel_ha.sum() == pytest.approx(fine.burnable.sum() * 0.09, rel=0.01)
    np.testing.assert_array_equal(cells.landscape.burnable, cells.landscape.fuel_ha > 0)
    # Cells with no wall between them stand for fuel that is connected on the fine grid.
    owners = cells.refine(1 + np.arange(cells.landscape.burnable.size).reshape(cells.landscape.shape))
    region = np.zeros(cells.landscape.burnable.size + 1, int)
    region[owners] = ndimage.label(fine.burnable)[0]
    region, (east, south) = region[1:].reshape(cells.landscape.shape), cells.landscape.walls
    assert (region[:, :-1] == region[:, 1:])[~east[:, :-1]].all()
    assert (region[:-1] == region[1:])[~south[:-1]].all()
    assert east.mean() < 0.3


def test_nodata_that_reaches_the_border_is_the_maps_edge_and_a_hole_or_lake_is_not(tmp_path):
    rows, columns = np.indices((20, 20))
    unmapped = (rows + columns < 8) | ((rows == 12) & (columns == 12))
    fuel = np.where(unmapped, BARREN, np.where(columns > 16, WATER, GRASS))
    write_landscape(tmp_path / "cut", replace(plain((20, 20), fuel), unmapped=unmapped))
    rim = read_landscape(tmp_path / "cut").rim
    assert rim[4, 4] and rim[0, 12] and rim[19, 5]
    assert not rim[6:19, 6:19].any()
