import json
import shutil

import numpy as np
import pyogrio
import pytest
import shapely
from data.made_files import NORTH, UTM, WEST, lonlat, square, write_geojson

from neuralca_gym.errors import InputError

FIRE, OTHER = square(5, 5, 3), square(20, 20, 10)


def growth(fire):
    return {f"{day:%m-%d}": int(mask.sum()) for day, mask in zip(fire.dates, fire.burned, strict=True)}


def write_layer(path, side, layer=None, **fields):
    box = shapely.to_wkb([shapely.box(WEST, NORTH - 30 * side, WEST + 30 * side, NORTH)])
    path.parent.mkdir(exist_ok=True)
    columns = [np.array([value], object) for value in fields.values()]
    driver = "OpenFileGDB" if path.suffix == ".gdb" else None
    pyogrio.raw.write(path, box, columns, list(fields), layer=layer, driver=driver, crs=UTM, geometry_type="Polygon")
    return path


@pytest.mark.parametrize(
    ("field", "fire", "other"),
    [
        ("FeatureCategory", "IR Heat Perimeter", "Area Covered by IR Flight"),
        ("poly_FeatureCategory", "Wildfire Daily Fire Perimeter", "Value at Risk"),
        ("FeatureCat", "Wildfire Final Fire Perimeter", "IR Cloud Cover or No Data"),
        ("type", "Burnt area", "Clouds"),
        ("name", "Heat Perimeter", "Cloud Cover"),
        ("DeleteThis", "No", "Yes - No longer needed"),
    ],
)
def test_features_that_say_they_are_not_the_fire_do_not_burn(fire_with, tmp_path, field, fire, other):
    day = {"date": "2020-08-01"}
    path = write_geojson(tmp_path / "a.json", (FIRE, day | {field: fire}), (OTHER, day | {field: other}))
    assert growth(fire_with(perimeters=path)) == {"08-01": 9}
    with pytest.raises(InputError, match="no feature that is marked as burned ground"):
        fire_with(perimeters=write_geojson(tmp_path / "b.json", (OTHER, day | {field: other})))


@pytest.mark.parametrize("kinds", [("Incendio", "Nubes"), ("Fire", "Lake")])
def test_categories_in_other_words_are_asked_about(fire_with, tmp_path, kinds):
    features = [(shape, {"date": "2020-08-01", "type": kind}) for shape, kind in zip((FIRE, OTHER), kinds, strict=True)]
    with pytest.raises(InputError, match=", ".join(kinds)):
        fire_with(perimeters=write_geojson(tmp_path / "a.json", *features))


def test_an_unknown_category_is_asked_about(fire_with, tmp_path):
    day = {"date": "2020-08-01"}
    path = write_geojson(tmp_path / "a.json", (FIRE, day | {"Class": "Perimeter"}), (OTHER, day | {"Class": "Zone B"}))
    with pytest.raises(InputError, match=r"Perimeter, Zone B.*--category"):
        fire_with(perimeters=path)
    for answer, cells in (("perimeter", 9), ("class=Zone B", 100), ("all", 109)):
        assert growth(fire_with(perimeters=path, category=answer)) == {"08-01": cells}
    with pytest.raises(InputError, match="no feature of the category Zone C"):
        fire_with(perimeters=path, category="Zone C")


@pytest.mark.parametrize(
    ("fire", "other"),
    [
        ("20200801_0130_Cloud_HeatPerimeter", "20200801_0130_Cloud_Cloud_Cover"),
        ("EMSR1_AOI01_DEL_observedEventA_v1", "EMSR1_AOI01_DEL_areaOfInterestA_v1"),
        ("Sunburn", "Sunburn_imageFootprint"),
    ],
)
def test_layers_that_say_they_are_not_the_fire_do_not_burn(fire_with, tmp_path, fire, other):
    write_layer(tmp_path / f"files/{fire}.shp", 3, acres="1")
    write_layer(tmp_path / f"files/{other}.shp", 10, acres="1")
    archive = shutil.make_archive(tmp_path / "download", "zip", tmp_path / "files")
    assert growth(fire_with(perimeters=archive, date="2020-08-01")) == {"08-01": 9}


