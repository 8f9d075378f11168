"""Vector files and tables of points, read as shapes with their attributes as text."""

import json
import warnings
from collections.abc import Mapping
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

SUFFIXES = (".geojson", ".json", ".shp", ".gpkg", ".gdb", ".kml", ".fgb", ".csv")
_READING = {"force_2d": True, "datetime_as_string": True, "DATE_AS_STRING": "YES"}  # dates as they were written
AXES = {"longitude": ("longitude", "lon", "long", "lng"), "latitude": ("latitude", "lat")}


@dataclass(frozen=True)
class Features:
    path: Path
    layer: str
    shapes: NDArray[Any]  # shapely geometries
    fields: dict[str, NDArray[Any]]  # by plain name; text, empty for a missing value
    crs: CRS | None

    def select(self, keep: NDArray[np.bool_]) -> "Features":
        return replace(self, shapes=self.shapes[keep], fields={name: v[keep] for name, v in self.fields.items()})


def read_features(
    path: Path, crs: CRS | None, notes: list[str], columns: Mapping[str, str] | None = None
) -> list[Features]:
    """Each layer of the file. `crs` and `columns` are the user's word on its coordinates."""
    layers = [_read_points(path, columns or {})] if path.suffix.lower() == ".csv" else _read_layers(path)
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
    try:
        with warnings.catch_warnings(action="ignore"):  # of ring order, repeated ids and the like, which do not matter
            layers = [_read_layer(path, name) for name, kind in pyogrio.list_layers(path.absolute()) if kind]
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, UnicodeDecodeError) as error:
        raise InputError(
            f"{path}: not a readable vector file; it may be cut short, or lack its .shx or .dbf. "
            f"Download or export it again. GDAL says: {str(error).split(';')[0]}"
        ) from error
    if path.suffix.lower() in (".geojson", ".json"):
        _check_none_dropped(path, sum(len(layer.shapes) for layer in layers))
    return layers


def _read_layer(path: Path, name: str) -> Features:
    try:
        about, _, wkb, columns = pyogrio.raw.read(path.absolute(), name, **_READING)
        names, texts = about["fields"], [_texts(column) for column in columns]
    except UnicodeDecodeError:
        if path.suffix.lower() != ".shp":
            raise
        # A shapefile cuts names and values after so many bytes, which may be within a letter.
        about, _, wkb, columns = pyogrio.raw.read(path.absolute(), name, encoding="ISO-8859-1", **_READING)
        names, *texts = (_whole_letters(_texts(column)) for column in (about["fields"], *columns))
    crs = CRS.from_user_input(about["crs"]) if about["crs"] else None
    fields = dict(zip(map(plain, names), texts, strict=True))
    return Features(path, name, shapely.from_wkb(wkb, on_invalid="fix"), fields, crs)


def _whole_letters(texts: NDArray[Any]) -> NDArray[Any]:
    return np.array([text.encode("latin-1").decode(errors="ignore") for text in texts], object)


def _check_none_dropped(path: Path, count: int) -> None:
    """GDAL passes in silence over a member of a collection that is not a well-formed feature."""
    content = path.read_bytes()
    if content.count(b'"coordinates"') <= count:  # spares parsing a large file twice
        return
    try:
        listed = json.loads(content.decode("utf-8-sig", errors="replace"), strict=False).get("features", [])
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON ({error}). Export it again.") from error
    if len(listed) > count:
        odd = (n for n, each in enumerate(listed, 1) if not isinstance(each, dict) or each.get("type") != "Feature")
        raise InputError(
            f"{path}: only {count} of its {len(listed)} features can be read. "
            f'Each must have "type": "Feature", spelled so; see number {next(odd, 1)}.'
        )


def _check_file(path: Path) -> None:
    size = sum(member.stat().st_size for member in (path.iterdir() if path.is_dir() else [path]))
    check_limit(f"{path}: bytes", size, MAX_VECTOR_BYTES)
    if "!" in str(path.absolute()):
        raise InputError(f"{path}: the vector library takes '!' for the end of an archive's name. Rename or move it.")
    # GDAL reads the lost end of a shapefile as features with no shape. Its header has its length in 16-bit words.
    if path.suffix.lower() == ".shp" and size >= 28 and size < 2 * int(np.fromfile(path, ">i4", 7)[6]):
        raise InputError(f"{path} is cut short. Download or copy it again.")


def _read_points(path: Path, columns: Mapping[str, str]) -> Features:
    axes = [(plain(columns[axis]),) if axis in columns else names for axis, names in AXES.items()]
    expected = "latitude and longitude (or give --column latitude=NAME and --column longitude=NAME)"
    table = read_table(path, lambda names: all(set(names) & set(axis) for axis in axes), expected)
    x, y = (table.numbers(next(name for name in axis if name in table.header)) for axis in axes)
    fields = {name: np.array(table.texts(name), object) for name in table.header if table.header.count(name) == 1}
    points = np.where(np.isnan(x + y), np.array(None), shapely.points(x, y))
    return Features(path, path.stem, points, fields, CRS.from_user_input(LONLAT))


def _texts(column: NDArray[Any]) -> NDArray[Any]:
    texts = (str(value).strip() for value in column)
    return np.array(["" if text in ("None", "nan", "NaT") else text.removesuffix(".0") for text in texts], object)
