import subprocess
import sys
from datetime import date

import numpy as np
import pytest
import rasterio
from data.made_files import NORTH, SHAPE, UTM, WEST, ramp, write_tif
from rasterio.transform import Affine

from neuralca_gym.data import folder as folder_module
from neuralca_gym.data.folder import read_fire, read_landscape, read_on_grid, write_fire
from neuralca_gym.errors import InputError

DAYS = ["2020-08-01", "2020-08-03"]


def test_a_bare_folder_derives_its_terrain_and_names_what_is_absent(folder):
    fire = read_fire(folder)
    assert fire.dates == (date(2020, 8, 1), date(2020, 8, 3))
    assert fire.burned.sum(axis=(1, 2)).tolist() == [4, 9]
    np.testing.assert_allclose(fire.landscape.slope, 26.565, atol=1e-3)
    np.testing.assert_allclose(fire.landscape.aspect, 270)
    assert set(fire.absent_layers) == {"fuel_model", "canopy_cover", "canopy_height", "canopy_bulk_density", "wind"}
    assert fire.first(1).burned.shape == (1, *SHAPE)
    with pytest.raises(InputError, match="from 1 to 2"):
        fire.first(3)


@pytest.mark.parametrize(("hole", "declared"), [(-9999, -9999), (32767, None), (np.nan, None), (-1.7e308, -1.7e308)])
def test_nodata_is_filled_and_unmapped_ground_does_not_burn(folder, hole, declared):
    layers = {"elevation": ramp(), "slope": np.full(SHAPE, 5.0), "canopy_cover": np.full(SHAPE, 40.0)}
    layers["fuel_model"] = np.full(SHAPE, 102.0)
    for row, (name, values) in enumerate(layers.items()):
        values[5 * row, 7] = hole
        write_tif(folder / f"{name}.tif", values, nodata=declared)
    land = read_landscape(folder)
    assert abs(land.elevation[0, 7] - 205) <= 15
    assert land.slope[5, 7] == pytest.approx(26.565, abs=1e-3)
    assert land.canopy_cover[10, 7] == 0
    assert np.argwhere(~land.burnable).tolist() == [[0, 7], [15, 7]]


def test_a_fire_survives_writing_and_reading(folder, out):
    elevation = ramp() + 0.25
    elevation[0, 0] = np.nan
    write_tif(folder / "elevation.tif", elevation)
    (folder / "wind.csv").write_text("date,speed_ms,from_deg\n2020-08-01,4,225\n")
    fire = read_fire(folder)
    write_fire(out, fire)
    again = read_fire(out)
    np.testing.assert_array_equal(again.landscape.elevation, fire.landscape.elevation)
    np.testing.assert_array_equal(again.burned, fire.burned)
    np.testing.assert_allclose(again.wind.on(fire.dates[0]), [8**0.5, 8**0.5], atol=1e-3)
    assert "fuel_model" in again.absent_layers
    assert np.argwhere(~again.landscape.burnable).tolist() == [[0, 0]]
    with pytest.raises(InputError, match="nothing is overwritten"):
        write_fire(out, fire)


def test_an_interrupted_write_leaves_nothing(folder, out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(folder_module, "write_wind", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_fire(out, read_fire(folder))
    assert list(out.parent.iterdir()) == [folder]


def test_bands_are_put_in_date_order_and_burned_ground_stays_burned(folder):
    burned = np.zeros((2, *SHAPE), bool)
    burned[0, 0, :3] = burned[1, 5, :2] = True
    write_tif(folder / "burned.tif", burned, DAYS[::-1])
    assert read_fire(folder).burned.sum(axis=(1, 2)).tolist() == [2, 5]


def test_wind_rasters_are_paired_by_date_and_resampled(folder):
    rising_east = np.tile(np.arange(7.0), (6, 1))  # 1 m/s more every 300 m, from a cell west of the fire's grid
    place = {"origin": (WEST - 300, NORTH + 300), "cell": 300}
    write_tif(folder / "wind_u.tif", [rising_east, rising_east * 0 + 9], DAYS, **place)
    write_tif(folder / "wind_v.tif", [np.where(rising_east < 4, np.nan, 1), rising_east * 0 - 2], DAYS[::-1], **place)
    fire = read_fire(folder)
    u, v = fire.wind.on(date(2020, 8, 2))
    np.testing.assert_allclose(u[20], 0.55 + np.arange(50) / 10, atol=1e-5)
    np.testing.assert_allclose(v, -2)
    np.testing.assert_allclose(fire.wind.on(date(2020, 8, 3))[:, 3, 3], [9, 0])
    np.testing.assert_allclose(fire.crop(5, 10, 8, 9).wind.on(date(2020, 8, 1))[0], u[5:13, 10:19], atol=1e-5)
    assert fire.wind.on(date(2020, 7, 31)) is None
    assert fire.wind.notes([date(2020, 7, 31), date(2020, 8, 1), date(2020, 8, 4), date(2020, 8, 5)]) == [
        "No wind for 2020-07-31: it counts as absent.",
        "No wind for 2020-08-04 to 2020-08-05: the wind of 2020-08-03 is carried forward.",
    ]


ONES = np.ones((2, *SHAPE))


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("slope.tif", {"bands": np.ones((40, 49))}, "not on the grid"),
        ("slope.tif", {"bands": ONES[0], "origin": (WEST + 15, NORTH)}, "not on the grid"),
        ("slope.tif", {"bands": ONES[0], "crs": "EPSG:32610"}, "not on the grid"),
        ("slope.tif", {"bands": ONES[0] * 120}, "from 0 to 90"),
        ("slope.tif", {"bands": ONES}, "2 bands"),
        ("fuel_model.tif", {"bands": ONES[0] * 4}, "not FBFM40"),
        ("elevation.tif", {"bands": ramp(), "cell": 90}, "30 m"),
        ("elevation.tif", {"bands": ramp(), "crs": "EPSG:2229"}, "30 m"),
        ("elevation.tif", {"bands": ramp() * np.nan}, "only nodata"),
        ("burned.tif", {"bands": ONES}, "date is missing"),
        ("burned.tif", {"bands": ONES, "names": ["day one", "day two"]}, "not a date"),
        ("burned.tif", {"bands": ONES, "names": DAYS[:1] * 2}, "twice"),
        ("burned.tif", {"bands": ONES * 0.4, "names": DAYS}, "holds 0.4"),
        ("burned.tif", {"bands": ONES * 0, "names": DAYS}, "no cell is burned"),
        ("burned.tif", {"bands": ONES, "names": ["2020-08-01", "2030-08-01"]}, "limit"),
        ("wind_u.tif", {"bands": ONES * -999, "names": DAYS}, "wind speed of 999"),
        ("wind_u.tif", {"bands": ONES[:1], "names": DAYS[:1]}, "same dates"),
        ("wind_u.tif", {"bands": ONES, "names": DAYS, "cell": 60}, "share a grid"),
    ],
)
def test_a_wrong_raster_is_refused_by_name(folder, name, arguments, cause):
    for component in "uv":
        write_tif(folder / f"wind_{component}.tif", ONES, DAYS)
    write_tif(folder / name, **arguments)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_fire(folder)


