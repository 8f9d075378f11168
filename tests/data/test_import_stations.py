from datetime import date

import numpy as np
import pytest
from data.made_files import dem_around
from pyproj import Proj

from neuralca_gym.data.wind import to_speed_and_bearing
from neuralca_gym.errors import InputError

DAY = date(2020, 8, 1)
OPEN_METEO = "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation"


def wind_on_the_day(fire):
    assert fire.wind.dates == (DAY,)
    return pytest.approx(to_speed_and_bearing(*fire.wind.on(DAY)), abs=0.01)


@pytest.mark.parametrize(
    ("headings", "values"),
    [
        ("wind speed (0.1 m/s),wind direction", "50,220"),
        ("Wind speed [tenths of m/s],Wind direction [°]", "50,220"),
        ("wind speed (1/10 km/h),Wind Dir (10s deg)", "180,22"),
        ("speed (cm/s),direction (tens of degrees)", "500,22"),
        ("speed (ft/s),direction (rad)", "16.404,3.83972"),
        ("wind_speed_10m (mp/h),wind_direction_10m (°)", "11.185,220"),
        ("speed (nautical miles per hour),direction (degrees clockwise from true north)", "9.719,220"),
        ("speed (m s-1),wind_to_direction", "5,40"),
        ("10 min mean wind speed (m/s),direction (blowing towards)", "5,40"),
        ("speed 33 ft (m/s),direction (0-360)", "5,220"),
        ("20' wind speed (km/h),direction (degrees relative to geographic north)", "15.652,220"),
        ("height_m,speed_ms,dir", "80,12,90\n2020-08-01,10,5,220"),
        ("latitude,longitude,speed_ms,dir", "34.5,243,12,90\n2020-08-01,34.25,243,5,220"),
        ("u10,v10", "3.2139,3.8302"),
        ("sknt,sped,drct", "9.719,11.185,220"),
        (
            'Speed,"Speed_Units(mph,kph)",Height,"Height_Units(meters,feet)",Direction(degrees)',
            "15.652,kph,20,feet,220",
        ),
    ],
)
def test_what_a_header_states_is_understood(fire_with, text_file, headings, values):
    assert wind_on_the_day(fire_with(wind=text_file(f"date,{headings}", f"2020-08-01,{values}"))) == (5, 220)


@pytest.mark.parametrize(
    ("headings", "values", "cause", "answer"),
    [
        ("speed (m/s x 10),direction", "50,220", "not understood", {"units": {"speed": "0.1 m/s"}}),
        ("speed_ms_x10,direction", "50,220", "not understood", {"units": {"speed": "0.1 m/s"}}),
        ("speed (dm/s),direction", "50,220", "not understood", {"units": {"speed": "0.1 m/s"}}),
        ("speed (0.5 m/s),direction", "50,220", "not understood", {"units": {"speed": "0.1 m/s"}}),
        ("speed_ms,direction (deg magnetic)", "5,220", "magnetic", {"units": {"direction": "degrees"}}),
        ("speed_ms,direction (16 points)", "5,22", "not understood", {"units": {"direction": "tens of degrees"}}),
        ("speed (décimas de m/s),direction", "50,220", "decimas", {"units": {"speed": "0.1 m/s"}}),
        ("speed_ms,direction_10deg", "5,22", "10deg", {"units": {"direction": "tens of degrees"}}),
        ("eye level wind speed (m/s),dir", "3.615,220", "wind at 2 m", {"wind_height": "2m"}),
        ("WS2M (m/s),WD2M", "3.615,220", "wind at 2 m", {"wind_height": "2m"}),
        ("speed (m/s) at 100 ft,direction", "5.959,220", "wind at 30.48 m", {"wind_height": "100ft"}),
        ("speed a (m/s),speed b (m/s),dir", "9,5,220", "several columns", {"columns": {"speed": "speed b"}}),
        ("风速 (m/s),风向", "5,220", "--column", {"columns": {"speed": "风速", "direction": "风向"}}),
        ("max speed (m/s),direction", "5,220", "no mean wind", {"columns": {"speed": "max speed"}}),
        ("station,speed_ms,dir", "B,5,220\n2020-08-01,A,9,0", "2 stations", {"station": "b"}),
    ],
)
def test_the_rest_is_refused_by_name_and_settled_by_an_option(fire_with, text_file, headings, values, cause, answer):
    path = text_file(f"date,{headings}", f"2020-08-01,{values}")
    with pytest.raises(InputError, match=f"station.csv.*{cause}"):
        fire_with(wind=path)
    assert wind_on_the_day(fire_with(wind=path, **answer)) == (5, 220)


