from pathlib import Path
from typing import Annotated

from typer import Option

from neuralca_gym.errors import InputError


def command(
    out: Annotated[Path, Option(help="The folder to make. It must be new or empty.")],
    landscape: Annotated[
        list[Path] | None, Option(help="LANDFIRE stack, zip or folder, .lcp, or elevation model. Can be repeated.")
    ] = None,
    perimeters: Annotated[
        list[Path] | None, Option(help="GeoJSON, shapefile, GeoPackage, .gdb, KML or hotspots. Can be repeated.")
    ] = None,
    wind: Annotated[
        list[Path] | None, Option(help="NetCDF, GRIB, GeoTIFFs, .wxs or station CSV. Can be repeated.")
    ] = None,
    weather: Annotated[
        list[Path] | None, Option(help="Heat, humidity and rain, if not in the wind's files. Can be repeated.")
    ] = None,
    six_fires: Annotated[Path | None, Option(help="The paper's dataset.hdf5, in place of all other input.")] = None,
    layer: Annotated[
        list[str] | None, Option(metavar="LAYER=BAND", help="The band or file of a layer, or none. Can be repeated.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="QUANTITY=NAME", help="The column or variable of a quantity, as speed=FF. Can be repeated."),
    ] = None,
    unit: Annotated[
        list[str] | None,
        Option(metavar="QUANTITY=UNIT", help="The unit of a quantity or layer, as temperature=F. Can be repeated."),
    ] = None,
    fuel_codes: Annotated[
        str | None, Option(metavar="TABLE.csv|anderson", help="A table from the fuel layer's codes to FBFM40.")
    ] = None,
    crs: Annotated[str | None, Option(help="The CRS of a landscape that has none: a code or a .prj file.")] = None,
    elevation_unit: Annotated[str | None, Option(metavar="m|ft", help="The unit of the elevation.")] = None,
    margin_km: Annotated[float | None, Option(help="Keep only this much landscape around the fire.")] = None,
    ignition: Annotated[str | None, Option(metavar="LAT,LON", help="Where the fire starts, on --date.")] = None,
    incident: Annotated[str | None, Option(help="The name or id of one incident among several, or all.")] = None,
    perimeters_layer: Annotated[
        list[str] | None, Option(help="The layer or file that is the fire, or all. Can be repeated.")
    ] = None,
    category: Annotated[
        list[str] | None,
        Option(metavar="[FIELD=]VALUE", help="The features that are the fire, or all. Can be repeated."),
    ] = None,
    pixel_m: Annotated[float | None, Option(help="The pixel size of hotspots; 0 if the points are ignitions.")] = None,
    perimeters_date: Annotated[
        str | None, Option(help="The day of a lone or undated perimeter beside an ignition.")
    ] = None,
    perimeters_time: Annotated[
        str | None, Option(metavar="HH:MM", help="The local time of perimeters that have only a day.")
    ] = None,
    perimeters_timezone: Annotated[
        str | None, Option(help="The zone of the perimeters' times, such as local. Default: UTC.")
    ] = None,
    perimeters_crs: Annotated[str | None, Option(help="The CRS of the perimeters, if missing or wrong.")] = None,
    date: Annotated[
        str | None, Option(help="The day or local time of an ignition, or else of undated perimeters.")
    ] = None,
    date_field: Annotated[str | None, Option(help="The field that dates the perimeters.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="How to read a date like 01/02/2024.")] = None,
    start: Annotated[str | None, Option(help="Leave out perimeters before this day.")] = None,
    end: Annotated[str | None, Option(help="Leave out perimeters after this day.")] = None,
    timezone: Annotated[str | None, Option(help="Such as America/Denver. Default: the landscape's.")] = None,
    station: Annotated[str | None, Option(help="The name or id of one weather station among several.")] = None,
    wind_unit: Annotated[str | None, Option(metavar="m/s|km/h|mph|knots", help="Of speeds that state none.")] = None,
    wind_height: Annotated[str | None, Option(help="The height of the wind, such as 10m, 20ft or 2m.")] = None,
    wind_north: Annotated[str | None, Option(metavar="true|grid", help="The north that the wind refers to.")] = None,
    wind_timezone: Annotated[
        str | None, Option(help="The zone of the weather's times, such as local or UTC-7. Default: UTC.")
    ] = None,
    wind_start: Annotated[str | None, Option(help="The local time of the first band of undated wind rasters.")] = None,
    wind_hours: Annotated[float, Option(help="The hours between their bands.")] = 1,
    wind_local_time: Annotated[bool, Option("--wind-local-time", help="A station's times are local.")] = False,
) -> None:
    """Make a fire folder from downloaded landscapes, perimeters and weather.

    \b
    Examples:
      neuralca import --landscape landfire.zip --perimeters fire.geojson --wind era5.nc --out my_fire
      neuralca import --landscape area.lcp --ignition 47.87,-113.09 --date 2015-08-25 --out my_fire
      neuralca import --six-fires dataset.hdf5 --out fires
    """
    from neuralca_gym.data.importers import import_fire, import_six_fires

    if six_fires:
        if landscape or perimeters or wind or weather or ignition:
            raise InputError("--six-fires takes no other input. Import your own files in a second command.")
        print(*(f"Wrote {folder}" for folder in import_six_fires(six_fires, out)), sep="\n")
        return
    if not landscape:
        raise InputError("Give a --landscape, or --six-fires. `neuralca import --help` has examples.")
    imported = import_fire(
        landscape,
        perimeters or (),
        wind or (),
        out=out,
        weather=weather or (),
        layers=_pairs(layer, "--layer takes LAYER=BAND, as in --layer canopy_cover=LF2022_CC."),
        columns=_pairs(column, "--column takes QUANTITY=NAME, as in --column speed=FF."),
        units=_pairs(unit, "--unit takes QUANTITY=UNIT, as in --unit temperature=F."),
        fuel_codes=fuel_codes,
        crs=crs,
        elevation_unit=elevation_unit,
        margin_km=margin_km,
        ignition=ignition,
        incident=incident,
        perimeters_layer=perimeters_layer or (),
        category=category or (),
        pixel_m=pixel_m,
        perimeters_crs=perimeters_crs,
        perimeters_date=perimeters_date,
        perimeters_time=perimeters_time,
        perimeters_timezone=perimeters_timezone,
        date=date,
        date_field=date_field,
        date_order=date_order,
        start=start,
        end=end,
        timezone=timezone,
        station=station,
        wind_unit=wind_unit,
        wind_height=wind_height,
        wind_north=wind_north,
        wind_timezone=wind_timezone,
        wind_local_time=wind_local_time,
        wind_start=wind_start,
        wind_hours=wind_hours,
    )
    print(*imported.notes, f"Wrote {out}. `neuralca inspect` shows what it holds.", sep="\n")


def _pairs(choices: list[str] | None, usage: str) -> dict[str, str]:
    if not all("=" in choice for choice in choices or ()):
        raise InputError(usage)
    return dict(choice.split("=", 1) for choice in choices or ())
