from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from handmade import plain
from made_fires import days, disc, drawn_fire

from neuralca_gym.data.folder import read_fire, write_fire
from neuralca_gym.data.weather import DailyWeather, read_weather
from neuralca_gym.errors import InputError
from neuralca_gym.forecast.run import forecast

SHAPE = (150, 150)


def read(folder, text):
    (folder / "weather.csv").write_text(text, encoding="utf-8")
    return read_weather(folder)


@pytest.mark.parametrize(
    "text",
    [
        "date,tmax_c,rh_min_pct,precip_mm,hours\n2021-08-01,30,20,1.5,24\n2021-08-03,20,50,,24\n",
        "\ufeffStation 7\nDate;Tmax (°C);RH min (%);Precip (mm)\n03.08.2021;20;50%;\n01.08.2021;30,0;20%;1,5\n",
    ],
)
def test_a_table_by_hand(tmp_path, text):
    weather = read(tmp_path, text)
    # Saturation is 4.243 kPa at 30 C and 2.338 at 20 C (FAO 56, table 2.3).
    np.testing.assert_allclose(weather.vpd_kpa(days(-1, 0, 1, 2, 9)), [3.394] * 3 + [1.169] * 2, rtol=1e-3)
    assert weather.rain_mm(days(0, 1, 2)).tolist() == [1.5, 0, 0]
    assert np.isnan(weather.wind_ms(days(0))).all()
    assert "2021-08-02" in weather.notes(days(0, 1, 2))[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,tmax_c\n2021-08-01,95\n", "line 2: tmax_c is 95"),
        ("date,precip_mm\n2021-08-01,-9999\n", "leave it empty"),
        ("date,tmax_c,precip_in\n2021-08-01,30,0.1\n", "'precip in' is not precip_mm"),
        ("date,rh_min_pct\n2021-08-01,0.2\n", "fraction"),
        ("date,tmax_c\n2021-08-01,30\n2021-08-01,31\n", "2021-08-01"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_some_other_table_of_that_name_is_named_and_left_alone(tmp_path):
    weather = read(tmp_path, "when,sky\nnoon,clear\n")
    assert not weather.dates
    assert "not used" in weather.notes([date(2021, 8, 1)])[0]


def fire_in(radii=(1,), **columns):
    fire = drawn_fire(plain(SHAPE, 122), [disc(SHAPE, radius) for radius in radii], wind=None)
    series = {name: np.array(values, float) for name, values in columns.items()}
    return replace(fire, weather=DailyWeather(days(*range(len(next(iter(series.values()))))), series))


def test_weather_is_saved_with_the_fire(tmp_path):
    write_fire(tmp_path / "fire", fire_in(tmax_c=[30, np.nan], precip_mm=[0, 2.5]))
    weather = read_fire(tmp_path / "fire").weather
    assert weather.dates == days(0, 1)
    np.testing.assert_equal(weather.columns, {"tmax_c": [30, np.nan], "precip_mm": [0, 2.5]})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("vpd_max_kpa", (0.5, 2, 6)),
        ("wind_mean_ms", (1, 4, 12)),
        ("precip_mm", (10, 3, 0)),
        ("rh_min_pct", (80, 40, 5)),
    ],
)
def test_the_fire_answers_to_the_weather(name, values):
    mild, middling, fierce = (forecast(fire_in(**{name: [value]}), days=1).growth_ha.item() for value in values)
    assert 1.15 * mild < middling < fierce / 1.15


def test_only_the_departure_from_the_fires_own_weather_counts():
    valley, ridge = (forecast(fire_in((10, 16), vpd_max_kpa=[value] * 3), days=2).growth_ha for value in (5, 1.5))
    np.testing.assert_allclose(valley, ridge, rtol=0.1)


def test_rain_puts_a_fire_out_for_good():
    wet, dry = (forecast(fire_in((10, 16), precip_mm=[0, 0, rain, 0, 0, 0, 0]), days=6) for rain in (30, 0))
    assert not wet.burning[2:].any()
    assert wet.growth_ha[0, -1] < 1.1 * wet.growth_ha[0, 0]
    assert dry.growth_ha[0, -1] > 2 * dry.growth_ha[0, 0]
