import json
import zipfile
from datetime import date

import numpy as np
import pyogrio
import pytest
import shapely
from data.made_files import NORTH, UTM, WEST, dem_around, lonlat, ramp, square, write_geojson, write_tif

from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.importers import import_fire
from neuralca_gym.errors import InputError


def growth(landscape, perimeters, out, **options):
    """Burned cells by date."""
    fire = read_fire(import_fire(landscape, perimeters, out=out, **options).folder)
    return dict(zip(map(str, fire.dates), fire.burned.sum(axis=(1, 2)).tolist(), strict=True))


def test_bears_daily_increments_add_up(shared, samples, out):
    path = samples / "perimeters/Bear_2020_NAT.shp"
    cells = growth(shared / "fires/Bear_2020/elevation.tif", path, out)
    (hectares,) = pyogrio.raw.read(path, columns=["Area (ha)"])[3]
    assert (min(cells), max(cells)) == ("2020-08-19", "2020-09-11")
    np.testing.assert_allclose(np.array(list(cells.values())) * 0.09, np.cumsum(hectares), rtol=0.01)


def test_marias_epoch_times_fall_on_local_days(samples, tmp_path, out):
    cells = growth(dem_around(tmp_path / "dem.tif", -119.07, 34.31, 16), samples / "perimeters/maria-wgs84.shp", out)
    assert list(cells) == ["2019-10-31", "2019-11-01"]
    # The last perimeters of those days have 0.002975 and 0.004132 square degrees, of 1.021 million ha here.
    np.testing.assert_allclose(np.array(list(cells.values())) * 0.09, [3037, 4219], rtol=0.03)


def test_quarrys_shrinking_perimeters_and_its_undated_one(shared, samples, out):
    expected = read_fire(shared / "fires/Quarry_2023")
    result = import_fire(shared / "fires/Quarry_2023", samples / "perimeters/QUARRY_00001921.json", out=out)
    fire = read_fire(out)
    assert fire.dates == expected.dates
    assert (fire.burned != expected.burned).sum() < 0.01 * expected.burned.sum()
    assert "Left out 1 undated feature(s)." in result.notes


def test_the_zipped_final_perimeter_of_the_mullen_fire(samples, tmp_path, out):
    (path,) = (samples / "perimeters").glob("WFIGS*.zip")
    cells = growth(dem_around(tmp_path / "dem.tif", -106.25, 41.1, 54), path, out, incident="mullen fire")
    assert cells == {"2020-12-03": pytest.approx(176_878 * 0.404686 / 0.09, rel=0.005)}


def test_the_thomas_fire_among_two_years_of_detections(shared, samples, out):
    files = shared / "landscapes/ventura/elevation.tif", samples / "perimeters/DL_FIRE_V1_22535.zip"
    with pytest.raises(InputError, match=r"DL_FIRE.*2016-07-01 to 2016-07-07.*2017-12-05 to 2017-12-10.*--start"):
        import_fire(*files, out=out)
    assert list(growth(*files, out, start="2017-12-04")) == [f"2017-12-{day:02}" for day in range(5, 11)]


def test_a_detection_covers_its_pixel_on_its_local_day(dem, tmp_path, out):
    rows = [(*lonlat(10, 10), "0130", "n"), (*lonlat(32, 40), "930", "h"), (*lonlat(10, 40), "2100", "l")]
    lines = [f"{y},{x},0.42,0.36,2020-08-02,{time},{confidence}" for x, y, time, confidence in rows]
    (tmp_path / "firms.csv").write_text(
        "\n".join(["latitude,longitude,scan,track,acq_date,acq_time,confidence", *lines])
    )
    assert growth(dem, tmp_path / "firms.csv", out) == {"2020-08-01": 14 * 12, "2020-08-02": 2 * 14 * 12}


def test_the_gap_between_neighbouring_detections_is_burned(dem, tmp_path, out):
    lines = [f"{y},{x},0.42,0.36,2020-08-02" for x, y in (lonlat(20, 10), lonlat(20, 30))]
    (tmp_path / "firms.csv").write_text("\n".join(["latitude,longitude,scan,track,acq_date", *lines]))
    assert growth(dem, tmp_path / "firms.csv", out) == {"2020-08-02": (20 + 14) * 12}


