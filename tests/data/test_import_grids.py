import struct
from datetime import date

import numpy as np
import pytest
import rasterio.shutil
from data.made_files import hours, lonlat, write_netcdf, write_tif
from pyproj import CRS, Proj

from neuralca_gym.errors import InputError

DAY = date(2020, 8, 1)
LONGITUDE, LATITUDE = lonlat(20, 25)
AXES = ("time", "latitude", "longitude")
LAMBERT = "+proj=lcc +lat_0=38.5 +lon_0=-97.5 +lat_1=38.5 +lat_2=38.5 +R=6371229 +units=m"
X, Y = Proj(LAMBERT)(LONGITUDE, LATITUDE)
ON_LAMBERT = {"crs": LAMBERT, "origin": (X - 7500, Y + 7500), "cell": 3000}
IN_DEGREES = {"crs": "EPSG:4326", "origin": (LONGITUDE - 0.25, LATITUDE + 0.25), "cell": 0.1}
EAST_ON_LAMBERT = 10 * np.exp(1j * np.radians(Proj(LAMBERT).get_factors(LONGITUDE, LATITUDE).meridian_convergence))


def place(cell=0.25, times=None):
    steps = cell * (np.arange(4) - 1.5)
    times = hours("2020-08-01T07", 24) if times is None else times
    return {"time": times, "latitude": LATITUDE - steps, "longitude": LONGITUDE + steps}


def field(values, unit, count=24, **attributes):
    return (
        AXES,
        np.broadcast_to(np.reshape(values, (-1, 1, 1)), (count, 4, 4)).astype("f4"),
        {"units": unit} | attributes,
    )


def assert_wind(fire, east, north=0, day=DAY):
    vectors = fire.wind.on(day)
    np.testing.assert_allclose(vectors.reshape(2, -1).T, np.tile([east, north], (vectors[0].size, 1)), atol=0.03)


def weather_on(fire, day=DAY):
    return {name: values[fire.weather.dates.index(day)] for name, values in fire.weather.columns.items()}


def layers(*values):
    return np.array([np.full((5, 5), value, float) for value in values])


@pytest.mark.parametrize("sea_columns", [2, 3])
def test_the_sea_is_not_a_calm(fire_with, tmp_path, sea_columns):
    variables = {"u10": field(10, "m s**-1"), "v10": field(0, "m s**-1"), "t2m": field(303.15, "K")}
    for _, values, _ in variables.values():
        values[:, :, :sea_columns] = np.nan
    fire = fire_with(wind=write_netcdf(tmp_path / "a.nc", variables, place(0.1)))
    assert_wind(fire, 10)
    assert weather_on(fire) == pytest.approx({"tmax_c": 30, "wind_mean_ms": 10}, abs=1e-3)


def on_levels(path, name, levels, unit):
    east = np.broadcast_to(np.array([12.0, 5.0])[:, None, None], (24, 2, 4, 4))
    dimensions = ("time", name, "latitude", "longitude")
    variables = {f"{c}-component_of_wind": (dimensions, east * (c == "u"), {"units": "m/s"}) for c in "uv"}
    return write_netcdf(path, variables, place() | {name: (name, levels, {"units": unit})})


def test_of_several_heights_ten_metres_is_read(fire_with, tmp_path):
    assert_wind(fire_with(wind=on_levels(tmp_path / "a.nc", "height_above_ground1", [80, 10], "m")), 5)
    path = on_levels(tmp_path / "b.nc", "z", [80, 50], "m")
    with pytest.raises(InputError, match=r"no mean wind at 10 m.*\(80 m\).*--wind-height"):
        fire_with(wind=path)
    assert_wind(fire_with(wind=path, wind_height="50m"), 5 * np.log(10 / 0.03) / np.log(50 / 0.03))


@pytest.mark.parametrize(
    ("name", "unit", "cause"), [("pressure_level", "hPa", "850 hPa"), ("number", "1", "along 'number'")]
)
def test_other_dimensions_are_refused_by_name(fire_with, tmp_path, name, unit, cause):
    with pytest.raises(InputError, match=cause):
        fire_with(wind=on_levels(tmp_path / "a.nc", name, [850, 10], unit))


@pytest.mark.parametrize(
    ("level", "attributes"),
    [({"heightAboveGround": 80.0}, {}), ({"isobaricInhPa": 850}, {}), ({}, {"long_name": "100 metre wind component"})],
)
def test_a_single_level_that_is_not_ten_metres_is_refused(fire_with, tmp_path, level, attributes):
    path = write_netcdf(tmp_path / "a.nc", {name: field(9, "m/s", **attributes) for name in "uv"}, place() | level)
    with pytest.raises(InputError, match="no mean wind at 10 m"):
        fire_with(wind=path)


