import math
import zipfile
from datetime import date

import h5py
import numpy as np
import pytest
import rasterio
from data.made_files import dem_around, lonlat, write_tif
from pyproj import Proj
from scipy.io import netcdf_file

from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.importers import import_fire
from neuralca_gym.errors import InputError

LONGITUDE, LATITUDE = lonlat(20, 25)


def wind_of(landscape, files, out, day="2020-08-01", ignition=(LATITUDE, LONGITUDE), **options):
    return read_fire(import_fire(landscape, wind=files, ignition=ignition, date=day, out=out, **options).folder).wind


def centre(field):
    return field[:, field.shape[1] // 2, field.shape[2] // 2]


def test_the_zipped_era5_daily_means(samples, tmp_path, out):
    path = samples / "wind/era5_09_2020.nc"
    wind = wind_of(dem_around(tmp_path / "dem.tif", -124, 41, 3), path, out, "2020-09-08", (41, -124))
    assert (wind.dates[0], len(wind.dates)) == (date(2020, 9, 1), 30)
    for index, name in enumerate("uv"):
        member = f"10m_{name}_component_of_wind_0_daily-mean.nc"
        with zipfile.ZipFile(path) as archive, h5py.File(archive.extract(member, tmp_path)) as file:
            row, column = list(file["latitude"]).index(41), list(file["longitude"]).index(-124)
            expected = file[f"{name}10"][:, row, column]
        np.testing.assert_allclose([centre(wind.on(day))[index] for day in wind.dates], expected, atol=0.04)


def test_the_earth_engine_geotiffs(samples, tmp_path, out):
    files = sorted((samples / "wind").glob("*.tif"))
    wind = wind_of(dem_around(tmp_path / "dem.tif", -106.25, 41.15, 3), files, out, "2020-09-17", (41.15, -106.25))
    assert wind.dates == tuple(date(2020, 9, day) for day in (17, 18, 19))
    for day, path in zip(wind.dates, files, strict=True):
        with rasterio.open(path) as source:
            true = complex(*next(source.sample([(-106.25, 41.15)])))
        convergence = Proj("EPSG:32613").get_factors(-106.25, 41.15).meridian_convergence
        assert complex(*centre(wind.on(day))) == pytest.approx(true * np.exp(1j * np.radians(convergence)), abs=0.02)


def test_the_farsite_weather_stream(samples, out):
    path = samples / "farsite/2427464_Basic.input.wxs"
    wind = wind_of(samples / "farsite/19545.tif", path, out, "2015-08-25", (47.716, -113.194))
    hours = [row for row in np.loadtxt(path, skiprows=3) if row[2] == 26]
    mean = (
        sum(mph * complex(math.sin(math.radians(deg)), math.cos(math.radians(deg))) for *_, mph, deg, _ in hours) / 24
    )
    expected = -mean * 1609.344 / 3600 * 1.15
    assert (wind.dates[0], wind.dates[-1]) == (date(2015, 8, 25), date(2015, 9, 1))
    np.testing.assert_allclose(wind.on(date(2015, 8, 26)), [expected.real, expected.imag], atol=1e-3)


@pytest.mark.parametrize(
    ("longitudes", "latitudes"),
    [
        ([-117.25, -117, -116.75], [34.5, 34.25, 34]),
        (np.arange(0, 360, 5), [30, 35, 40]),
        ([-117], [34.25]),
        ([-117], [34.5, 34.25]),
    ],
)
def test_hourly_packed_netcdf_is_averaged_over_local_days(dem, tmp_path, out, longitudes, latitudes):
    hours = np.arange(7, 55)  # 1 and 2 August in California
    east = np.where(hours < 31, 4, np.where(hours % 2, 6, -2))
    with netcdf_file(tmp_path / "era5.nc", "w") as file:
        axes = {"time": (hours, "hours since 2020-08-01 00:00:00.0"), "latitude": (latitudes, "degrees_north")}
        for name, (values, units) in (axes | {"longitude": (longitudes, "degrees_east")}).items():
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "d", (name,))
            axis[:], axis.units = values, units
        for name, values in (("u10", east), ("v10", east * 0 - 3), ("u100", east * 2)):
            packed = file.createVariable(name, "h", ("time", "latitude", "longitude"))
            packed[:], packed.scale_factor, packed.add_offset = (values[:, None, None] - 1) * 100, 0.01, 1.0
    wind = wind_of(dem, tmp_path / "era5.nc", out)
    assert wind.dates == (date(2020, 8, 1), date(2020, 8, 2))
    np.testing.assert_allclose([centre(wind.on(day)) for day in wind.dates], [[4, -3], [2, -3]], atol=1e-4)
    (tmp_path / "cut.nc").write_bytes((tmp_path / "era5.nc").read_bytes()[:-40])
    with pytest.raises(InputError, match=r"cut\.nc is cut short"):
        wind_of(dem, tmp_path / "cut.nc", tmp_path / "other")


