from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from handmade import GRASS, advance, plain, square, start, task_on
from made_fires import disc, drawn_fire

from neuralca_gym import HISTORICAL, SUPPRESSION
from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.folder import write_landscape
from neuralca_gym.data.landscape import BARREN, URBAN
from neuralca_gym.forecast.run import forecast

STAND_BY = np.zeros(5, int)


@pytest.mark.parametrize("cell_m", [30, 60, 120])
def test_a_days_work_is_the_same_in_metres(cell_m):
    side = 64 * cell_m // 30
    ground = Coarsening(plain((side, side)), cell_m).landscape
    task = task_on(ground, cell_m=cell_m)
    state, _ = advance(task, start(task, square((4, 60), (4, 60)), dryness=0.01), np.array([1, 0, 0, 5, 3]))
    # Three hours at 17 chains an hour; three loads of 400 m; 6 ha of water
    assert state.works.hand_line.sum() * cell_m == pytest.approx(3 * 17 * 20.1, abs=2 * cell_m)
    assert state.works.retardant.sum() * cell_m == pytest.approx(1200, abs=2 * cell_m)
    assert 6 - 6 * cell_m**2 / 1e4 <= state.works.water.sum() * cell_m**2 / 1e4 <= 6
    assert state.tally.burned_ha == pytest.approx((56 * cell_m) ** 2 / 1e4, rel=0.01)


def test_the_same_fire_burns_the_same_area_and_town_on_coarser_cells(tmp_path):
    fuel = np.full((192, 192), 122)
    fuel[88:104, 120:136] = URBAN
    write_landscape(tmp_path / "ground", plain((192, 192), fuel))
    totals = []
    for cell_m in (30, 120):
        side, quiet = 192 * 30 // cell_m, {"rate_noise": 0, "spotting": False}
        env = gym.make(SUPPRESSION, landscape=tmp_path / "ground", cell_m=cell_m, size=side, incident=quiet)
        assert env.unwrapped.world.task.site.values.sum() == 256
        middle = (side * 5 // 12, side // 2)
        weather = {"wind_ms": 2, "wind_from_deg": 270, "dryness": 1}
        env.reset(seed=0, options={"perimeter": square(middle, middle, (side, side)), "weather": weather})
        totals.append([env.step(STAND_BY)[-1] for _ in range(3)][-1])
    assert totals[1]["burned_ha"] == pytest.approx(totals[0]["burned_ha"], rel=0.1)
    assert min(info["values_lost"] for info in totals) > 50


def test_generated_ground_on_coarse_cells_has_its_scale_and_first_fire_in_hectares():
    env = gym.make(SUPPRESSION, cell_m=90, size=32, incident={"start_ha": 50}, render_mode="rgb_array")
    sizes = [env.reset(seed=seed)[1]["burned_ha"] for seed in range(8)]
    assert np.median(sizes) == pytest.approx(50, rel=0.15)
    assert env.unwrapped.world.landscapes[0].cell_m == 90
    assert env.render().ndim == 3


@pytest.mark.parametrize("cell_m", [None, 120])
def test_a_real_fire_has_no_ceiling_on_its_speed(cell_m):
    fire = drawn_fire(plain((160, 320), GRASS), [disc((160, 320), 1.5, (80, 30))], wind=(15, 0))
    env = gym.make(HISTORICAL, fire=fire, cell_m=cell_m, incident={"spotting": False})
    env.reset(seed=0)
    info = env.step(STAND_BY)[-1]
    expected = forecast(fire, days=1, assimilation=False, embers=False)
    assert expected.probability[0, 80, 30 + 70] > 0.5
    assert info["burned_ha"] == pytest.approx(expected.growth_ha.item(), rel=0.15)


@pytest.mark.parametrize("nodata", [False, True])
def test_a_fire_escapes_at_nodata_inside_the_grid(nodata):
    outside = np.indices((64, 64))[1] > 40
    task = task_on(replace(plain(fuel=np.where(outside, BARREN, GRASS)), unmapped=outside if nodata else None))
    assert start(task, square((30, 34), (38, 41))).tally.escaped == nodata