def test_the_unit_of_a_variable_is_understood_or_refused(fire_with, tmp_path):
    assert_wind(
        fire_with(wind=write_netcdf(tmp_path / "a.nc", {"u": field(500, "cm s-1"), "v": field(0, "knots")}, place())), 5
    )
    path = write_netcdf(tmp_path / "b.nc", {"u": field(50, "dm/s"), "v": field(0, "m/s")}, place())
    with pytest.raises(InputError, match=r"dm/s.*not understood.*--unit u="):
        fire_with(wind=path)
    assert_wind(fire_with(wind=path, units={"u": "0.1 m/s"}), 5)


def test_a_series_at_a_point(fire_with, tmp_path):
    variables = {"u10": ("valid_time", np.full(24, 10.0)), "v10": ("valid_time", np.zeros(24))}
    point = {"valid_time": hours("2020-08-01T07", 24), "latitude": 34.25, "longitude": -117.0}
    assert_wind(fire_with(wind=write_netcdf(tmp_path / "a.nc", variables, point)), 10)
    with pytest.raises(InputError, match="does not overlap"):
        fire_with(wind=write_netcdf(tmp_path / "b.nc", variables, point | {"latitude": 44.0}))


def test_a_forecast_is_dated_by_the_time_that_it_holds_for(fire_with, tmp_path):
    variables = {
        name: (("step", *AXES[1:]), np.full((24, 4, 4), value)) for name, value in (("u10", 10.0), ("v10", 0.0))
    }
    times = {"time": np.datetime64("2020-07-25", "ns"), "valid_time": ("step", hours("2020-08-01T07", 24))}
    assert fire_with(wind=write_netcdf(tmp_path / "a.nc", variables, place() | times)).wind.dates == (DAY,)


def test_gridmets_files(fire_with, tmp_path):
    files = {
        "vs": ("wind_speed", 10, "m/s"),
        "th": ("wind_from_direction", 270, "Degrees Clockwise from north"),
        "tmmn": ("air_temperature", 280, "K"),
        "tmmx": ("air_temperature", 303.15, "K"),
        "rmax": ("relative_humidity", 90, "Percent"),
        "rmin": ("relative_humidity", 20, "Percent"),
        "pr": ("precipitation_amount", 3, "mm"),
        "vpd": ("mean_vapor_pressure_deficit", 1, "kPa"),
    }
    (tmp_path / "gridmet").mkdir()
    for stem, (name, value, unit) in files.items():
        variables = {name: field(value, unit, 2, long_name=stem, standard_name=stem)}
        write_netcdf(tmp_path / f"gridmet/{stem}_2020.nc", variables, place(1 / 24, hours("2020-08-01", 2, 24)))
    fire = fire_with(wind=tmp_path / "gridmet")
    assert_wind(fire, 10)
    assert weather_on(fire) == pytest.approx(
        {"tmax_c": 30, "rh_min_pct": 20, "precip_mm": 3, "wind_mean_ms": 10}, abs=1e-3
    )


@pytest.mark.parametrize("product", ["ERA5", "ERA5-Land"])
def test_hourly_era5_weather(fire_with, tmp_path, product):
    hourly = np.zeros(48)
    hourly[[9, 20, 26]] = 0.001  # m, all on 1 August in California
    rain = hourly if product == "ERA5" else hourly.reshape(2, 24).cumsum(axis=1).ravel()
    variables = {"u10": field([6, -2] * 24, "m s**-1", 48), "v10": field(0, "m s**-1", 48), "tp": field(rain, "m", 48)}
    variables |= {"t2m": field(np.where(np.arange(48) == 21, 303.15, 290), "K", 48), "d2m": field(277.77, "K", 48)}
    grid = place(0.25 if product == "ERA5" else 0.1, hours("2020-08-01T01", 48))
    fire = fire_with(wind=write_netcdf(tmp_path / "a.nc", variables, grid))
    assert_wind(fire, 2)
    assert weather_on(fire) == pytest.approx(
        {"tmax_c": 30, "rh_min_pct": 20, "precip_mm": 3, "wind_mean_ms": 4}, abs=0.02
    )


def test_a_daily_mean_is_not_taken_for_the_days_heat(fire_with, tmp_path):
    grid = place(times=hours("2020-08-01", 1))
    mean = write_netcdf(tmp_path / "2m_temperature_0_daily-mean.nc", {"t2m": field(290, "K", 1)}, grid)
    highest = write_netcdf(tmp_path / "2m_temperature_0_daily-max.nc", {"t2m": field(303.15, "K", 1)}, grid)
    with pytest.raises(InputError, match="one value a day"):
        fire_with(weather=mean)
    assert weather_on(fire_with(weather=highest)) == pytest.approx({"tmax_c": 30}, abs=1e-3)


