"""Weather fields in GeoTIFF, ASCII grid and GRIB files, through GDAL."""

import mmap
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

import rasterio
from rasterio.io import DatasetReader

from neuralca_gym.data.dates import Moment, moment_in_name, without_moment
from neuralca_gym.data.importers.bands import DRIVERS
from neuralca_gym.data.importers.fields import Field, Variable, choose_variables, facing_the_fire
from neuralca_gym.data.importers.readings import WeatherReader
from neuralca_gym.data.quantities import quantity_of
from neuralca_gym.data.rasters import Grid, open_raster, read_part
from neuralca_gym.data.tables import plain
from neuralca_gym.data.wind_table import TWENTY_FEET_M
from neuralca_gym.errors import InputError

_ELMFIRE_FILES = ("ws", "wd")  # mph at 20 feet, with no times
_GRID_RELATIVE = 0x08  # among a GRIB grid's resolution and component flags
_FLAGS_OCTET = {0: 55, 1: 55, 10: 47, 20: 47, 30: 47, 40: 55}  # by GRIB2 grid template


def read_raster_fields(path: Path, reader: WeatherReader) -> Iterator[Field]:
    driver = DRIVERS.get(path.suffix.lower(), "GRIB")
    with rasterio.Env(GRIB_NORMALIZE_UNITS="NO"), open_raster(path, driver) as source:
        north = _grib_north(path) if driver == "GRIB" else None
        bands: dict[Variable, list[int]] = defaultdict(list)
        for band, variable in enumerate(_variables(path, source, reader), 1):
            bands[replace(variable, north=north)].append(band)
        for variable, quantity in choose_variables(path, list(bands), reader):
            with reader.optional(quantity):
                dated = _dated(path, source, bands[variable], reader)
                grid = facing_the_fire(path, Grid.of(source), reader.fire_grid)
                if part := read_part(source, list(dated.values()), grid, reader.fire_grid):
                    yield Field(path, variable, quantity, list(dated), *part, "GRIB_ELEMENT" in source.tags(1))


def _variables(path: Path, source: DatasetReader, reader: WeatherReader) -> Iterator[Variable]:
    names = [without_moment(text or "") for text in source.descriptions]
    stem = without_moment(path.stem)
    chosen = set(map(plain, reader.choices.columns.values()))
    names = [str(band) if str(band) in chosen else name for band, name in enumerate(names, 1)]
    by_band = any(quantity_of(name) or plain(name) in chosen for name in names)
    for band, name, unit in zip(source.indexes, names, source.units, strict=True):
        tags = source.tags(band)
        unit = unit or tags.get("units", "")
        if "GRIB_ELEMENT" in tags:
            yield _grib_variable(tags)
        elif by_band:
            yield Variable(name, unit)
        elif stem.lower() in _ELMFIRE_FILES:
            yield Variable(stem, unit, usual_unit="mph" if stem.lower() == "ws" else None, usual_height_m=TWENTY_FEET_M)
        else:
            yield Variable(stem, unit)


def _grib_variable(tags: dict[str, str]) -> Variable:
    name, level = tags["GRIB_ELEMENT"], tags.get("GRIB_SHORT_NAME", "")
    variable = Variable(name, tags.get("GRIB_UNIT", "").strip("[]"))
    if tags.get("GRIB_PDS_PDTN") == "8" and name in ("UGRD", "VGRD", "WIND", "TMP", "RH"):
        return replace(variable, level="over a period")  # such as the hour's strongest wind
    if height := re.fullmatch(r"([\d.]+)-HTGL", level):
        return replace(variable, height_m=float(height[1]))
    # ECMWF files its 10 m and 2 m fields under the surface, where NCEP has the ground's own temperature.
    at_surface = level.endswith("SFC") and (name[0].isdigit() or quantity_of(name) == "rain")
    return variable if at_surface else replace(variable, level=level)


def _dated(path: Path, source: DatasetReader, bands: list[int], reader: WeatherReader) -> dict[Moment, int]:
    """Each time's band. Of several forecasts for one time, the latest."""
    dated: dict[Moment, int] = {}
    seen = set()
    for issued, band in sorted((_seconds(source.tags(band).get("GRIB_REF_TIME", "0")), band) for band in bands):
        if valid := source.tags(band).get("GRIB_VALID_TIME"):
            moment: Moment | None = datetime.fromtimestamp(_seconds(valid), UTC)
        else:
            moment = moment_in_name(source.descriptions[band - 1] or "") or _counted(path, bands, band, reader)
        if moment is None or (issued, moment) in seen:
            raise InputError(
                f"{path}: band {band} has no time of its own. Put it in the band's description, or for a single day "
                "in the file's name, as in wind_20200917.tif. Or give the first band's time with --wind-start, "
                "and the hours between bands with --wind-hours."
            )
        seen.add((issued, moment))
        dated[moment] = band
    return dated


def _counted(path: Path, bands: list[int], band: int, reader: WeatherReader) -> Moment | None:
    """The time of a band that has none: from its file's name, or counted from the time that the user gives."""
    start, named = reader.choices.start, moment_in_name(path.stem)
    if start is None or (named and len(bands) == 1):
        steady = len(bands) == 1 and path.stem.lower() in _ELMFIRE_FILES
        return named or (reader.first_day if steady else None)
    first = start if isinstance(start, datetime) else datetime.combine(start, time.min)
    return reader.clock.zoned(first + bands.index(band) * timedelta(hours=reader.choices.step_hours))


def _seconds(text: str) -> int:
    return int(text.split()[0])


def _grib_north(path: Path) -> str | None:
    """Whether the first message's components follow the grid or the compass, which GDAL does not tell."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.find(b"GRIB")
        if content[start + 7] == 1:
            flags = start + 8 + int.from_bytes(content[start + 8 : start + 11]) + 16
        else:
            section = start + 16
            while content[section + 4] < 3:
                section += max(1, int.from_bytes(content[section : section + 4]))
            if not (octet := _FLAGS_OCTET.get(int.from_bytes(content[section + 12 : section + 14]))):
                return None
            flags = section + octet - 1
        return "grid" if content[flags] & _GRID_RELATIVE else "true"