@pytest.mark.parametrize(
    ("field", "first", "second"),
    [
        ("date", "2020-08-01", "2020-08-13"),
        ("DATE_", "8/1/2020", "8/13/2020"),
        ("flown", "2020-08-02T03:00:00", "2020-08-13T23:30:00"),
        ("time", "2020-08-01T23:30:00-07:00", "2020-08-13T00:30:00-07:00"),
        ("poly_PolygonDateTime", 1596337200000, 1597361400000),
        ("date", "2020-08-01", "2020-08-13T23:30:00"),
        ("date", "2020/08/01 00:00:00+00", "2020/08/13 00:00:00+00"),
        ("epoch", 1596337200, 1597361400),
        ("CreateDate", 20200801, 20200813),
    ],
)
def test_ways_of_dating_perimeters(dem, tmp_path, out, field, first, second):
    features = (square(5, 5, 4), {field: second, "acres": 44044}), (square(5, 5, 2), {field: first, "acres": 3})
    assert growth(dem, write_geojson(tmp_path / "a.geojson", *features), out) == {"2020-08-01": 4, "2020-08-13": 16}


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "fgb"])
def test_formats_in_a_projected_crs(dem, tmp_path, out, suffix):
    boxes = [shapely.box(WEST, NORTH - side, WEST + side, NORTH) for side in (60, 90)]
    days = np.array(["2020-08-01", "2020-08-02"], "datetime64[D]")
    path = tmp_path / f"a.{suffix}"
    pyogrio.raw.write(path, shapely.to_wkb(boxes), [days], ["date"], crs=UTM, geometry_type="Polygon")
    assert growth(dem, path, out) == {"2020-08-01": 4, "2020-08-02": 9}
    if suffix == "shp":
        path.with_suffix(".prj").unlink()
        with pytest.raises(InputError, match=r"a\.shp has no CRS"):
            import_fire(dem, path, out=out / "again")
        assert growth(dem, path, out / "again", perimeters_crs=UTM) == {"2020-08-01": 4, "2020-08-02": 9}
        path.write_bytes(path.read_bytes()[:-40])
        with pytest.raises(InputError, match=r"a\.shp is cut short"):
            import_fire(dem, path, out=out / "cut", perimeters_crs=UTM)


@pytest.mark.parametrize(
    "dating",
    [
        "<name>Oak</name><TimeStamp><when>2020-08-0{}</when></TimeStamp>",
        "<TimeSpan><begin>2020-08-0{}T20:00:00Z</begin><end>2020-09-01</end></TimeSpan>",
        "<name>Oak 2020-08-0{}</name>",
        '<ExtendedData><Data name="date"><value>2020-08-0{}</value></Data></ExtendedData>',
    ],
)
def test_kml_with_a_folder_a_day(dem, tmp_path, out, dating):
    def placemark(day):
        ring = " ".join(f"{x},{y},0" for x, y in square(5, 5, day)["coordinates"][0])
        polygon = f"<outerBoundaryIs><LinearRing><coordinates>{ring}</coordinates></LinearRing></outerBoundaryIs>"
        return f"<Folder><Placemark>{dating.format(day)}<Polygon>{polygon}</Polygon></Placemark></Folder>"

    text = f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{placemark(2)}{placemark(3)}</Document></kml>'
    (tmp_path / "a.kml").write_text(text)
    assert growth(dem, tmp_path / "a.kml", out) == {"2020-08-02": 4, "2020-08-03": 9}
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", text)
    assert growth(dem, tmp_path / "a.kmz", out / "kmz") == {"2020-08-02": 4, "2020-08-03": 9}


def test_a_file_a_day_and_a_margin(dem, tmp_path, out):
    files = [write_geojson(tmp_path / f"oak_2020080{day}.json", (square(20, 20, day), {})) for day in (2, 3)]
    assert growth(dem, files, out, margin_km=0.1) == {"2020-08-02": 4, "2020-08-03": 9}
    assert read_fire(out).landscape.transform[:6] == (30, 0, WEST + 16 * 30, 0, -30, NORTH - 16 * 30)


