"""Small input files, made with other code than the package's own."""

import json
from pathlib import Path

import numpy as np
import rasterio
import xarray
from pyproj import Transformer
from rasterio.transform import Affine

UTM = "EPSG:32611"
WEST, NORTH = 500_000, 3_800_000  # on the zone's central meridian, in southern California
SHAPE = (40, 50)
TO_LONLAT = Transformer.from_crs(UTM, "EPSG:4326", always_xy=True).transform


def write_tif(path, bands, names=(), crs=UTM, origin=(WEST, NORTH), cell=30, nodata=None, units=()):
    bands = np.asarray(bands)
    bands = bands[None] if bands.ndim == 2 else bands
    bands = bands.astype({"int64": np.int32, "bool": np.uint8}.get(bands.dtype.name, bands.dtype))
    count, height, width = bands.shape
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    transform = Affine(cell, 0, origin[0], 0, -cell, origin[1])
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, transform, bands.dtype, nodata) as out:
        out.write(bands)
        for band, name in enumerate(names, 1):
            out.set_band_description(band, name)
        for band, unit in enumerate(units, 1):
            out.set_band_unit(band, unit)
    return path


def ramp(shape=SHAPE, cell=30):
    """Ground that rises 1 in 2 towards the east: 50%, 26.565 degrees, facing 270."""
    return 100 + np.zeros(shape) + np.arange(shape[1]) * cell / 2


def lonlat(row, column):
    """Of a corner between cells."""
    return TO_LONLAT(WEST + 30 * column, NORTH - 30 * row)


def square(top, left, size):
    corners = [(0, 0), (size, 0), (size, size), (0, size), (0, 0)]
    return {"type": "Polygon", "coordinates": [[lonlat(top + row, left + column) for row, column in corners]]}


def write_geojson(path, *features):
    listed = [{"type": "Feature", "geometry": shape, "properties": properties} for shape, properties in features]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": listed}))
    return path


def write_netcdf(path, variables, coordinates, **options):
    """Each variable and coordinate is (dimensions, values) or (dimensions, values, attributes)."""
    xarray.Dataset(variables, coordinates).to_netcdf(path, **{"engine": "h5netcdf"} | options)
    return path


def hours(first, count, step=1):
    return np.datetime64(first, "ns") + np.arange(count) * np.timedelta64(step, "h")


def dem_around(path, longitude, latitude, km):
    """A made-up elevation model in degrees, for real perimeters and wind that come with no landscape."""
    half = km / 2 / 111
    return write_tif(path, ramp((60, 60)), crs="EPSG:4326", origin=(longitude - half, latitude + half), cell=half / 30)
