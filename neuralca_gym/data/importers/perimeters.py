"""From a user's polygons and points to one fire's cumulative burned area on each local day."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.features import rasterize

from neuralca_gym.data.dates import DateOrder
from neuralca_gym.data.fire import cumulative
from neuralca_gym.data.importers import detections
from neuralca_gym.data.importers.feature_dates import feature_days
from neuralca_gym.data.importers.features import Features, project, read_features, repaired, shapely
from neuralca_gym.data.importers.incidents import ALL_INCIDENTS, of_incident, refuse_several_incidents
from neuralca_gym.data.importers.placement import LONLAT, LocalClock, describe_bounds, require_crs
from neuralca_gym.data.landscape import CELL_HA, CELL_M
from neuralca_gym.data.rasters import Bounds, Grid, check_size
from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_DAYS, check_limit

_QUIET_DAYS = 14  # a longer pause in the detections separates two fires
_IGNITION_RADIUS_M = 1.5 * CELL_M  # a point lights its own cell and those around it


@dataclass(frozen=True)
class Choices:
    """The user's answers to what the files leave open. See `import_fire`."""

    crs: CRS | None
    incident: str | None
    date_field: str | None
    date_order: DateOrder | None
    day: date | None
    start: date | None
    end: date | None


@dataclass(frozen=True)
class Outlines:
    where: str
    by_day: dict[date, list[Any]]  # polygons in the landscape's CRS
    detected: bool  # from satellite pixels

    @property
    def bounds(self) -> Bounds:
        return tuple(shapely.total_bounds([shape for shapes in self.by_day.values() for shape in shapes]))


def read_outlines(
    files: Sequence[Path],
    ignition: tuple[float, float] | None,
    grid: Grid,
    choices: Choices,
    clock: LocalClock,
    notes: list[str],
) -> Outlines:
    """The shapes of one fire that touch the grid, by day. `ignition` is a latitude and a longitude."""
    layers = [layer for path in files for layer in read_features(path, choices.crs, notes)]
    where = ", ".join(map(str, files[:3])) or "--ignition"
    if choices.incident not in (None, ALL_INCIDENTS):
        layers = of_incident(layers, str(choices.incident), where)
    if ignition:
        if not choices.day:
            raise InputError("--ignition needs its day. Give it with --date, as in 2020-08-19.")
        point = shapely.points([ignition[::-1]])
        layers.append(Features(Path("--ignition"), "", point, {}, CRS.from_user_input(LONLAT)))
    if not layers:
        raise InputError(f"{where} holds no feature with a readable shape. Export it again.")
    placed = _on_grid(layers, grid, where, notes)
    if not choices.incident:
        refuse_several_incidents(placed, where)
    by_day: dict[date | None, list[Any]] = defaultdict(list)
    detected = False
    for layer in placed:
        if detections.are_detections(layer):
            detected, layer = True, _detected_ground(layer, notes)
        if choices.day and (not layer.fields or sum(len(each.shapes) for each in placed) == 1):
            days: Sequence[date | None] = [choices.day] * len(layer.shapes)
        else:
            days = feature_days(layer, choices.date_field, choices.date_order, clock, notes)
        for day, shape in zip(days, layer.shapes, strict=True):
            by_day[day] += [shapely.multipolygons(areas)] if (areas := _areas(shape)) else []
    dated = _within_dates(_dated(by_day, choices.day, where, notes), choices, where)
    dated = _one_episode(dated, choices, where, notes) if detected else dated
    span = f"{where}: days from {min(dated)} to {max(dated)} (choose one fire with --start and --end)"
    check_limit(span, (max(dated) - min(dated)).days, MAX_DAYS)
    return Outlines(where, dated, detected)


def burn(outlines: Outlines, grid: Grid, notes: list[str]) -> tuple[tuple[date, ...], NDArray[np.bool_]]:
    """Each day's union with all before it, which suits whole perimeters, daily increments and shrinking ones alike."""
    check_size(outlines.where, grid.shape, len(outlines.by_day))
    masks = {}
    for day, shapes in outlines.by_day.items():
        masks[day] = rasterize(shapes, grid.shape, transform=grid.transform, dtype="uint8").view(bool)
        if not masks[day].any():  # smaller than a cell
            masks[day] = rasterize(shapes, grid.shape, transform=grid.transform, all_touched=True, dtype="uint8").view(
                bool
            )
    dates, burned = cumulative(outlines.where, masks)
    if outlines.detected:
        burned = np.stack([detections.close_gaps(mask) for mask in burned])
    if not shapely.box(*grid.bounds()).contains(shapely.box(*outlines.bounds)):
        notes.append(f"The fire reaches past the landscape's edge; {burned[-1].sum() * CELL_HA:,.0f} ha lie within.")
    return dates, burned


