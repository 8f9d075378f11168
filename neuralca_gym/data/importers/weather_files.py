"""A user's wind and weather files, of whatever formats, as a fire folder's daily wind and weather."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from pathlib import Path

from neuralca_gym.data.importers.daily_weather import daily_weather
from neuralca_gym.data.importers.daily_wind import daily_wind
from neuralca_gym.data.importers.fields import gridded_series
from neuralca_gym.data.importers.placement import require_crs
from neuralca_gym.data.importers.readings import Series, WeatherReader
from neuralca_gym.data.importers.stations import read_station
from neuralca_gym.data.importers.steps import Steps
from neuralca_gym.data.importers.weather_netcdf import read_netcdf_fields
from neuralca_gym.data.importers.weather_rasters import read_raster_fields
from neuralca_gym.data.weather import DailyWeather
from neuralca_gym.data.wind import Wind
from neuralca_gym.errors import InputError

_TABLES = (".wxs", ".csv", ".tsv", ".txt")
_NETCDF = (".nc", ".nc4")
WEATHER_SUFFIXES = (*_NETCDF, ".grib", ".grib2", ".grb", ".grb2", ".tif", ".tiff", ".asc", *_TABLES)


def read_wind_and_weather(
    wind_files: Sequence[Path], weather_files: Sequence[Path], steps: Steps, reader: WeatherReader
) -> tuple[Wind, DailyWeather]:
    """The wind comes from `wind_files`. Other weather comes from both, and first from `weather_files`."""
    files = [*wind_files, *weather_files]
    reader = replace(reader, has_stations=any(path.suffix.lower() in _TABLES for path in _data_among(files)))
    with_wind = _read(wind_files, reader)
    winds = [series for series in with_wind if series.quantity == "wind"]
    found = "; ".join(reader.passed_over[:3])
    weather = _read(weather_files, replace(reader, for_wind=False))
    for quantity, name in reader.choices.columns.items():
        if quantity not in reader.named:
            raise InputError(f"--column {quantity}={name}: no weather file has that name. {found}".strip())
    if wind_files and not winds:
        raise InputError(
            f"{wind_files[0]} has no mean wind at {reader.choices.height_m or 10:g} m, as a speed and a direction or "
            f"as u and v: {found}. Name them with --column speed=NAME and --column direction=NAME, or u and v. "
            "For wind at another height, give --wind-height."
        )
    if weather_files and not weather:
        raise InputError(
            f"{weather_files[0]} has no temperature, humidity, rain or wind speed under a known name. "
            "Name them, as in --column temperature=NAME."
        )
    wind = daily_wind(winds, reader.fire_grid, steps, reader.notes) if winds else Wind()
    if (winds or weather) and len(steps.observed) > 1 and set(steps.observed.values()) == {time.min}:
        reader.notes.append(
            "The perimeters have no time of day, so each day's weather drives the step to the next day. "
            "If they were mapped in the evening, give --perimeters-time."
        )
    elif (winds or weather) and set(steps.observed.values()) - {time.min}:
        reader.notes.append("Each day's weather is that from the time of its perimeter to the time of the next day's.")
    return wind, daily_weather([weather, with_wind], steps, reader.notes)


def _data_among(files: Sequence[Path]) -> Sequence[Path]:
    return [path for path in files if path.suffix.lower() != ".txt"] or files  # beside data, that is a read-me


def _read(files: Sequence[Path], reader: WeatherReader) -> list[Series]:
    files = _data_among(files)
    gridded = [path for path in files if path.suffix.lower() not in _TABLES]
    if gridded:
        require_crs(reader.fire_grid, gridded[0])
    fields = (
        field
        for path in gridded
        for field in (read_netcdf_fields if path.suffix.lower() in _NETCDF else read_raster_fields)(path, reader)
    )
    stations = [series for path in files if path not in gridded for series in read_station(path, reader)]
    return [*stations, *gridded_series(fields, reader)]
