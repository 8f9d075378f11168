"""Speeds and directions in a table: a fire folder's `wind.csv`, or a weather station's export."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.quantities import quantity_of
from neuralca_gym.data.tables import Table, plain, read_table
from neuralca_gym.data.units import height_in
from neuralca_gym.data.weather_columns import TIME, find_column, heading_of, matching, read_column, read_times
from neuralca_gym.data.wind import check_speed, to_vectors
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_WIND_MS

STATION = r"^(station( ?(id|name))?|stid|location id|climate id)$"
TWENTY_FEET_M = 6.096


def read_wind_table(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    """A folder's dates as written, and (dates, 2) in m/s towards east and north; NaN where a value is missing."""
    expected = "a date, a wind speed and a direction, such as date,speed_ms,from_deg"
    table = read_table(path, _is_header, expected)
    refuse_several_stations(table, "Keep the rows of the one nearest the fire.")
    speed, direction = find_column(table, "speed"), find_column(table, "direction")
    if not (speed and direction):
        raise InputError(f"{path}: found no header row with {expected}.")
    if (height := height_in(heading_of(table, speed))) and not is_usual_height(height):
        raise InputError(f"{path}: the column {speed!r} is wind at {height:g} m. `neuralca import` converts it.")
    (speeds, speed_unit), (bearings, unit) = (
        read_column(table, speed, "speed"),
        read_column(table, direction, "direction"),
    )
    return read_times(table, {})[1], checked_vectors(
        table, speed_unit.convert(speeds), bearings * unit.factor, unit.offset
    )


def is_usual_height(metres: float) -> bool:
    return same_height(metres, 10) or same_height(metres, TWENTY_FEET_M)


def same_height(one_m: float, other_m: float) -> bool:
    """As 33 feet and 10 m are, or 6 m and 20 feet."""
    return abs(one_m - other_m) < 0.11


def refuse_several_stations(table: Table, remedy: str) -> None:
    for name in matching(table.header, STATION):
        if len(stations := sorted(set(filter(None, map(plain, table.texts(name)))))) > 1:
            raise InputError(f"{table.path}: holds {len(stations)} stations ({', '.join(stations[:10])}). {remedy}")


def checked_vectors(
    table: Table, speeds: NDArray[np.float64], bearings: NDArray[np.float64], turn_deg: float
) -> NDArray[np.float32]:
    """Vectors from speeds in m/s and bearings, refusing the first impossible reading by its line."""
    bearings = np.where(speeds == 0, 0, bearings)  # a calm has no direction
    for index in np.flatnonzero((speeds < 0) | (speeds > MAX_WIND_MS) | (bearings < 0) | (bearings > 360.01)):
        where = f"{table.path}, line {table.lines[index]}"
        check_speed(where, speeds[index])
        raise InputError(
            f"{where}: the direction {bearings[index]:g} is not between 0 and 360 degrees. "
            "If it stands for a missing value, leave it empty."
        )
    return to_vectors(speeds, bearings + turn_deg)


def _is_header(names: list[str]) -> bool:
    quantities = [quantity_of(name) for name in names]
    others = [name for name, quantity in zip(names, quantities, strict=True) if quantity not in ("speed", "direction")]
    return {"speed", "direction"} <= set(quantities) and bool(matching(others, TIME))
