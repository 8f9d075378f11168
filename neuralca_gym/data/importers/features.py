"""Vector files and tables of points, read as shapes with their attributes as text."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.warp import transform

from neuralca_gym.data.importers.placement import LONLAT
from neuralca_gym.data.tables import plain, read_table
from neuralca_gym.errors import InputError, import_extra
from neuralca_gym.limits import MAX_VECTOR_BYTES, check_limit

pyogrio, shapely = import_extra("pyogrio", "gis"), import_extra("shapely", "gis")

SUFFIXES = (".geojson", ".json", ".shp", ".gpkg", ".kml", ".fgb", ".csv")
_READING = {"force_2d": True, "datetime_as_string": True, "DATE_AS_STRING": "YES"}  # dates as they were written
_LATITUDES, _LONGITUDES = ("latitude", "lat"), ("longitude", "lon", "long", "lng")


@dataclass(frozen=True)
class Features:
    path: Path
    layer: str
    shapes: NDArray[Any]  # shapely geometries
    fields: dict[str, NDArray[Any]]  # by plain name; text, empty for a missing value
    crs: CRS | None

    def select(self, keep: NDArray[np.bool_]) -> "Features":
        return replace(self, shapes=self.shapes[keep], fields={name: v[keep] for name, v in self.fields.items()})


def read_features(path: Path, crs: CRS | None, notes: list[str]) -> list[Features]:
    """Each layer of the file. `crs` is the user's word on where its coordinates are."""
    layers = [_read_points(path)] if path.suffix.lower() == ".csv" else _read_layers(path)
    blanks = [shapely.is_missing(layer.shapes) | shapely.is_empty(layer.shapes) for layer in layers]
    if count := sum(blank.sum() for blank in blanks):
        notes.append(f"Left out {count} feature(s) of {path.name} with no readable shape.")
    layers = [layer.select(~blank) for layer, blank in zip(layers, blanks, strict=True)]
    layers = [replace(layer, crs=crs or layer.crs) for layer in layers if layer.shapes.size]
    for layer in layers:
        west, south, east, north = shapely.total_bounds(layer.shapes)
        if (
            layer.crs
            and layer.crs.is_geographic
            and not (west >= -360 and east <= 360 and south >= -90 and north <= 90)
        ):
            raise InputError(
                f"{path}: x from {west:g} to {east:g} and y from {south:g} to {north:g} are not degrees. "
                "Check that longitude comes first, or give the file's CRS with --perimeters-crs."
            )
    return layers


def project(shapes: NDArray[Any], source: CRS | str | None, target: CRS | str | None) -> NDArray[Any]:
    if source == target:
        return shapes
    return shapely.transform(shapes, lambda points: np.column_stack(transform(source, target, *points.T)))


def repaired(shapes: NDArray[Any]) -> NDArray[Any]:
    """Valid shapes. Parts that overlap are joined; a part wholly inside another is a hole wound the wrong way."""
    nested = np.char.startswith(shapely.is_valid_reason(shapes).astype(str), "Nested shells")
    valid = shapely.make_valid(shapes, method="structure")
    valid[nested] = shapely.make_valid(shapes[nested], method="linework")
    return valid


def _read_layers(path: Path) -> list[Features]:
    _check_file(path)
    layers = []
    try:
        with warnings.catch_warnings(action="ignore"):  # of ring order, repeated ids and the like, which do not matter
            for name, geometry_type in pyogrio.list_layers(path.absolute()):
                if geometry_type is None:
                    continue
                about, _, wkb, columns = pyogrio.raw.read(path.absolute(), name, **_READING)
                fields = {plain(field): _texts(column) for field, column in zip(about["fields"], columns, strict=True)}
                crs = CRS.from_user_input(about["crs"]) if about["crs"] else None
                layers.append(Features(path, name, shapely.from_wkb(wkb, on_invalid="fix"), fields, crs))
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path}: not a readable vector file; it may be cut short, or lack its .shx or .dbf. "
            f"Download or export it again. GDAL says: {str(error).split(';')[0]}"
        ) from error
    return layers


def _check_file(path: Path) -> None:
    size = path.stat().st_size
    check_limit(f"{path}: bytes", size, MAX_VECTOR_BYTES)
    if "!" in str(path.absolute()):
        raise InputError(f"{path}: the vector library takes '!' for the end of an archive's name. Rename or move it.")
    # GDAL reads the lost end of a shapefile as features with no shape. Its header has its length in 16-bit words.
    if path.suffix.lower() == ".shp" and size >= 28 and size < 2 * int(np.fromfile(path, ">i4", 7)[6]):
        raise InputError(f"{path} is cut short. Download or copy it again.")


def _read_points(path: Path) -> Features:
    table = read_table(
        path, lambda names: all(set(names) & set(axis) for axis in (_LONGITUDES, _LATITUDES)), "latitude and longitude"
    )
    x, y = (table.numbers(next(n for n in axis if n in table.header)) for axis in (_LONGITUDES, _LATITUDES))
    fields = {name: np.array(table.texts(name), object) for name in table.header if table.header.count(name) == 1}
    points = np.where(np.isnan(x + y), np.array(None), shapely.points(x, y))
    return Features(path, path.stem, points, fields, CRS.from_user_input(LONLAT))


def _texts(column: NDArray[Any]) -> NDArray[Any]:
    texts = (str(value).strip() for value in column)
    return np.array(["" if text in ("None", "nan", "NaT") else text.removesuffix(".0") for text in texts], object)