@pytest.mark.parametrize("suffix", ["gpkg", "gdb"])
def test_an_unknown_layer_is_asked_about(fire_with, tmp_path, suffix):
    for layer, side in (("Oak", 3), ("Oak_parcels", 10)):
        path = write_layer(tmp_path / f"files/a.{suffix}", side, layer, date="2020-08-01")
    with pytest.raises(InputError, match=r"Oak, Oak_parcels.*--perimeters-layer"):
        fire_with(perimeters=path)
    archive = shutil.make_archive(tmp_path / "download", "zip", path.parent)
    for answer, cells in (("oak", 9), ("parcels", 100), ("all", 100)):
        assert growth(fire_with(perimeters=archive, perimeters_layer=answer)) == {"08-01": cells}
    with pytest.raises(InputError, match="no layer 'Pine'"):
        fire_with(perimeters=path, perimeters_layer="Pine")


def test_files_of_one_fire_need_no_choice(fire_with, tmp_path):
    files = [
        write_layer(tmp_path / f"{name}.shp", n, date=f"2020-08-0{n}") for n, name in ((2, "first"), (3, "cloud_fire"))
    ]
    assert growth(fire_with(perimeters=files)) == {"08-02": 4, "08-03": 9}
    for side, name in ((2, "oak_20200802"), (3, "Oak_Fire_20200803_2200_final")):
        write_layer(tmp_path / f"days/{name}.shp", side, acres="1")
    assert growth(fire_with(perimeters=tmp_path / "days")) == {"08-02": 4, "08-03": 9}


@pytest.mark.parametrize(
    ("started", "ended"),
    [("ALARM_DATE", "CONT_DATE"), ("FIREDATE", "FINALDATE"), ("REP_DATE", "OUT_DATE"), ("start_date", "end_date")],
)
def test_a_final_scar_lands_on_the_day_that_the_fire_ended(fire_with, tmp_path, started, ended):
    path = write_geojson(tmp_path / "a.json", (OTHER, {started: "2020-08-01T00:00:00Z", ended: "2020-08-20T00:00:00Z"}))
    assert growth(fire_with(perimeters=path)) == {"08-20": 100}
    assert growth(fire_with(perimeters=path, ignition=lonlat(24.5, 24.5)[::-1], date="2020-08-01")) == {
        "08-01": 9,
        "08-20": 100,
    }


@pytest.mark.parametrize(
    "fields", [{}, {"id": 1}, {"Ig_Date": "2020-08-01"}, {"ALARM_DATE": "2020-08-01", "CONT_DATE": None}]
)
def test_a_scar_with_no_date_of_its_own_is_asked_about(fire_with, tmp_path, fields):
    path = write_geojson(tmp_path / "a.json", (OTHER, fields))
    with pytest.raises(InputError, match=r"no date.*with --date,"):
        fire_with(perimeters=path)
    ignited = {"perimeters": path, "ignition": lonlat(24.5, 24.5)[::-1], "date": "2020-08-01"}
    with pytest.raises(InputError, match="--perimeters-date"):
        fire_with(**ignited)
    assert growth(fire_with(**ignited, perimeters_date="2020-08-09")) == {"08-01": 9, "08-09": 100}


@pytest.mark.parametrize(
    ("field", "others", "zone", "options"),
    [
        ("t", {"farea": 1}, "", {}),
        ("t", {"farea": 1}, "Z", {}),
        ("local_time", {}, "", {}),
        ("time_PDT", {}, "", {}),
        ("time", {}, "", {"perimeters_timezone": "local"}),
    ],
)
def test_local_times_of_perimeters(fire_with, tmp_path, field, others, zone, options):
    times = "01T12", "02T00", "02T12", "03T00"
    features = [(square(5, 5, n), others | {field: f"2020-08-{at}:00:00{zone}"}) for n, at in enumerate(times, 1)]
    fire = fire_with(perimeters=write_geojson(tmp_path / "a.json", *features), **options)
    assert growth(fire) == {"08-01": 1, "08-02": 9, "08-03": 16}