@pytest.mark.parametrize(
    ("first", "second", "cause", "answer", "expected"),
    [
        ({"date": "02/08/2020"}, {"date": "03/08/2020"}, "ambiguous", {"date_order": "dmy"}, [(2, 4), (3, 13)]),
        ({}, {}, "no date", {"date": date(2020, 8, 2)}, [(2, 13)]),
        (
            {"flown": "2020-08-02", "drawn": "2020-08-05"},
            {"flown": "2020-08-03", "drawn": "2020-08-05"},
            "flown, drawn disagree",
            {"date_field": "flown"},
            [(2, 4), (3, 13)],
        ),
        (
            {"date": "2020-08-02", "IncidentName": "Oak"},
            {"date": "2020-08-03", "IncidentName": "Pine"},
            "Oak, Pine",
            {"incident": "PINE"},
            [(3, 9)],
        ),
        ({"name": "Oak 2020-08-02"}, {"name": "Pine 2020-08-03"}, "oak, pine", {"incident": "Oak"}, [(2, 4)]),
        (
            {"date": "2020-08-02", "fire_id": 7},
            {"date": "unknown", "fire_id": 8},
            "7, 8",
            {"incident": "all"},
            [(2, 4)],
        ),
        ({"date": "2010-08-02"}, {"date": "2020-08-03"}, "--start", {"start": "2020-01-01"}, [(3, 9)]),
    ],
)
def test_what_is_open_is_asked_and_not_guessed(dem, tmp_path, out, first, second, cause, answer, expected):
    path = write_geojson(tmp_path / "a.geojson", (square(5, 5, 2), first), (square(20, 20, 3), second))
    with pytest.raises(InputError, match=f"a.geojson.*{cause}"):
        import_fire(dem, path, out=out)
    assert not out.exists()
    assert growth(dem, path, out, **answer) == {f"2020-08-0{day}": cells for day, cells in expected}


def test_an_ignition_point_from_a_file_or_an_option(dem, tmp_path, out):
    longitude, latitude = lonlat(20.5, 30.5)
    point = {"type": "Point", "coordinates": [longitude, latitude]}
    import_fire(dem, write_geojson(tmp_path / "a.geojson", (point, {"date": "2020-08-01"})), out=out / "file")
    import_fire(dem, ignition=f"{latitude}, {longitude}", date="2020-08-01", out=out / "option")
    for fire in map(read_fire, out.iterdir()):
        assert fire.burned[0, 19:22, 29:32].sum() == fire.burned.sum() == 9


def test_points_with_no_position_are_counted(dem, tmp_path, out):
    longitude, latitude = lonlat(20.5, 30.5)
    (tmp_path / "a.csv").write_text(f"lat,lon,date\n{latitude},{longitude},2020-08-01\n,{longitude},2020-08-02")
    notes = import_fire(dem, tmp_path / "a.csv", out=out).notes
    assert "Left out 1 feature(s) of a.csv with no readable shape." in notes
    assert read_fire(out).burned.sum(axis=(1, 2)).tolist() == [9]


def test_data_that_cannot_meet_are_refused(dem, tmp_path, out):
    far = write_geojson(tmp_path / "far.geojson", (square(500, 5, 2), {"date": "2020-08-01"}))
    with pytest.raises(InputError, match=r"far\.geojson does not overlap the landscape"):
        import_fire(dem, far, out=out)
    near = write_geojson(tmp_path / "near.geojson", (square(5, 5, 2), {"date": "2020-08-01"}))
    unplaced = write_tif(tmp_path / "unplaced.tif", ramp(), crs=None)
    with pytest.raises(InputError, match=r"near\.geojson.*--crs"):
        import_fire(unplaced, near, out=out)
    assert growth(unplaced, near, out, crs=UTM) == {"2020-08-01": 4}


@pytest.mark.parametrize("text", ["", '{"type": "FeatureCollection", "features": [{"ty', json.dumps({"error": 404})])
def test_a_broken_file_is_refused_by_name(dem, tmp_path, out, text):
    (tmp_path / "a.geojson").write_text(text)
    with pytest.raises(InputError, match=r"a\.geojson"):
        import_fire(dem, tmp_path / "a.geojson", out=out)