def test_a_stations_options_leave_gridded_wind_alone(fire_with, tmp_path, text_file):
    wind = write_netcdf(
        tmp_path / "a.nc", {"u10": field(5, "m/s"), "v10": field(0, "m/s"), "t2m": field(290, "K")}, place()
    )
    station = text_file("time,temperature", "2020-08-01 15:00,86")
    fire = fire_with(wind=wind, weather=station, wind_timezone="local", units={"temperature": "F"})
    assert fire.wind.dates == (DAY,)
    assert weather_on(fire)["tmax_c"] == pytest.approx(30)


def test_earth_engines_daily_aggregates(fire_with, tmp_path):
    bands = {
        f"{c}_component_of_wind_10m{end}": 20 if end else 10 * (c == "u") for end in ("_min", "", "_max") for c in "uv"
    }
    bands |= {"temperature_2m": 290, "temperature_2m_max": 303.15, "dewpoint_temperature_2m": 277.77}
    bands |= {"skin_temperature_max": 320, "total_precipitation_sum": 0.003, "total_precipitation_max": 0.001}
    fire = fire_with(wind=write_tif(tmp_path / "era5land_20200801.tif", layers(*bands.values()), bands, **IN_DEGREES))
    assert_wind(fire, 10)
    assert weather_on(fire) == pytest.approx({"tmax_c": 30, "rh_min_pct": 20, "precip_mm": 3}, abs=0.02)


def test_components_on_a_weather_models_projection(fire_with, tmp_path):
    def named(*names):
        values = layers(EAST_ON_LAMBERT.real, EAST_ON_LAMBERT.imag)
        return write_tif(tmp_path / "hrrr_20200801.tif", values, names, **ON_LAMBERT)

    assert_wind(fire_with(wind=named("UGRD", "VGRD")), 10)
    with pytest.raises(InputError, match="--wind-north"):
        fire_with(wind=named("u10", "v10"))
    assert_wind(fire_with(wind=named("u10", "v10"), wind_north="grid"), 10)
    assert_wind(fire_with(wind=named("wind_u", "wind_v")), EAST_ON_LAMBERT.real, EAST_ON_LAMBERT.imag)
    assert_wind(fire_with(wind=named(), columns={"u": "1", "v": "2"}, wind_north="grid"), 10)


def test_projected_netcdf_in_kilometres(fire_with, tmp_path):
    steps = 3 * (np.arange(4) - 1.5)
    grid = {"time": hours("2020-08-01T07", 24), "x": ("x", X / 1000 + steps, {"units": "km"})}
    grid |= {"y": ("y", Y / 1000 + steps, {"units": "km"})}
    variables = {
        name: (("time", "y", "x"), *field(value, "m/s", grid_mapping="crs", standard_name=standard)[1:])
        for name, standard, value in (("a", "x_wind", EAST_ON_LAMBERT.real), ("b", "y_wind", EAST_ON_LAMBERT.imag))
    }
    assert_wind(
        fire_with(wind=write_netcdf(tmp_path / "a.nc", variables | {"crs": ((), 0, CRS(LAMBERT).to_cf())}, grid)), 10
    )


def test_speed_and_direction_rasters(fire_with, tmp_path):
    for name, value in (("ws", 10), ("wd", 270), ("m1", 3)):
        write_tif(tmp_path / f"steady/{name}.tif", layers(value), cell=300)
        write_tif(tmp_path / f"hourly/{name}.tif", layers(value, value, value / 3), cell=300)
    assert_wind(fire_with(wind=tmp_path / "steady"), 5.141)
    with pytest.raises(InputError, match="--wind-start"):
        fire_with(wind=tmp_path / "hourly")
    fire = fire_with(wind=tmp_path / "hourly", wind_start="2020-08-01 22:00", wind_unit="m/s", wind_height="10m")
    assert_wind(fire, 10)
    assert_wind(fire, -10 / 3, day=date(2020, 8, 2))