def test_a_blank_date_is_filled_from_a_field_that_agrees_with_it(fire_with, tmp_path):
    features = [
        (
            square(5, 5, n),
            {
                "poly_PolygonDateTime": "Sun, 02 Aug 2020 04:00:00 GMT" if n == 1 else None,
                "poly_DateCurrent": "2023-04-10T20:00:00Z",  # when the records were last edited
                "poly_CreateDate": f"2020-08-0{n + 1}T06:00:00Z",
            },
        )
        for n in (1, 2, 3)
    ]
    assert growth(fire_with(perimeters=write_geojson(tmp_path / "a.json", *features))) == {
        "08-01": 1,
        "08-02": 4,
        "08-03": 9,
    }


@pytest.mark.parametrize(
    ("headings", "values", "options", "cells"),
    [
        ("YearDay,Time,Satellite,Method,FRP", "2020215,130.0,SUOMI NPP,VIIRS,5", {}, 13**2),
        ("rep_date,source,sensor,fwi", "2020-08-01 20:30:00,NASA,VIIRS-I,30", {}, 13**2),
        ("datetime,satellite,sensor,temp_kelvin,confidence", "2020-08-01T20:30Z,NOAA 20,VIIRS,340,8", {}, 13**2),
        ("datetime,satellite", "2020-08-01T20:30Z,Aqua", {}, 33**2),
        ("path,row,scan,track,acq_date,acq_time,satellite,confidence", "44,33,3,4,2020-08-01,1845,L9,H", {}, 1),
        ("date,sensor", "2020-08-01,drone", {"pixel_m": 150}, 25),
        ("date,sensor", "2020-08-01,drone", {"pixel_m": 0}, 9),
    ],
)
def test_a_hotspot_covers_the_pixel_of_its_sensor(fire_with, text_file, headings, values, options, cells):
    path = text_file(f"Lon,Lat,{headings}", "{},{},".format(*lonlat(20.5, 25.5)) + values)
    assert growth(fire_with(perimeters=path, **options)) == {"08-01": cells}
    if options:
        with pytest.raises(InputError, match=r"'drone' is not known.*--pixel-m"):
            fire_with(perimeters=path)


def test_geostationary_pixels_do_not_hide_finer_ones(fire_with, text_file):
    rows = ("{},{},2020-08-01,".format(*lonlat(20.5, 25.5)) + name for name in ("GOES-WEST", "NOAA 20"))
    path = text_file("E,N,date,satellite", *rows)
    assert growth(fire_with(perimeters=path, columns={"longitude": "E", "latitude": "N"})) == {"08-01": 13**2}


@pytest.mark.parametrize("kind", ["feature", None])
def test_a_feature_that_would_be_dropped_is_refused(fire_with, tmp_path, kind):
    path = write_geojson(tmp_path / "a.json", (FIRE, {"date": "2020-08-01"}), (OTHER, {"date": "2020-08-02"}))
    content = json.loads(path.read_text())
    content["features"][1]["type"] = kind
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=r"only 1 of its 2 features.*number 2"):
        fire_with(perimeters=path)


def test_a_shapefile_whose_field_name_is_cut_within_a_letter(fire_with, tmp_path):
    path = write_layer(tmp_path / "a.shp", 3, surface_mX="1", incident="Cañón", date="2020-08-01")
    table = path.with_suffix(".dbf")
    table.write_bytes(table.read_bytes().replace(b"surface_mX", "surface_m²".encode()[:10]))
    assert growth(fire_with(perimeters=path, incident="Cañón")) == {"08-01": 9}
