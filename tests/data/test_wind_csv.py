from datetime import UTC, date, datetime

import numpy as np
import pytest

from neuralca_gym.data.dates import parse_moments
from neuralca_gym.data.folder import read_fire
from neuralca_gym.errors import InputError

HEADER = "date,speed_ms,from_deg\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2020-08-01,2.5,270\n2020-08-13,4,0\n",
        "\ufeffDate;Speed_MS;From_Deg\r\n01.08.2020;2,5;270\r\n;;\r\n13.08.2020;4,0;0\r\n",
        "Wind at the lookout\n\nfrom_deg\tdate\tspeed_ms\n0\t8/13/2020\t4\n270\t8/1/2020\t2.5\n",
        'sep=,\n"date", "speed_ms", "from_deg",\n"1 Aug 2020", "2,5", "270",\n"August 13, 2020", "4", "360",\n',
        "Date,Wind speed (km/h),Wind direction,Gust (km/h)\n20200801,9,W,50\n20200813,14.4,N,50\n",
        "date,speed,from_deg\n2020-08-01,9 km/h,270°\n2020-08-13,14.4 km/h,0°\nTotal,23.4,270\n",
        "day,wind_speed_100m (m/s),wind_speed_10m (m/s),wind_direction_10m\n2020-08-01,7,2.5,270\n2020-08-13,9,4,0",
        HEADER + "44044,2.5,270\n2020-08-05,,\n2020/08/13 00:00:00,4,0\nSource: the lookout,,\n",
    ],
)
def test_ways_of_saving_wind_give_the_same_wind(folder, text):
    (folder / "wind.csv").write_text(text, encoding="utf-8", newline="")
    wind = read_fire(folder).wind
    assert wind.dates == (date(2020, 8, 1), date(2020, 8, 13))
    np.testing.assert_allclose(wind.vectors, [[2.5, 0], [0, -4]], atol=1e-6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "2020-08-01,-3,270", "line 2: a wind speed of -3"),
        (HEADER + "2020-08-01,-9999,270", "line 2: a wind speed of -9999"),
        (HEADER + "2020-08-01,999.9,270", "line 2: a wind speed of 999.9"),
        (HEADER + "2020-08-01,inf,270", "line 2: a wind speed of inf"),
        (HEADER + "2020-08-01,3,999", "line 2: the direction 999"),
        (HEADER + "2020-08-01,brisk,270", "line 2: 'brisk'"),
        (HEADER + "2020-08-01,2,5,270", "line 2: more values"),
        (HEADER + "01/08/2020,3,270\n02/08/2020,3,270", "'01/08/2020' is ambiguous"),
        (HEADER + "2020-13-01,3,270", "not a date"),
        (HEADER + "Aug 1,3,270\n2020-08-02,3,270", "not a date"),
        (HEADER + "2020-08-01,3,270\n2020-08-01,4,270", "twice"),
        ("date,wind speed 2m (m/s),dir\n2020-08-01,3,270", "wind at 2 m"),
        (HEADER, "no rows"),
        ("date,speed,from_deg\n2020-08-01,3,270", "unit .* is ambiguous"),
        ("2020-08-01,3,270", "no header"),
    ],
)
def test_wrong_or_ambiguous_wind_is_refused_with_its_cause(folder, text, cause):
    (folder / "wind.csv").write_text(text)
    with pytest.raises(InputError, match=f"wind.csv.*{cause}"):
        read_fire(folder)


@pytest.mark.parametrize(
    "text",
    [
        "1572577080000",
        "1572577080",
        "201911010258",
        "43770 02:58",
        "2019-11-01T02:58:00Z",
        "2019-10-31T19:58-07:00",
        "2019/11/01 02:58:00+00",
        "10/31/2019 7:58 PM PDT",
        "2019-10-31 19:58 UTC-7",
        "Nov 1, 2019 2:58",
    ],
)
def test_ways_of_writing_one_instant(text):
    (moment,) = parse_moments([text], "test")
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == datetime(2019, 11, 1, 2, 58, tzinfo=UTC)