def grib2(folder, category, number, value, level="103 0 10", hour=21, grid=ON_LAMBERT, along_the_grid=True):
    """One message of 1 August 2020, as NCEP lays it out."""
    write_tif(folder / "message.tif", layers(value), **grid)
    rasterio.shutil.copy(
        folder / "message.tif",
        folder / "message.grb2",
        driver="GRIB",
        IDS="CENTER=7 SUBCENTER=0 MASTER_TABLE=2 SIGNF_REF_TIME=1 REF_TIME=2020-08-01T00:00:00Z",
        PDS_PDTN=0,
        PDS_TEMPLATE_ASSEMBLED_VALUES=f"{category} {number} 2 0 83 0 0 1 {hour} {level} 255 0 0",
        INPUT_UNIT="K",
    )
    message = bytearray((folder / "message.grb2").read_bytes())
    start = 16
    while message[start + 4] != 3:
        start += int.from_bytes(message[start : start + 4])
    if along_the_grid:
        message[start + 46] |= 8
    return bytes(message)


def test_grib2_on_a_lambert_grid(fire_with, tmp_path):
    east, north = EAST_ON_LAMBERT.real, EAST_ON_LAMBERT.imag
    fields = [(2, 2, 30, "100 0 85000"), (2, 3, 30, "100 0 85000"), (2, 2, 20, "103 0 80"), (2, 3, 20, "103 0 80")]
    fields += [(2, 2, east), (2, 3, north), (0, 0, 325, "1 0 0"), (0, 0, 303.15, "103 0 2"), (1, 1, 20, "103 0 2")]
    path = tmp_path / "hrrr.t00z.wrfsfc.f21"
    path.write_bytes(b"".join(grib2(tmp_path, *each) for each in fields))
    fire = fire_with(wind=path)
    assert_wind(fire, 10)
    assert weather_on(fire) == pytest.approx({"tmax_c": 30, "rh_min_pct": 20, "wind_mean_ms": 10}, abs=0.02)
    path.write_bytes(b"".join(grib2(tmp_path, *each) for each in fields[:4]))
    with pytest.raises(InputError, match=r"no mean wind at 10 m.*85000-ISBL.*80 m"):
        fire_with(wind=path)
    path.write_bytes(b"".join(grib2(tmp_path, *each, along_the_grid=False) for each in fields[4:6]))
    with pytest.raises(InputError, match="--wind-north"):
        fire_with(wind=path)
    for kept in (10, 60, 250):
        path.write_bytes(b"".join(grib2(tmp_path, *each) for each in fields[4:6])[:kept])
        with pytest.raises(InputError, match="hrrr"):
            fire_with(wind=path)


def test_a_grib_time_at_midnight_utc_is_the_local_afternoon_before(fire_with, tmp_path):
    messages = (grib2(tmp_path, 2, n, 10 * (n == 2), hour=24, grid=IN_DEGREES, along_the_grid=False) for n in (2, 3))
    (tmp_path / "gfs.grib2").write_bytes(b"".join(messages))
    assert fire_with(wind=tmp_path / "gfs.grib2").wind.dates == (DAY,)


def grib1(parameter, value, hour):
    """One message of 1 August 2020, as ECMWF lays it out: 4 x 4 cells from 34.75 N, 117.5 W, with a whole value."""

    def three(number):
        return (abs(number) | (number < 0) << 23).to_bytes(3)

    when = [20, 8, 1, 18, 0, 1, hour - 19, hour - 18, 4] if parameter == 228 else [20, 8, 1, hour, 0, 1, 0, 0, 0]
    decimals = 3 * (parameter == 228)  # rain is in metres, over an hour of a forecast
    product = three(28) + bytes([128, 98, 145, 255, 128, parameter, 1, 0, 0, *when, 0, 0, 0, 21, 0, 0, decimals])
    grid = three(32) + bytes([0, 255, 0]) + struct.pack(">HH", 4, 4) + three(34_750) + three(-117_500) + bytes([128])
    grid += three(34_000) + three(-116_750) + struct.pack(">HH", 250, 250) + bytes(5)
    values = three(44) + bytes([8, 0, 0, 0, 0, 0, 0, 16]) + struct.pack(">16H", *[value] * 16) + bytes(1)
    return b"GRIB" + three(8 + 28 + 32 + 44 + 4) + b"\1" + product + grid + values + b"7777"


def test_era5_as_grib1(fire_with, tmp_path):
    messages = [
        grib1(*each, hour) for hour in (20, 21) for each in ((165, 10), (166, 0), (167, 303), (168, 278), (228, 2))
    ]
    (tmp_path / "era5.grib").write_bytes(b"".join(messages))
    fire = fire_with(wind=tmp_path / "era5.grib")
    assert_wind(fire, 10)
    assert weather_on(fire) == pytest.approx(
        {"tmax_c": 29.85, "rh_min_pct": 20.5, "precip_mm": 4, "wind_mean_ms": 10}, abs=0.1
    )
