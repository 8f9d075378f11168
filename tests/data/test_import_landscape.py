import shutil
import zipfile

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from data.made_files import NORTH, SHAPE, WEST, ramp, write_tif
from pyproj import Transformer
from rasterio.warp import transform

from neuralca_gym import limits
from neuralca_gym.data.folder import read_landscape
from neuralca_gym.data.importers import import_fire
from neuralca_gym.data.layers import LAYERS
from neuralca_gym.errors import InputError


def imported(source, out, **options):
    return read_landscape(import_fire(source, out=out, **options).folder)


def stack(path, units=(), **bands):
    return write_tif(path, [np.broadcast_to(band, SHAPE) for band in bands.values()], list(bands), units=units)


def aspect_error(land):
    """Mean degrees from the downhill direction of the elevation to the aspect layer."""
    rise_south, rise_east = np.gradient(land.elevation, 30)
    steep = (np.hypot(rise_south, rise_east) > 0.15) & (land.aspect >= 0) & land.burnable
    errors = np.radians(land.aspect) - np.arctan2(-rise_east, rise_south)
    return np.angle(np.exp(1j * errors[steep]).mean(), deg=True)


def sampled(path, band, land):
    """A source band at the centres of some of the landscape's cells, and those cells."""
    rows, columns = np.random.default_rng(0).integers(0, land.shape, (400, 2)).T
    with rasterio.open(path) as source:
        points = transform(land.crs, source.crs, *rasterio.transform.xy(land.transform, rows, columns))
        values = np.ma.concatenate(list(source.sample(zip(*points, strict=True), band, masked=True)))
    return values.compressed(), (rows[~values.mask], columns[~values.mask])


@pytest.mark.parametrize(("name", "shape"), [("19545", (94, 84)), ("2427464", (742, 742))])
def test_each_lcp_equals_its_twin(samples, out, name, shape):
    lcp, twin = (imported(samples / f"farsite/{name}.{kind}", out / kind) for kind in ("lcp", "tif"))
    assert lcp.shape == shape
    for layer in LAYERS:
        np.testing.assert_array_equal(getattr(lcp, layer), getattr(twin, layer))
    with rasterio.open(samples / f"farsite/{name}.lcp") as source:
        assert twin.slope.mean() == pytest.approx(source.read(2).mean(), abs=0.1)  # its header says percent
        assert (twin.aspect == -1).mean() == pytest.approx((source.read(3) == -9999).mean(), abs=0.003)
        assert twin.canopy_bulk_density.mean() == pytest.approx(source.read(8).mean())
    assert abs(aspect_error(lcp)) < 2
    assert (lcp.crs is None) == (name == "19545")


def test_the_product_service_stack(samples, out):
    (path,) = (samples / "lfps").glob("*.tif")
    land = imported(path, out)
    assert land.crs.to_epsg() == 32611
    for band, layer in {1: "canopy_bulk_density", 3: "canopy_cover", 4: "canopy_height", 5: "fuel_model"}.items():
        expected, cells = sampled(path, band, land)
        assert (getattr(land, layer)[cells] == expected).mean() > 0.95
    percent, cells = sampled(path, 8, land)
    assert land.slope[cells].mean() == pytest.approx(np.degrees(np.arctan(percent / 100)).mean(), abs=0.5)
    assert abs(aspect_error(land)) < 3


def test_the_viewers_files(samples, out):
    land = imported(samples / "landfire_viewer", out)
    assert (land.elevation.min(), land.elevation.max()) == pytest.approx((201, 1101), abs=3)
    assert land.slope[land.burnable].max() == pytest.approx(47.5, abs=2)  # 109%
    with rasterio.open(samples / "landfire_viewer/LC22_F40_230.tif") as source:
        assert land.burnable.sum() == pytest.approx((source.read(1, masked=True) > 100).sum(), rel=0.005)
    assert abs(aspect_error(land)) < 3


def test_the_zip_without_elevation_is_refused(samples, out):
    with pytest.raises(InputError, match=r"LFPS_Return_new\.zip.* no elevation.*LF2016_CC_CONUS.*Download"):
        import_fire(samples / "lfps/LFPS_Return_new.zip", out=out)
    assert not out.exists()


def test_a_zip_and_a_twin_without_band_names(samples, tmp_path):
    expected = imported(samples / "farsite/19545.lcp", tmp_path / "expected")
    with rasterio.open(samples / "farsite/19545.tif") as source:
        write_tif(tmp_path / "files/inner/a.tif", source.read(), nodata=-9999)
    archive = shutil.make_archive(tmp_path / "download", "zip", tmp_path / "files")
    np.testing.assert_array_equal(imported(archive, tmp_path / "out").canopy_height, expected.canopy_height)


