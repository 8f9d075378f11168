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
        list[Path] | None, Option(help="GeoJSON, shapefile, GeoPackage, KML or FIRMS points. Can be repeated.")
    ] = None,
    wind: Annotated[
        list[Path] | None, Option(help="ERA5 NetCDF, GeoTIFFs, .wxs or station CSV. Can be repeated.")
    ] = None,
    six_fires: Annotated[Path | None, Option(help="The paper's dataset.hdf5, in place of all other input.")] = None,
    layer: Annotated[
        list[str] | None, Option(metavar="LAYER=BAND", help="The band or file of a layer, or none. Can be repeated.")
    ] = None,
    crs: Annotated[str | None, Option(help="The CRS of a landscape that has none: a code or a .prj file.")] = None,
    elevation_unit: Annotated[str | None, Option(metavar="m|ft", help="The unit of the elevation.")] = None,
    margin_km: Annotated[float | None, Option(help="Keep only this much landscape around the fire.")] = None,
    ignition: Annotated[str | None, Option(metavar="LAT,LON", help="Where the fire starts, on --date.")] = None,
    incident: Annotated[str | None, Option(help="The name or id of one incident among several, or all.")] = None,
    perimeters_crs: Annotated[str | None, Option(help="The CRS of the perimeters, if missing or wrong.")] = None,
    date: Annotated[str | None, Option(help="The day of an ignition, a lone perimeter or undated ones.")] = None,
    date_field: Annotated[str | None, Option(help="The field that dates the perimeters.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="How to read a date like 01/02/2024.")] = None,
    start: Annotated[str | None, Option(help="Leave out perimeters before this day.")] = None,
    end: Annotated[str | None, Option(help="Leave out perimeters after this day.")] = None,
    timezone: Annotated[str | None, Option(help="Such as America/Denver. Default: the landscape's.")] = None,
    wind_unit: Annotated[str | None, Option(metavar="m/s|km/h|mph|knots", help="Of a station's speeds.")] = None,
    wind_height: Annotated[str | None, Option(metavar="10m|20ft", help="Of a station's anemometer.")] = None,
    wind_local_time: Annotated[bool, Option("--wind-local-time", help="A station's times are local.")] = False,
) -> None:
    """Make a fire folder from downloaded landscapes, perimeters and wind.

    \b
    Examples:
      neuralca import --landscape landfire.zip --perimeters fire.geojson --wind era5.nc --out my_fire
      neuralca import --landscape area.lcp --ignition 47.87,-113.09 --date 2015-08-25 --out my_fire
      neuralca import --six-fires dataset.hdf5 --out fires
    """
    from neuralca_gym.data.importers import import_fire, import_six_fires

    if six_fires:
        if landscape or perimeters or wind or ignition:
            raise InputError("--six-fires takes no other input. Import your own files in a second command.")
        print(*(f"Wrote {folder}" for folder in import_six_fires(six_fires, out)), sep="\n")
        return
    if not landscape:
        raise InputError("Give a --landscape, or --six-fires. `neuralca import --help` has examples.")
    if not all("=" in choice for choice in layer or ()):
        raise InputError("--layer takes LAYER=BAND, as in --layer canopy_cover=LF2022_CC.")
    imported = import_fire(
        landscape,
        perimeters or (),
        wind or (),
        out=out,
        layers=dict(choice.split("=", 1) for choice in layer or ()),
        crs=crs,
        elevation_unit=elevation_unit,
        margin_km=margin_km,
        ignition=ignition,
        incident=incident,
        perimeters_crs=perimeters_crs,
        date=date,
        date_field=date_field,
        date_order=date_order,
        start=start,
        end=end,
        timezone=timezone,
        wind_unit=wind_unit,
        wind_height=wind_height,
        wind_local_time=wind_local_time,
    )
    print(*imported.notes, f"Wrote {out}. `neuralca inspect` shows what it holds.", sep="\n")
