"""From a user's polygons and points to one fire's cumulative burned area on each local day."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.features import rasterize

from neuralca_gym.data.dates import Moment, day_of
from neuralca_gym.data.fire import cumulative
from neuralca_gym.data.importers import categories, detections
from neuralca_gym.data.importers.feature_dates import Dating
from neuralca_gym.data.importers.features import Features, project, read_features, repaired, shapely
from neuralca_gym.data.importers.incidents import ALL_INCIDENTS, of_incident, refuse_several_incidents
from neuralca_gym.data.importers.placement import LONLAT, describe_bounds, require_crs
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
    columns: Mapping[str, str]
    incident: str | None
    layers: Sequence[str]
    categories: Sequence[str]
    given_files: Collection[Path]  # named one by one, and not found in a folder or an archive
    pixel_m: float | None
    ignition: tuple[float, float] | None  # latitude, longitude
    ignited: Moment | None
    mapped: Moment | None  # when a lone perimeter, or undated ones, were
    usual_time: time | None  # of perimeters that have only a day
    start: date | None
    end: date | None


@dataclass(frozen=True)
class Outlines:
    where: str
    by_day: dict[date, list[Any]]  # polygons in the landscape's CRS
    times: dict[date, time]  # of each day's last shape, on the fire's clock; midnight if it has none
    gap_m: float  # the widest gap to close between satellite pixels; 0 without them

    @property
    def bounds(self) -> Bounds:
        return tuple(shapely.total_bounds([shape for shapes in self.by_day.values() for shape in shapes]))


def read_outlines(files: Sequence[Path], grid: Grid, choices: Choices, dating: Dating, notes: list[str]) -> Outlines:
    """The shapes of one fire that touch the grid, by day."""
    where = ", ".join(map(str, files[:3])) or "--ignition"
    layers = _of_the_fire(files, grid, choices, where, notes) if files else []
    lone = sum(len(layer.shapes) for layer in layers) == 1
    shapes: list[tuple[Moment | None, Any]] = []
    gap_m = 0.0
    for layer in layers:
        if detections.are_detections(layer, choices.pixel_m):
            layer, gap = detections.detected_ground(layer, choices.pixel_m, notes)
            gap_m = max(gap_m, gap)
        moments = [choices.mapped] if lone and choices.mapped else dating.moments(layer)
        areas = zip(moments, map(_areas, layer.shapes), strict=False)  # a lone detection may have been left out
        shapes += [(moment, shapely.multipolygons(parts)) for moment, parts in areas if parts]
    dated = (
        [(_timed(moment, choices), shape) for moment, shape in _dated(shapes, choices, where, notes)] if files else []
    )
    if choices.ignition:
        dated.append(_ignition(grid, choices, min((day_of(moment) for moment, _ in dated), default=None), notes))
    by_day: dict[date, list[Any]] = defaultdict(list)
    times: dict[date, time] = {}
    for moment, shape in dated:
        by_day[day := day_of(moment)].append(shape)
        times[day] = max(times.get(day, time.min), moment.time() if isinstance(moment, datetime) else time.min)
    by_day = _within_dates(by_day, choices, where)
    by_day = _one_episode(by_day, choices, where, notes) if gap_m else by_day
    span = f"{where}: days from {min(by_day)} to {max(by_day)} (choose one fire with --start and --end)"
    check_limit(span, (max(by_day) - min(by_day)).days, MAX_DAYS)
    return Outlines(where, by_day, {day: times[day] for day in by_day}, gap_m)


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
    if outlines.gap_m:
        burned = np.stack([detections.close_gaps(mask, outlines.gap_m) for mask in burned])
    if not shapely.box(*grid.bounds()).contains(shapely.box(*outlines.bounds)):
        notes.append(f"The fire reaches past the landscape's edge; {burned[-1].sum() * CELL_HA:,.0f} ha lie within.")
    return dates, burned


def _of_the_fire(files: Sequence[Path], grid: Grid, choices: Choices, where: str, notes: list[str]) -> list[Features]:
    """The features of one incident that are burned ground and touch the grid, in its CRS."""
    layers = [layer for path in files for layer in read_features(path, choices.crs, notes, choices.columns)]
    if not layers:
        raise InputError(f"{where} holds no feature with a readable shape. Export it again.")
    layers = categories.choose_features(layers, choices.layers, choices.categories, where, notes)
    if choices.incident not in (None, ALL_INCIDENTS):
        layers = of_incident(layers, str(choices.incident), where)
    placed = on_grid(layers, grid, where, notes)
    if not choices.categories:
        if not choices.layers and choices.incident != ALL_INCIDENTS:
            categories.refuse_unclear_layers(placed, choices.given_files, where)
        categories.refuse_unclear_categories(placed, where)
    if not choices.incident:
        refuse_several_incidents(placed, where)
    return placed


def _ignition(grid: Grid, choices: Choices, first_mapped: date | None, notes: list[str]) -> tuple[Moment, Any]:
    if not (choices.ignition and choices.ignited):
        raise InputError("--ignition needs its day. Give it with --date, as in 2020-08-19.")
    if first_mapped and first_mapped < day_of(choices.ignited):
        notes.append(f"The first perimeter, of {first_mapped}, is earlier than the ignition.")
    point = Features(Path("--ignition"), "", shapely.points([choices.ignition[::-1]]), {}, CRS.from_user_input(LONLAT))
    (placed,) = on_grid([point], grid, "--ignition", notes)
    return choices.ignited, _areas(placed.shapes[0])[0]


def _timed(moment: Moment, choices: Choices) -> Moment:
    if choices.usual_time and not isinstance(moment, datetime):
        return datetime.combine(moment, choices.usual_time)
    return moment


def on_grid(layers: list[Features], grid: Grid, where: str, notes: list[str]) -> list[Features]:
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
    shapes: list[tuple[Moment | None, Any]], choices: Choices, where: str, notes: list[str]
) -> list[tuple[Moment, Any]]:
    if not shapes:
        raise InputError(f"{where} has no polygon, closed line or reliable point on the landscape.")
    dated = [(moment, shape) for moment, shape in shapes if moment]
    if dated:
        if len(dated) < len(shapes):
            notes.append(f"Left out {len(shapes) - len(dated)} undated feature(s).")
        return dated
    if choices.mapped is None:
        option = "--perimeters-date" if choices.ignition else "--date"
        raise InputError(
            f"{where} has no date on which it was mapped; the day that a fire started is not one. "
            f"Give it with {option}, or name the field that has it with --date-field."
        )
    return [(choices.mapped, shape) for _, shape in shapes]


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