@pytest.mark.parametrize("name", ["elevation.tif", "burned.tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.9])
def test_a_truncated_raster_is_refused_by_name(folder, out, name, kept):
    write_fire(out, read_fire(folder))
    content = (out / name).read_bytes()
    (out / name).write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(InputError, match=name):
        read_fire(out)


@pytest.mark.parametrize(("turn", "mirrored"), [(90, False), (-50, False), (180, False), (90, True), (20, False)])
def test_a_stored_aspect_is_kept_as_it_is_or_refused(folder, turn, mirrored):
    south, east = np.indices(SHAPE) - np.array([19.5, 24.5])[:, None, None]
    write_tif(folder / "elevation.tif", 900 - 10 * np.hypot(south, east))  # a cone
    downhill = np.degrees(np.arctan2(east, -south))
    aspect = ((turn - downhill if mirrored else turn + downhill) % 360).astype(np.float32)
    write_tif(folder / "aspect.tif", aspect)
    if turn == 20:
        np.testing.assert_array_equal(read_landscape(folder).aspect, aspect)
    else:
        with pytest.raises(InputError, match=r"aspect\.tif is more than 45 degrees off"):
            read_landscape(folder)


def test_a_newer_format_is_refused(folder):
    with rasterio.open(folder / "elevation.tif", "r+") as raster:
        raster.update_tags(NEURALCA_FOLDER_VERSION=2)
    with pytest.raises(InputError, match="Upgrade"):
        read_fire(folder)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap")
def test_a_huge_raster_is_refused_under_a_memory_cap(folder):
    place = UTM, Affine(30, 0, WEST, 0, -30, NORTH)
    rasterio.open(folder / "elevation.tif", "w", "GTiff", 60_000, 60_000, 1, *place, "int16", sparse_ok=True).close()
    script = f"""
import resource
from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.importers import import_fire
from neuralca_gym.errors import InputError
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29,) * 2)
for action in (read_fire, lambda path: import_fire(path, out=path + "_out")):
    try:
        action({str(folder)!r})
    except InputError as error:
        print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.count("is above the limit") == 2


def test_values_at_risk_are_averaged_onto_the_grid(folder, tmp_path):
    landscape = read_landscape(folder)
    fine = np.zeros((30, 30))
    fine[3, 6] = 9
    values = read_on_grid(write_tif(tmp_path / "homes.tif", fine, cell=10), landscape)
    assert values.shape == SHAPE
    assert values[1, 2] == values.sum() == pytest.approx(1)
    with pytest.raises(InputError, match="does not overlap"):
        read_on_grid(write_tif(tmp_path / "far.tif", fine, origin=(WEST + 9000, NORTH)), landscape)


def test_real_folders(shared):
    bear = read_fire(shared / "fires/Bear_2020")
    assert (bear.burned.shape, bear.dates[0]) == ((20, 619, 748), date(2020, 8, 20))
    assert bear.absent_layers == ("fuel_model", "canopy_height")
    parity = read_fire(shared / "reference/parity")
    with rasterio.open(shared / "reference/parity/wind_u.tif") as east:
        np.testing.assert_array_equal(parity.wind.on(date(2020, 8, 2))[0], east.read(2))