def test_lines_above_the_header_state_units_and_heights(fire_with, text_file):
    above = "# Wind speed in 0.1 km/h", "# Wind direction: tens of degrees", "# Wind measured at 20 ft"
    assert wind_on_the_day(fire_with(wind=text_file(*above, "date,speed,dir", "2020-08-01,156.52,22"))) == (5, 220)
    with pytest.raises(InputError, match="in m/s, but a line above the header says"):
        fire_with(wind=text_file(*above, "date,speed_ms,dir", "2020-08-01,5,22"))


def test_directions_that_never_pass_36_are_asked_about(fire_with, text_file):
    path = text_file("time,speed_ms,WIND_DIRECTION", *(f"2020-08-01T{n:02}:00-07:00,5,{n + 10}" for n in range(24)))
    with pytest.raises(InputError, match="never passes 36"):
        fire_with(wind=path)


def test_a_column_that_no_file_has(fire_with, text_file):
    with pytest.raises(InputError, match="--column speed=FF"):
        fire_with(wind=text_file("date,speed_ms,dir", "2020-08-01,5,220"), columns={"speed": "FF"})


@pytest.mark.parametrize(
    ("above", "time", "row", "options"),
    [
        ([], "Date/Time (LST)", "2020-08-01 {:02}:00", {}),
        ([], "Time (GMT-07:00)", "2020-08-01 {:02}:00", {}),
        ([], "valid(America/Los_Angeles)", "2020-08-01 {:02}:00", {}),
        ([], "Date,Time (PDT)", "2020-08-01,{}00", {}),
        ([], "time,time zone", "2020-08-01 {:02}:00,PDT", {}),
        ([], "Fecha y hora oficial", "01.08.2020 {:02}:00", {}),
        ([], "year,doy,hour", "2020,214,{}", {"wind_timezone": "UTC-7"}),
        (["# All times are Pacific Daylight Time"], "time", "2020-08-01 {:02}:00", {}),
        (["UTC offset: -7"], "time", "2020-08-01 {:02}:00", {}),
        ([], "time (Pacific)", "2020-08-01 {:02}:00", {}),
        ([], "time,utc_offset_seconds", "2020-08-01 {:02}:00,-25200", {}),
        (["# Time zone: America/Los_Angeles"], "time", "2020-08-01 {:02}:00", {}),
        ([OPEN_METEO, "34,-117,9,-25200,America/Los_Angeles,GMT-7", ""], "time", "2020-08-01T{:02}:00", {}),
        ([OPEN_METEO, "34,-117,9,-25200.0,America/Los_Angeles,GMT-7", ""], "time", "2020-08-01T{:02}:00", {}),
        ([OPEN_METEO, "34,-117,9,(25200),,", ""], "time", "2020-08-01T{:02}:00", {"wind_local_time": True}),
        (["NASA/POWER", "Dates (month/day/year): 08/01/2020 in LST"], "YEAR,MO,DY,HR", "2020,8,1,{}", {}),
    ],
)
def test_a_stated_zone_keeps_a_local_day_whole(fire_with, text_file, above, time, row, options):
    path = text_file(*above, f"{time},speed_ms,direction", *(f"{row.format(hour)},5,220" for hour in range(24)))
    assert wind_on_the_day(fire_with(wind=path, **options)) == (5, 220)


def test_an_unknown_zone_and_warm_nights_are_asked_about(fire_with, text_file):
    with pytest.raises(InputError, match=r"IST is not known.*--wind-timezone"):
        fire_with(wind=text_file("time (IST),speed_ms,dir", "2020-08-01 12:00,5,220"))
    with pytest.raises(InputError, match="'IST' is not a known time zone"):
        fire_with(wind=text_file("# Time zone: IST", "time,speed_ms,dir", "2020-08-01 12:00,5,220"))
    with pytest.raises(InputError, match="utc_offset_seconds is"):
        fire_with(wind=text_file(OPEN_METEO, "34,-117,9,(25200),,", "time,speed_ms,dir", "2020-08-01 12:00,5,220"))
    rows = [f"2020-08-01 {hour:02}:00,5,220,{20 + 8 * np.cos((hour - 15) * np.pi / 12):.1f}" for hour in range(24)]
    path = text_file("time,speed_ms,dir,temp_c", *rows)
    with pytest.raises(InputError, match="peak as if they were local"):
        fire_with(wind=path)
    assert fire_with(wind=path, wind_timezone="local").weather.columns["tmax_c"] == [28]