@pytest.mark.parametrize("north_of", ["the globe", "the source grid"])
def test_aspect_is_true_to_the_new_grid(tmp_path, out, north_of):
    # In California, the north of the national Albers grid is 12.7 degrees west of true north.
    origin = Transformer.from_crs(4326, 5070, always_xy=True).transform(-117, 34)
    aspect = np.full(SHAPE, 270 - 12.7 if north_of == "the globe" else 270)
    land = imported(write_tif(tmp_path / "a.tif", [ramp(), aspect], ["ELEV", "ASP"], "EPSG:5070", origin), out)
    assert land.aspect[land.shape[0] // 2, land.shape[1] // 2] == pytest.approx(257.3, abs=1)


def test_angles_and_fuel_codes_are_never_blended(tmp_path, out):
    stripes = np.indices(SHAPE)[1] % 2
    facing_north = 100.0 + 30 * np.indices(SHAPE)[0]
    bands = [facing_north, np.where(stripes, 359, 1), np.where(stripes, 102, 188)]
    land = imported(write_tif(tmp_path / "a.tif", bands, ["ELEV2020", "ASP2020", "240FBFM40"], cell=90), out)
    assert land.shape == (120, 150)
    assert (set(land.aspect.flat), set(land.fuel_model.flat)) == ({1, 359}, {102, 188})


@pytest.mark.parametrize(
    ("name", "value"), [("SLPD", 26.565), ("SLPD", 50), ("SLPP", 50), ("SLPP", 26.565), ("SLP", 1)]
)
def test_slope_is_in_degrees_whatever_its_name_says(tmp_path, out, name, value):
    land = imported(stack(tmp_path / "a.tif", ELEV=ramp(), **{name: value}), out)
    np.testing.assert_allclose(land.slope, 26.565, atol=0.01)


@pytest.mark.parametrize(("height", "code"), [(-9999, -9999), (-99999, 255), (9999, 0), (-3.4e38, -1111)])
def test_undeclared_nodata_is_not_blended_in(tmp_path, out, height, code):
    bands = np.array([ramp(cell=60), np.full(SHAPE, 102)])
    bands[0, 5, 5], bands[1, 9, 9] = height, code
    land = imported(write_tif(tmp_path / "a.tif", bands, ["ELEV", "FBFM40"], cell=60), out)
    assert (land.elevation.min(), land.elevation.max()) == (100, 1570)
    assert (~land.burnable).sum() == 8


def test_elevation_in_feet(tmp_path, out):
    path = stack(tmp_path / "a.tif", ELEV=ramp() / 0.3048, SLPD=26.565)
    with pytest.raises(InputError, match="--elevation-unit"):
        import_fire(path, out=out)
    np.testing.assert_allclose(imported(path, out, elevation_unit="ft").elevation, ramp(), atol=0.01)


def test_an_lcp_in_english_units(tmp_path, out):
    bands = [np.round(ramp() / 0.3048), 50, 270, 4, 3, 100, 5, 10]
    write_tif(tmp_path / "b.tif", np.array([np.broadcast_to(band, SHAPE) for band in bands], np.int16))
    units = {"ELEVATION_UNIT": "FEET", "SLOPE_UNIT": "PERCENT", "CANOPY_COV_UNIT": "CATEGORIES"}
    units |= {"CANOPY_HT_UNIT": "FEET", "CBD_UNIT": "POUND_PER_CUBIC_FOOT_X_1000", "LINEAR_UNIT": "METER"}
    rasterio.shutil.copy(tmp_path / "b.tif", tmp_path / "a.lcp", driver="LCP", **units)
    land = imported(tmp_path / "a.lcp", out)
    found = [getattr(land, name)[5, 10] for name in LAYERS]
    assert found == pytest.approx([250, 26.565, 270, 145, 60, 304.8, 16.02], rel=1e-3)


def write_lcp(folder, fuel=102, cover=40, cell=30, crs=None, **header):
    bands = [ramp(), 27, 270, fuel, cover]
    write_tif(
        folder / "b.tif", np.array([np.broadcast_to(band, SHAPE) for band in bands], np.int16), crs=crs, cell=cell
    )
    header = {"LINEAR_UNIT": "METER", "LATITUDE": 34} | header
    rasterio.shutil.copy(folder / "b.tif", folder / "a.lcp", driver="LCP", **header)
    return folder / "a.lcp"


@pytest.mark.parametrize("crs", [None, "EPSG:2229"])
def test_an_lcp_on_a_grid_in_feet(tmp_path, out, crs):
    land = imported(write_lcp(tmp_path, cell=30 / 0.3048, crs=crs, LINEAR_UNIT="FOOT"), out)
    assert land.burnable.sum() == pytest.approx(40 * 50, rel=0.1 if crs else 0)
    assert np.median(land.slope[land.burnable]) == 27


def test_a_grid_whose_unit_is_unclear_is_asked_about(tmp_path, out):
    path = write_lcp(tmp_path, cell=30 / 0.3048, LINEAR_UNIT="FOOT")
    with pytest.raises(InputError, match=r"Feet, but its CRS is in metres.*--unit grid"):
        import_fire(path, out=out, crs="EPSG:32611")
    path = write_tif(tmp_path / "dem.tif", ramp(), crs=None, cell=0.03, origin=(500, 3800))
    assert imported(path, out, units={"grid": "km"}).shape == SHAPE


def test_farsites_cover_classes(tmp_path, out):
    land = imported(write_lcp(tmp_path, cover=[1, 2, 3, 4, 99] * 10, CANOPY_COV_UNIT="CATEGORIES"), out)
    assert land.canopy_cover[0, :5].tolist() == [10, 30, 60, 75, 0]


def test_andersons_models_beside_fbfm40_in_an_lcp(tmp_path, out):
    land = imported(write_lcp(tmp_path, fuel=[1, 4, 5, 7, 102] * 10), out)
    assert land.fuel_model[0, :5].tolist() == [104, 145, 122, 144, 102]


def test_an_lcp_that_needs_a_conversion_file(tmp_path, out):
    path = write_lcp(tmp_path, fuel=4, FUEL_MODEL_OPTION="NO_CUSTOM_AND_FILE")
    with pytest.raises(InputError, match=r"need a conversion file.*--fuel-codes"):
        import_fire(path, out=out)
    assert imported(path, out, fuel_codes={4: "TL1"}).fuel_model[0, 0] == 181


@pytest.mark.parametrize(
    ("name", "said"), [("fuels", False), ("FBFM40", False), ("LC22_F13", True), ("anderson", True)]
)
def test_codes_up_to_13_are_andersons_only_where_that_is_said(tmp_path, out, name, said):
    path = stack(tmp_path / "a.tif", ELEV=ramp(), **{name: 2})
    if not said:
        with pytest.raises(InputError, match=r"does not say whose.*--fuel-codes anderson"):
            import_fire(path, out=out)
    assert imported(path, out, fuel_codes=None if said else "anderson").fuel_model[0, 0] == 122


@pytest.mark.parametrize(
    "table",
    [
        ["code,fbfm40", "0,NB9", "2,TU5", "102,98", "255,gr2"],
        ["Our crosswalk;;", "Class;FBFM40;Value", "rock;99;0", "spruce;165;2", "water;NB8;102", "grass;102,0;255"],
        ["0,99", "2,165", "102,98", "255,102"],
    ],
)
@pytest.mark.parametrize("name", ["fuels", "FBP", "landcover"])
def test_a_table_maps_any_codes(tmp_path, out, text_file, table, name):
    path = stack(tmp_path / "a.tif", ELEV=ramp(), **{name: [0, 2, 102, 255, 2] * 10})
    assert imported(path, out, fuel_codes=text_file(*table)).fuel_model[0, :4].tolist() == [99, 165, 98, 102]


def test_a_table_need_not_list_the_codes_of_an_fbfm40_layer(tmp_path, out):
    codes = [102, 256] * 25
    assert set(
        imported(stack(tmp_path / "a.tif", ELEV=ramp(), fbfm40=codes), out, fuel_codes={256: 91}).fuel_model.flat
    ) == {91, 102}
    with pytest.raises(InputError, match="lacks the codes 102"):
        import_fire(stack(tmp_path / "b.tif", ELEV=ramp(), fuels=codes), out=out / "b", fuel_codes={256: 91})
    with pytest.raises(InputError, match="'GR10'"):
        import_fire(tmp_path / "b.tif", out=out / "b", fuel_codes={256: "GR10"})


def test_stated_units_of_layers_are_understood_or_refused(tmp_path, out):
    path = stack(tmp_path / "a.tif", ["decimetres", "cm", "%"], elevation=ramp() * 10, canopy_height=1700, cc=45)
    land = imported(path, out)
    assert (land.elevation[0, 0], land.canopy_height[0, 0], land.canopy_cover[0, 0]) == pytest.approx((100, 170, 45))
    path = stack(tmp_path / "b.tif", ["m", "yards"], elevation=ramp(), canopy_height=50)
    with pytest.raises(InputError, match=r"'yards' is not understood.*--unit canopy_height"):
        import_fire(path, out=out / "b")
    assert imported(path, out / "b", units={"canopy_height": "ft"}).canopy_height[0, 0] == pytest.approx(152.4)


def test_canopy_in_plain_units(tmp_path, out):
    land = imported(stack(tmp_path / "a.tif", elevation=ramp(), canopy_cover=0.45, canopy_height=17, cbd=0.12), out)
    found = land.canopy_cover[0, 0], land.canopy_height[0, 0], land.canopy_bulk_density[0, 0]
    assert found == pytest.approx((45, 170, 12))


@pytest.mark.parametrize(("name", "code"), [("FBFM40", 14), ("fuel", 7011), ("230CFFDRS", 101), ("FCCS", 102)])
def test_other_fuel_systems_are_refused(tmp_path, out, name, code):
    path = stack(tmp_path / "a.tif", ELEV=ramp(), **{name: code})
    with pytest.raises(InputError, match=r"a\.tif.*FBFM40"):
        import_fire(path, out=out)
    assert "fuel_model" in imported(path, out, layers={"fuel_model": "none"}).absent_layers


def test_two_editions_of_a_layer_need_a_choice(tmp_path, out):
    path = stack(tmp_path / "a.tif", ELEV=ramp(), LF2016_CC=15, LF2022_CC=25, FBFM13=1, FBFM40=122)
    with pytest.raises(InputError, match="--layer canopy_cover="):
        import_fire(path, out=out)
    land = imported(path, out, layers={"canopy_cover": "2016"})
    assert (land.canopy_cover[0, 0], land.fuel_model[0, 0]) == (15, 122)


def test_fine_tiles_of_a_bare_elevation_model_are_joined(tmp_path, out):
    ground = ramp((120, 240), cell=5)
    for name, left in (("n34w117_a.tif", 0), ("n34w117_b.tif", 120)):
        write_tif(tmp_path / "tiles" / name, ground[:, left : left + 120], origin=(WEST + 5 * left, NORTH), cell=5)
    land = imported(tmp_path / "tiles", out)
    assert land.shape == (20, 40)
    np.testing.assert_allclose(land.elevation[5], 106.25 + 15 * np.arange(40), atol=4)


@pytest.mark.parametrize("place", [{"crs": "EPSG:4326"}, {"origin": (1e12, 1e12)}])
def test_a_crs_that_cannot_be_right_is_refused(tmp_path, out, place):
    with pytest.raises(InputError, match=r"dem\.tif.*not on the globe"):
        import_fire(write_tif(tmp_path / "dem.tif", ramp(), **place), out=out)


@pytest.mark.parametrize(("suffix", "driver"), [("asc", "AAIGrid"), ("img", "HFA")])
def test_elevation_in_other_formats(dem, tmp_path, out, suffix, driver):
    rasterio.shutil.copy(dem, tmp_path / f"ground.{suffix}", driver=driver)
    np.testing.assert_allclose(imported(tmp_path / f"ground.{suffix}", out).elevation, ramp())


def test_layers_of_different_places_are_refused(dem, tmp_path, out):
    far = write_tif(tmp_path / "cc.tif", np.ones(SHAPE), origin=(WEST + 50_000, NORTH))
    with pytest.raises(InputError, match=r"cc\.tif.*does not overlap"):
        import_fire([dem, far], out=out)


def test_archives_stay_within_their_limits_and_their_folder(dem, tmp_path, out, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"../../../..{tmp_path}/escaped_dem.tif", dem.read_bytes())
    assert imported(tmp_path / "a.zip", out).shape == SHAPE
    assert not (tmp_path / "escaped_dem.tif").exists()
    for limit in ("MAX_ARCHIVE_BYTES", "MAX_ARCHIVE_FILES"):
        with monkeypatch.context() as patch, pytest.raises(InputError, match=r"a\.zip.*above the limit"):
            patch.setattr(limits, limit, 0)
            import_fire(tmp_path / "a.zip", out=tmp_path / "other")
