from dataclasses import replace

import jax
import numpy as np
import pytest
from handmade import plain
from made_fires import disc, drawn_fire

from neuralca_gym.calibration.embers import search_embers
from neuralca_gym.calibration.examples import cut_examples
from neuralca_gym.calibration.prior import SETTINGS
from neuralca_gym.calibration.rehearsal import SYMMETRIES, rehearse, turned_ground
from neuralca_gym.calibration.stages import draw_members
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import slope_and_aspect
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.terrain import read_terrain

SHAPE = (200, 260)


def test_an_example_keeps_the_areas_and_the_days():
    perimeters = [disc(SHAPE, radius, (60, 70)) for radius in (20, 30, 130)]
    first = cut_examples(drawn_fire(plain(SHAPE), perimeters, offsets=(0, 1, 3)), SETTINGS)[0]
    cells = (first.terrain.cell_m / 30) ** 2
    assert first.weights.tolist() == [1, 0, 1] + [0] * 4
    assert first.before.sum() * cells == pytest.approx(perimeters[0].sum())
    grown = (first.growth.sum(axis=(1, 2), dtype="f4") + first.beyond)[[0, 2]] * cells
    np.testing.assert_allclose(grown, [later.sum() - perimeters[0].sum() for later in perimeters[1:]], rtol=1e-3)
    assert first.beyond[0] == 0 < first.beyond[2]


def test_a_rehearsal_burns_about_what_the_forecast_does():
    model, perimeters = load_model(), [disc(SHAPE, radius) for radius in (20, 30, 30)]
    fire = drawn_fire(plain(SHAPE, 122), perimeters, offsets=(0, 1, 4), wind=(3, 1))
    example = next(one for one in cut_examples(fire, model.settings)[1:] if not one.evidence.lone)
    luck = draw_members(np.random.default_rng(0), example, 2)
    result = jax.jit(rehearse)(model, model.ground(example.terrain), example, luck)
    rehearsed_ha = result.union * example.terrain.cell_m**2 / 10_000  # nothing grew, so the union is the forecast
    assert rehearsed_ha == pytest.approx(forecast(fire, 2, embers=False).growth_ha[0, -1], rel=0.2)


@pytest.mark.parametrize("symmetry", range(SYMMETRIES))
def test_turned_ground_is_what_the_network_makes_of_the_turned_landscape(symmetry):
    def turn(field):
        flipped = field[:: -1 if symmetry & 1 else 1, :: -1 if symmetry & 2 else 1]
        return flipped.T if symmetry & 4 else flipped

    def landscape(elevation, fuel):
        slope, aspect = slope_and_aspect(elevation)
        return replace(plain((32, 32)), elevation=elevation, slope=slope, aspect=aspect, fuel_model=fuel)

    model, source = load_model(), generate_landscape(1, (32, 32))
    ours = turned_ground(model, read_terrain(landscape(source.elevation, source.fuel_model), SETTINGS), symmetry)
    turned = model.ground(read_terrain(landscape(turn(source.elevation), turn(source.fuel_model)), SETTINGS))
    np.testing.assert_allclose([turn(field) for field in ours.logits], turned.logits, atol=1e-3)


def test_embers_follow_the_spot_fires_observed():
    def found(spot, spotted=1):
        """Of eight fires that grow alike, so many throw a spot."""
        ends = [disc(SHAPE, 40) | (disc(SHAPE, 2, spot) & (index < spotted)) for index in range(8)]
        return search_embers([drawn_fire(plain(SHAPE), [disc(SHAPE, 30), end], wind=(5, 0)) for end in ends], SETTINGS)

    near, far, often = found((100, 177)), found((100, 200)), found((100, 200), 4)
    assert found((100, 200), 0).ember_rate == 0
    assert 150 <= near.ember_distance_m <= 450 < 700 <= far.ember_distance_m  # the spots lie 210 and 900 m out
    assert often.ember_rate == pytest.approx(np.log(4 / 8) / np.log(7 / 8) * far.ember_rate, rel=0.2)
