"""What an analyst adds to a lone perimeter."""

import json
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
import rasterio
from handmade import plain
from made_fires import DAY_ONE, disc, drawn_fire
from rasterio.crs import CRS
from rasterio.transform import Affine
from rasterio.warp import transform_geom

from neuralca_gym.cli import main
from neuralca_gym.data.folder import write_fire
from neuralca_gym.data.landscape import BARREN, URBAN
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.run import forecast

SHAPE, UTM = (200, 200), CRS.from_epsg(32610)
PLACE = Affine(30, 0, 600_000, 0, -30, 4_300_000)
GROUND = replace(plain(SHAPE, 122), transform=PLACE, crs=UTM)
ROWS, COLUMNS = np.indices(SHAPE)


def lone(radius=50, ground=GROUND):
    return drawn_fire(ground, [disc(SHAPE, radius)], wind=None)


def geojson(path, kind, *cells):
    """In longitude and latitude, from (row, column) corners."""
    points = [PLACE @ (column, row) for row, column in cells]
    shape = transform_geom(UTM, "EPSG:4326", {"type": kind, "coordinates": [points] if kind == "Polygon" else points})
    path.write_text(json.dumps({"type": "Feature", "properties": {}, "geometry": shape}))
    return path


def new_burn(fire, **options):
    return (forecast(fire, days=3, embers=False, **options).probability[-1] > 0.5) & ~fire.burned[-1]


def test_a_large_lone_perimeter_does_not_double_and_an_old_one_is_slower():
    shape = (400, 400)
    fire = drawn_fire(plain(shape, 122), [disc(shape, 120)], wind=None)  # 4,000 ha
    unknown, young, old = (new_burn(fire, started=age and DAY_ONE - timedelta(age)).sum() for age in (None, 2, 40))
    assert unknown < 0.35 * fire.burned.sum()
    assert young > 1.5 * old


def test_only_the_active_edge_moves(tmp_path):
    burned = new_burn(lone(), active_edge=geojson(tmp_path / "edge.geojson", "LineString", (85, 149), (115, 149)))
    assert burned[100, 151:154].all()
    assert not burned[:, :115].any()


@pytest.mark.parametrize("cell_m", [30, 120])
def test_a_barrier_holds_even_through_cell_corners(tmp_path, cell_m):
    line = geojson(tmp_path / "road.geojson", "LineString", (0, 25), (175, 200))
    free, barred = (new_burn(lone(12), barriers=source, cell_m=cell_m, dryness=[3]) for source in (None, line))
    assert free[COLUMNS - ROWS > 25].any() and barred.any()
    assert not barred[COLUMNS - ROWS > 25].any()


def test_held_line_drawn_just_inside_the_perimeter_holds_and_an_area_gives_its_outline(tmp_path):
    square = (abs(ROWS - 100) <= 30) & (abs(COLUMNS - 100) <= 30)
    fire = drawn_fire(GROUND, [square & (COLUMNS < 120), square], wind=None)
    line = geojson(tmp_path / "line.geojson", "Polygon", (72, 72), (72, 128), (128, 128), (128, 72), (72, 72))
    assert new_burn(fire).sum() > 100
    assert not new_burn(fire, held_line=line).any()
    assert not new_burn(fire, held_line=line, ensemble=4).any()
    assert not new_burn(fire, held_line=line, assimilation=False).any()


def test_wrong_marks_are_named(tmp_path):
    far = geojson(tmp_path / "far.geojson", "LineString", (-900, 0), (-900, 50))
    corner = geojson(tmp_path / "corner.geojson", "LineString", (5, 5), (5, 20))
    for options, message in [
        ({"barriers": far}, "far.geojson does not overlap"),
        ({"held_line": tmp_path / "none.geojson"}, "none.geojson"),
        ({"active_edge": corner}, "not within 120 m"),
        ({"barriers": np.ones((3, 3))}, "barriers must be"),
        ({"started": DAY_ONE + timedelta(1)}, "no later than the first observation"),
    ]:
        with pytest.raises(InputError, match=message):
            forecast(lone(), days=1, **options)


def test_the_command_takes_them_and_writes_on_the_fires_own_grid(tmp_path):
    write_fire(tmp_path / "fire", lone(12))
    line = geojson(tmp_path / "road.geojson", "LineString", (0, 115.5), (200, 115.5))
    options = ["--days", "2", "--started", "2021-07-31", "--dryness", "4", "--cell-m", "60", "--barriers", str(line)]
    with pytest.raises(SystemExit, match="0"):
        main(["forecast", str(tmp_path / "fire"), *options, "--out", str(tmp_path / "out")])
    with rasterio.open(tmp_path / "out/burn_probability.tif") as raster:
        assert (raster.shape, raster.transform) == (SHAPE, PLACE)
        assert np.flatnonzero((raster.read(2) > 0.5).any(axis=0))[-1] == 114


def test_an_ignition_on_no_fuel_says_that_it_cannot_burn():
    for members in (1, 2):
        result = forecast(lone(1, plain(SHAPE, np.where(disc(SHAPE, 5), URBAN, 102))), days=1, ensemble=members)
        assert any("cannot burn" in note for note in result.notes)
        assert not result.growth_ha.any()


def test_nodata_inside_the_grid_is_the_maps_edge():
    outside = COLUMNS > 110 + ROWS / 50
    ground = plain(SHAPE, np.where(outside, BARREN, 102))
    rock, nodata = (forecast(lone(2, one), days=2).notes for one in (ground, replace(ground, unmapped=outside)))
    assert not any("edge of the map" in note for note in rock)
    assert any("edge of the map" in note for note in nodata)
