from dataclasses import replace
from datetime import date

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from data.made_files import NORTH, WEST, lonlat
from pyproj import Geod

from neuralca_gym.data import export
from neuralca_gym.data.folder import read_fire


def read_back(path):
    about, _, wkb, columns = pyogrio.raw.read(path, datetime_as_string=True)
    return about["crs"], shapely.from_wkb(wkb), dict(zip(about["fields"], map(list, columns), strict=True))


def test_rasters_lie_on_the_fires_grid(folder, out):
    fire = read_fire(folder)
    export.write_daily_raster(out / "p.tif", fire.burned * 0.5, fire.dates, fire.landscape)
    export.write_arrival_day(out / "day.tif", fire.burned, fire.dates, fire.landscape)
    points = [(WEST + 30 * cell + 15, NORTH - 30 * cell - 15) for cell in (10, 12, 13)]
    with rasterio.open(out / "p.tif") as raster:
        assert (raster.crs.to_epsg(), raster.descriptions) == (32611, ("2020-08-01", "2020-08-03"))
        assert np.array(list(raster.sample(points))).tolist() == [[0.5, 0.5], [0, 0.5], [0, 0]]
    with rasterio.open(out / "day.tif") as raster:
        assert [day for (day,) in raster.sample(points)] == [0, 2, raster.nodata]


def test_perimeters_are_in_longitude_and_latitude_with_their_holes(folder, out):
    fire = read_fire(folder)
    fire.burned[1, 11, 11] = False
    export.write_perimeters(out / "fire.geojson", fire.burned, fire.dates, fire.landscape)
    crs, shapes, fields = read_back(out / "fire.geojson")
    assert (crs, fields) == ("EPSG:4326", {"date": ["2020-08-01", "2020-08-03"], "area_ha": [0.36, 0.72]})
    np.testing.assert_allclose(shapes[0].centroid.coords[0], lonlat(11, 11), atol=1e-7, rtol=0)
    # The signed area is right only if the rings run the way that GeoJSON asks.
    assert Geod(ellps="WGS84").geometry_area_perimeter(shapes[1])[0] == pytest.approx(7200, rel=0.01)


def test_treatments_without_a_crs_are_not_passed_off_as_degrees(folder, out):
    fire = read_fire(folder)
    treatments = [(1, "dozer", fire.burned[0]), (2, "crew", fire.burned[0] & False)]
    export.write_treatments(out / "lines.geojson", replace(fire.landscape, crs=None), treatments)
    crs, shapes, fields = read_back(out / "lines.geojson")
    assert "Landscape grid" in crs
    assert fields == {"day": [1], "resource": ["dozer"], "area_ha": [0.36]}
    assert shapes[0].bounds == (WEST + 300, NORTH - 360, WEST + 360, NORTH - 300)
    export.write_treatments(out / "lines.geojson", fire.landscape, [(date(2020, 8, 2), "dozer", fire.burned[0])])
    assert read_back(out / "lines.geojson")[1][0].contains(shapely.Point(lonlat(11, 11)))
