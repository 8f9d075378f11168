from datetime import date

import numpy as np
import pytest
from data.made_files import hours, lonlat, square, write_geojson

from neuralca_gym.data.importers import import_fire
from neuralca_gym.errors import InputError


def august(day):
    return date(2020, 8, day)


def figures(fire, column):
    return {
        day.day: round(value, 2) for day, value in zip(fire.weather.dates, fire.weather.columns[column], strict=True)
    }


@pytest.fixture
def station(text_file):
    """On day N of August the wind blows east at N m/s, the afternoon has 20 + N degrees, and N mm fall at noon."""
    rows = [
        f"2020-08-0{day} {hour}:00,{day},270,{20 + day if hour == 15 else 10},{day if hour == 12 else 0}"
        for day in range(1, 7)
        for hour in range(24)
    ]
    return text_file("local time,speed_ms,direction,temperature (C),rain (mm)", *rows)


def mapped_at(folder, *moments):
    return write_geojson(folder / "a.json", *((square(5, 5, n), {"date": at}) for n, at in enumerate(moments, 2)))


def test_the_weather_between_two_observations_drives_that_step(fire_with, station, tmp_path):
    times = "2020-08-01T09:00-07:00", "2020-08-01T22:00-07:00", "2020-08-02T22:00-07:00", "2020-08-03T10:00-07:00"
    fire = fire_with(perimeters=mapped_at(tmp_path, *times), wind=station)
    east = [fire.wind.on(august(day))[0] for day in (1, 2, 3)]
    assert east == pytest.approx([(2 * 1 + 22 * 2) / 24, (2 * 2 + 10 * 3) / 12, (14 * 3 + 10 * 4) / 24], abs=1e-3)
    heat, rain = figures(fire, "tmax_c"), figures(fire, "precip_mm")
    assert (heat[1], heat[3]) == (22, 23)
    assert np.isnan(heat[2])  # a night and a morning
    assert [rain[day] for day in (1, 2, 3)] == [2, 0, 3]
    assert sum(rain.values()) == 21


def test_an_ignition_or_a_dated_perimeter_can_be_given_a_time(fire_with, station, tmp_path):
    perimeters = mapped_at(tmp_path, "2020-08-01", "2020-08-04")
    assert figures(fire_with(perimeters=perimeters, wind=station), "tmax_c")[2] == 22
    assert figures(fire_with(perimeters=perimeters, wind=station, perimeters_time="21:00"), "tmax_c")[2] == 23
    assert fire_with(date="2020-08-01 18:00", wind=station).wind.on(august(1))[0] == pytest.approx(1.75, abs=1e-3)


def test_a_days_own_figures_go_to_the_step_that_holds_its_afternoon(fire_with, text_file, tmp_path):
    path = text_file("date,speed_ms,dir,tmax_c,precip_mm", *(f"2020-08-0{n},{n},270,2{n},{n}" for n in range(1, 5)))
    times = "2020-08-01T22:00-07:00", "2020-08-02T23:30-07:00", "2020-08-03T08:00-07:00"
    fire = fire_with(perimeters=mapped_at(tmp_path, *times), wind=path)
    assert [fire.wind.on(august(day))[0] for day in (1, 2, 3)] == pytest.approx([2, 3, 3], abs=1e-3)
    assert np.nansum(fire.weather.columns["precip_mm"]) == 10


def test_a_farsite_weather_stream(fire_with, text_file):
    rows = "2020 8 1 0 50 80 0.10 10 270 0", "2020 8 1 1500 86 20 0.00 10 90 0"
    fire = fire_with(wind=text_file("RAWS_ELEVATION: 500", "RAWS_UNITS: English", "RAWS: 2", *rows, name="a.wxs"))
    found = {name: values.item() for name, values in fire.weather.columns.items()}
    assert found == pytest.approx({"tmax_c": 30, "rh_min_pct": 20, "precip_mm": 2.54, "wind_mean_ms": 5.141}, abs=1e-3)
    np.testing.assert_allclose(fire.wind.on(august(1)), 0, atol=1e-3)


@pytest.mark.parametrize(
    ("heading", "value", "cause", "answer", "column", "expected"),
    [
        ("tmax", 86, "ambiguous", {"units": {"tmax": "F"}}, "tmax_c", 30),
        ("tmax (C)", 86, "comes to 86", {"units": {"tmax": "F"}}, "tmax_c", 30),
        ("temperature (C)", 30, "one value a day", {"columns": {"tmax": "temperature"}}, "tmax_c", 30),
        ("rh min", 0.2, "fraction", {"units": {"rh_min": "fraction"}}, "rh_min_pct", 20),
        ("rain (points)", 10, "not understood", {"units": {"rain": "0.01 in"}}, "precip_mm", 2.54),
    ],
)
def test_unclear_weather_is_named_and_never_used(
    fire_with, dem, out, text_file, heading, value, cause, answer, column, expected
):
    path = text_file(f"date,speed_ms,dir,{heading}", f"2020-08-01,5,270,{value}")
    notes = import_fire(dem, wind=path, ignition=lonlat(9, 9)[::-1], date="2020-08-01", out=out).notes
    assert any(note.startswith("Not used") and cause in note for note in notes)
    assert column not in (out / "weather.csv").read_text()
    with pytest.raises(InputError, match=cause):
        fire_with(weather=path)
    assert figures(fire_with(wind=path, **answer), column) == {1: expected}


def test_rain_that_never_falls_is_asked_about(fire_with, text_file):
    rows = (f"{time}Z,{12.3 + 0.1 * (n > 9)}" for n, time in enumerate(hours("2020-08-01T07", 24).astype("M8[m]")))
    path = text_file("time,precip (in)", *rows)
    with pytest.raises(InputError, match="running total"):
        fire_with(weather=path)
    assert figures(fire_with(weather=path, units={"rain": "in accumulated"}), "precip_mm") == {1: 2.54}


def test_files_that_overlap_count_rain_once_and_weather_files_come_first(fire_with, station, text_file):
    again = text_file(*station.read_text().splitlines()[:30], name="again.csv")
    fire = fire_with(wind=[station, again], weather=text_file("date,tmax_c", "2020-08-02,40", name="weather.csv"))
    assert figures(fire, "precip_mm")[1] == 1
    assert [figures(fire, "tmax_c")[day] for day in (1, 2)] == [21, 40]


def test_weather_of_other_days_is_refused(fire_with, text_file):
    with pytest.raises(InputError, match="does not overlap the fire's dates"):
        fire_with(weather=text_file("date,tmax_c", "2019-08-01,40"))