def _on_grid(layers: list[Features], grid: Grid, where: str, notes: list[str]) -> list[Features]:
    """The features that touch the grid, in its CRS."""
    placed = []
    for layer in layers:
        if layer.crs:
            require_crs(grid, layer.path)
        elif grid.crs:
            raise InputError(f"{layer.path} has no CRS. Put its .prj beside it, or give --perimeters-crs.")
        # Sift in the features' own CRS first: the far side of the world cannot be projected onto the grid.
        near = layer.select(shapely.intersects(shapely.envelope(layer.shapes), shapely.box(*grid.bounds(layer.crs))))
        if near.shapes.size:
            shapes = repaired(project(near.shapes, layer.crs, grid.crs))
            near = replace(near, shapes=shapes, crs=grid.crs).select(
                shapely.intersects(shapes, shapely.box(*grid.bounds()))
            )
        placed += [near] if near.shapes.size else []
    if not placed:
        extents = ""
        if grid.crs:
            box = project(np.array([shapely.box(*shapely.total_bounds(layers[0].shapes))]), layers[0].crs, LONLAT)
            theirs, ours = describe_bounds(box[0].bounds), describe_bounds(grid.bounds(LONLAT))
            extents = f": it lies at {theirs}, the landscape at {ours}"
        raise InputError(f"{where} does not overlap the landscape{extents}. Give data for the same place.")
    if outside := sum(len(layer.shapes) for layer in layers) - sum(len(layer.shapes) for layer in placed):
        notes.append(f"Left out {outside:,} feature(s) outside the landscape.")
    return placed


def _detected_ground(layer: Features, notes: list[str]) -> Features:
    kept = layer.select(detections.reliable(layer))
    notes.append(
        "Burned area is the pixels of the satellite detections, which only approximate a perimeter. "
        f"Left out {len(layer.shapes) - len(kept.shapes):,} of low confidence or from other heat sources."
    )
    return replace(kept, shapes=detections.footprints(kept))


def _areas(shape: Any) -> list[Any]:
    """The ground that a shape marks: polygons, the inside of closed lines, and a patch at each ignition point."""
    if shape.geom_type == "Polygon":
        return [shape]
    if shape.geom_type == "Point":
        return [shape.buffer(_IGNITION_RADIUS_M)]
    if shape.geom_type in ("LineString", "LinearRing"):
        return list(shapely.polygonize([shapely.node(shape)]).geoms)
    return [area for part in shape.geoms for area in _areas(part)]


def _dated(
    by_day: dict[date | None, list[Any]], day: date | None, where: str, notes: list[str]
) -> dict[date, list[Any]]:
    undated = by_day.get(None, [])
    dated = {key: shapes for key, shapes in by_day.items() if key and shapes}
    if dated and undated:
        notes.append(f"Left out {len(undated)} undated feature(s).")
    if not dated and not undated:
        raise InputError(f"{where} has no polygon, closed line or reliable point on the landscape.")
    if dated:
        return dated
    if day is None:
        raise InputError(f"{where} has no date. Give one with --date, or name the field that has it with --date-field.")
    return {day: undated}


def _within_dates(by_day: dict[date, list[Any]], choices: Choices, where: str) -> dict[date, list[Any]]:
    kept = {day: by_day[day] for day in sorted(by_day) if (choices.start or day) <= day <= (choices.end or day)}
    if not kept:
        raise InputError(f"{where} runs from {min(by_day)} to {max(by_day)}, with nothing between --start and --end.")
    return kept


def _one_episode(
    by_day: dict[date, list[Any]], choices: Choices, where: str, notes: list[str]
) -> dict[date, list[Any]]:
    """Detections name no incident, so only pauses tell one fire from the next."""
    days = list(by_day)
    pauses = [(before, after) for before, after in pairwise(days) if (after - before).days > _QUIET_DAYS]
    if not pauses or (choices.start and choices.end):
        return by_day
    episodes = list(
        zip([days[0], *(after for _, after in pauses)], [*(before for before, _ in pauses), days[-1]], strict=True)
    )
    if not choices.start:
        counts = [sum(len(by_day[day]) for day in days if first <= day <= last) for first, last in episodes]
        largest = sorted(sorted(zip(counts, episodes, strict=True))[-10:], key=lambda item: item[1])
        listed = "; ".join(f"{first} to {last} ({count:,} detections)" for count, (first, last) in largest)
        raise InputError(
            f"{where} has {len(episodes)} separate fires on this landscape: {listed}. Choose one with --start."
        )
    notes.append(
        f"The fire ends on {episodes[0][1]}, before a pause of over {_QUIET_DAYS} days. --end goes on past it."
    )
    return {day: by_day[day] for day in days if day <= episodes[0][1]}