LCD = (
    "STATION,DATE,REPORT_TYPE,DailyAverageWindSpeed,DailySustainedWindDirection,HourlyDryBulbTemperature,"
    "HourlyRelativeHumidity,HourlyPrecipitation,HourlyWindDirection,HourlyWindGustSpeed,HourlyWindSpeed"
)
LAYOUTS = {
    "FEMS": (
        5.141,
        "StationName,DateTime,Temperature(F),RelativeHumidity(%),Precipitation(in),WindSpeed(mph),"
        "WindAzimuth(degrees),GustSpeed(mph),GustAzimuth(degrees),WSflag",
        "A,2020-08-01T03:00:00-07:00,50,80,0.1,10,220,20,280,0",
        "A,2020-08-01T15:00:00-07:00,86,20,0,10,220,20,280,0",
    ),
    "LCD": (
        4.47,
        LCD,
        "72286,2020-08-01T03:20:00,FM-16,,,50,80,0.05,220,,10",
        "72286,2020-08-01T03:53:00,FM-15,,,120s,80,0.10,220,,10",
        "72286,2020-08-01T14:53:00,FM-15,,,86,20,T,220,25,10",
        "72286,2020-08-01T23:59:00,SOD,30,90,,,,,,",
    ),
    "LCD version 2": (4.6, LCD, "USW00003171,2020-08-01T14:53:00,FM-15,,,30.0,20,2.54,220,,4.6"),
    "ISD": (
        5,
        "STATION,DATE,WND,TMP,DEW,AA1",
        '1,2020-08-01T10:53:00,"999,9,9,9999,9","+9999,9","+9999,9","06,0090,9,1"',
        '1,2020-08-01T20:53:00,"090,3,N,0500,3","+0550,7",,',
        '1,2020-08-01T21:53:00,"220,5,N,0050,5","+0300,5","+0046,5","01,0025,9,5"',
    ),
    "POWER": (
        5,
        "-BEGIN HEADER-",
        "NASA/POWER Source Native Resolution Hourly Data",
        "Dates (month/day/year): 08/01/2020 through 08/01/2020 in UTC",
        *(f"{name}   MERRA-2 {name} ({unit}) " for name, unit in [("T2M", "C"), ("RH2M", "%"), ("WS10M", "m/s")]),
        "PRECTOTCORR     MERRA-2 Precipitation Corrected (mm/hour)",
        "-END HEADER-",
        "YEAR,MO,DY,HR,T2M,RH2M,PRECTOTCORR,WS50M,WD50M,WS10M,WD10M",
        "2020,8,1,21,30,20,2.54,9,90,5,220",
        "2020,8,1,22,-999.0,-999.0,-999.0,-999.0,-999.0,-999.0,-999.0",
    ),
    "Open-Meteo": (
        5,
        *(OPEN_METEO, "34,-117,9,0,GMT,GMT", ""),
        "time,is_day (),relative_humidity_2m (%),soil_temperature_0cm (°C),"
        "wind_speed_10m (km/h),wind_direction_10m (°)",
        "2020-08-01T21:00,1,20,55,18,220",
        "",
        "time,temperature_2m_max (°C),temperature_2m_min (°C),precipitation_sum (mm),precipitation_hours (h)",
        "2020-08-01,30,10,2.54,3",
    ),
    "Canadian weather stream": (
        5,
        "HOURLY,HOUR,TEMP,RH,WD,WS,PRECIP",
        "01.08.2020,1,9,70,220,18,2.54",
        "01.08.2020,13,30,20,220,18,0",
    ),
    "Synoptic": (
        5,
        "# STATION: A",
        "Station_ID,Date_Time,air_temp_set_1,fuel_temp_set_1,relative_humidity_set_1,precip_accum_set_1,"
        "wind_speed_set_1,wind_direction_set_1,wind_cardinal_direction_set_1d",
        ",,Celsius,Celsius,%,Millimeters,m/s,Degrees,code",
        "A,2020-08-01T20:00:00Z,29,44,25,310,5,220,SW",
        "A,2020-08-01T21:00:00Z,30,45,20,312.54,5,220,SW",
    ),
    "ERA5": (5, "valid_time,u10,v10,t2m,d2m,tp", "2020-08-01 21:00:00,3.2139,3.8302,303.15,277.77,0.00254"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_published_layouts_give_wind_and_weather(fire_with, text_file, layout):
    speed, *lines = LAYOUTS[layout]
    fire = fire_with(wind=text_file(*lines))
    assert wind_on_the_day(fire) == (speed, 220)
    found = {name: values.item() for name, values in fire.weather.columns.items()}
    assert found == pytest.approx({"tmax_c": 30, "rh_min_pct": 20, "precip_mm": 2.54, "wind_mean_ms": speed}, abs=0.05)


def test_wind_is_turned_to_the_north_of_the_grid(fire_with, text_file, tmp_path):
    place = {"landscape": dem_around(tmp_path / "edge.tif", -120.2, 48, 3), "ignition": (48, -120.2)}
    path = text_file("date,speed_ms,dir", "2020-08-01,5,220")
    convergence = Proj("EPSG:32610").get_factors(-120.2, 48).meridian_convergence
    assert convergence > 2
    assert wind_on_the_day(fire_with(wind=path, **place)) == (5, 220 - convergence)
    assert wind_on_the_day(fire_with(wind=path, wind_north="grid", **place)) == (5, 220)
