"""Results for a GIS: GeoTIFFs on the landscape's grid, and GeoJSON in longitude and latitude."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rasterio.features import shapes
from rasterio.warp import transform_geom

from neuralca_gym.data.landscape import Landscape
from neuralca_gym.data.rasters import Grid, write_raster
from neuralca_gym.files import replacing

NEVER = -1
# Readers take GeoJSON for longitude and latitude unless it names another system, as the 2008 standard let it.
_GRID_METRES = {"type": "name", "properties": {"name": 'LOCAL_CS["Landscape grid",UNIT["metre",1]]'}}


def write_daily_raster(path: str | Path, stack: ArrayLike, dates: Sequence[date], landscape: Landscape) -> None:
    """Save (days, rows, columns) as floats, each band described by its ISO date."""
    write_raster(path, np.asarray(stack, np.float32), Grid.of(landscape), [day.isoformat() for day in dates])


def write_arrival_day(path: str | Path, burned: ArrayLike, dates: Sequence[date], landscape: Landscape) -> None:
    """Save the number of days from `dates[0]` until each cell is first burned; nodata (-1) where it never is.

    `burned` is boolean (days, rows, columns). Begin it with the starting perimeter, which is then day 0.
    """
    burned = np.asarray(burned, bool)
    elapsed = np.array([(day - dates[0]).days for day in dates])
    arrival = np.where(burned.any(axis=0), elapsed[burned.argmax(axis=0)], NEVER).astype(np.int16)
    write_raster(path, arrival[None], Grid.of(landscape), [f"days after {dates[0]}"], NEVER, start_date=dates[0])


def write_perimeters(path: str | Path, burned: ArrayLike, dates: Sequence[date], landscape: Landscape) -> None:
    """Save boolean (days, rows, columns) as one feature a day, with its `date` and `area_ha`."""
    days = zip(dates, np.asarray(burned, bool), strict=True)
    _write_features(path, landscape, (({"date": day.isoformat()}, mask) for day, mask in days))


def write_treatments(
    path: str | Path, landscape: Landscape, treatments: Iterable[tuple[int | date, str, ArrayLike]]
) -> None:
    """Save lines and drops, each (day, resource, boolean mask), as features with `day`, `resource` and `area_ha`."""
    features = (
        ({"day": day.isoformat() if isinstance(day, date) else int(day), "resource": resource}, mask)
        for day, resource, mask in treatments
    )
    _write_features(path, landscape, features)


def _write_features(path: str | Path, landscape: Landscape, masks: Iterable[tuple[dict[str, Any], ArrayLike]]) -> None:
    features = []
    for properties, mask in masks:
        cells = np.asarray(mask, bool)
        if cells.any():
            area = {"area_ha": round(int(cells.sum()) * landscape.cell_ha, 2)}
            features.append(
                {"type": "Feature", "properties": properties | area, "geometry": _outline(cells, landscape)}
            )
    collection = {"type": "FeatureCollection", **({} if landscape.crs else {"crs": _GRID_METRES}), "features": features}
    with replacing(path) as partial:
        partial.write_text(json.dumps(collection, separators=(",", ":")), encoding="utf-8")


def _outline(cells: np.ndarray, landscape: Landscape) -> dict[str, Any]:
    """The cells as a MultiPolygon. GDAL's rings run anticlockwise round the outside, as GeoJSON asks."""
    pieces = shapes(cells.astype(np.uint8), cells, transform=landscape.transform)
    outline = {"type": "MultiPolygon", "coordinates": [piece["coordinates"] for piece, _ in pieces]}
    return transform_geom(landscape.crs, "EPSG:4326", outline) if landscape.crs else outline