def test_a_geotiff_for_each_component(dem, tmp_path, out):
    days = ["2020-08-01", "2020-08-02"]
    files = [
        write_tif(tmp_path / f"wind_{name}.tif", np.full((2, 3, 3), speed), days, cell=900)
        for name, speed in (("u", 2.0), ("v", 5.0))
    ]
    with pytest.raises(InputError, match="only one of the wind's u and v"):
        wind_of(dem, files[0], out)
    with pytest.raises(InputError, match=r"wind_u\.tif does not overlap"):
        import_fire(dem_around(tmp_path / "far.tif", 10, 45, 2), wind=files, out=out)
    np.testing.assert_allclose(centre(wind_of(dem, files, out).on(date(2020, 8, 2))), [2, 5], atol=1e-5)


@pytest.mark.parametrize(
    ("text", "options", "east"),
    [
        ("time,speed_ms,dir\n2020-08-01T20:00Z,10,270\n2020-08-02T06:00Z,4,90\n", {}, 3),
        ("Date;Time;Wind Speed [km/h];Wind Dir\n01.08.2020;20:00;35,5;W\n01.08.2020;21:00;36,5;W\n", {}, 10),
        ("station,valid,drct,sknt,gust\nA,2020-08-01 20:00,270,10,30\nA,2020-08-01 21:00,M,M,M\n", {}, 5.1444),
        (
            "# RAWS\nDate_Time,wind_speed_set_1,wind_direction_set_1\n,Miles/hour,Degrees\n2020-08-01T20:00Z,10,270",
            {},
            4.4704,
        ),
        ("date,20ft wind speed (mph),direction\n2020-08-01,10,270\n", {}, 5.141),
        ("date,speed,direction\n2020-08-01,10,270\n", {"wind_unit": "kt", "wind_height": "20ft"}, 5.9161),
        ("year,month,day,hour,ws_kmh,wd\n2020,8,1,1,36,270\n2020,8,1,23,0,\n", {"wind_local_time": True}, 5),
    ],
)
def test_station_files(dem, tmp_path, out, text, options, east):
    (tmp_path / "station.csv").write_text(text)
    wind = wind_of(dem, tmp_path / "station.csv", out, **options)
    assert wind.dates == (date(2020, 8, 1),)
    np.testing.assert_allclose(wind.vectors[0], [east, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,speed,direction\n2020-08-01,10,270\n", "ambiguous.*--wind-unit"),
        ("date,speed_ms,direction\n2019-08-01,10,270\n", "does not overlap the fire's dates"),
        ("station,date,speed_ms,direction\nA,2020-08-01,1,0\nB,2020-08-01,1,0\n", "2 stations"),
    ],
)
def test_station_files_that_are_refused(dem, tmp_path, out, text, cause):
    (tmp_path / "station.csv").write_text(text)
    with pytest.raises(InputError, match=f"station.csv.*{cause}"):
        wind_of(dem, tmp_path / "station.csv", out)
    assert not out.exists()
