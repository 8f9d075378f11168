"""What the known perimeters say about a fire's pace, as fields on blocks of about 90 m.

Ground ahead of the fire takes what is measured at the nearest stretch of front.
"""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation, distance_transform_edt, gaussian_filter
from scipy.spatial import ConvexHull

from neuralca_gym.forecast.scores import Mask
from neuralca_gym.model.ellipse import facing
from neuralca_gym.model.outlook import FIRE_CLUES, LOCAL_CLUES

BLOCK_M = 90.0
HERE_M, NEAR_M, AROUND_M = 100.0, 360.0, 1350.0  # standard deviations of the blurs
TYPICAL_SPEED = 200.0  # metres a day
STILL = 5.0  # metres a day; added to speeds before their logarithm
EARLIER_STEPS = 4
WIND_DOUBT = 0.3  # real fires back into a day's mean wind faster than an ellipse does
IGNITION_HA = 15.0  # a lone perimeter of this size says as much about the pace as the network does


class Evidence(NamedTuple):
    local: Any  # (rows, columns, len(LOCAL_CLUES)) of blocks
    overall: Any  # (len(FIRE_CLUES),)
    radius_m: Any  # of a circle of the fire's area
    trust: Any  # from 0 for an ignition, whose pace is the network's, to 1

    @property
    def lone(self) -> Any:
        """1 if there is no earlier perimeter."""
        return self.overall[FIRE_CLUES.index("lone")]


class Frontage(NamedTuple):
    """Averages a speed along the front, and hands that to the ground ahead. It works on NumPy and JAX arrays alike."""

    front: Any  # (rows, columns) how much front each cell holds
    outward: Any  # (2, rows, columns) the east and north parts of the way that it faces
    nearest: Any  # (rows, columns) the flat index of the nearest cell that holds some
    down: Any  # (rows, rows) a blur
    across: Any  # (columns, columns)

    @classmethod
    def of(cls, front: NDArray[np.float32], burned: NDArray[np.float32], cell_m: float) -> "Frontage":
        nearest = distance_transform_edt(front == 0, return_distances=False, return_indices=True)
        down, across = (gaussian_filter(np.eye(side, dtype="f4"), (NEAR_M / cell_m, 0)) for side in front.shape)
        southward, eastward = (gaussian_filter(burned, max(HERE_M / cell_m, 1), order) for order in ((1, 0), (0, 1)))
        outward = np.stack([-eastward, southward]) / (np.hypot(eastward, southward) + 1e-6)
        return cls(front, outward, np.ravel_multi_index(nearest, front.shape).astype(np.int32), down, across.T)

    def speed(self, radius: Any, wind: Any) -> Any:
        """From the speed of a fire's radius in each cell, under a uniform wind that favours the front facing it."""
        speed = radius * (facing(wind, self.outward) + WIND_DOUBT) / (1 + WIND_DOUBT)
        total, length = (self.down @ (self.front * one) @ self.across for one in (speed, 1))
        return total.ravel()[self.nearest] / (length.ravel()[self.nearest] + 1e-9)


def front_of(burned: Mask, burnable: Mask) -> Mask:
    """The burned cells that share a side with unburned fuel. The edge along a rock or a road is no front."""
    return burned & binary_dilation(burnable & ~burned)


def block_of(cell_m: float) -> int:
    """Cells a side."""
    return max(round(BLOCK_M / cell_m), 1)


def to_blocks(field: ArrayLike, block: int) -> NDArray[Any]:
    """Block means over the last two axes, with zeros beyond the grid."""
    field = np.asarray(field)
    padded = np.pad(field, [(0, 0)] * (field.ndim - 2) + [(0, -side % block) for side in field.shape[-2:]])
    rows = sum((padded[..., row::block, :] for row in range(block)), np.zeros((), np.float32))
    return sum((rows[..., column::block] for column in range(block)), np.zeros((), np.float32)) / block**2


def to_cells(blocks: ArrayLike, block: int, shape: tuple[int, int]) -> NDArray[np.float32]:
    image = Image.fromarray(np.asarray(blocks, np.float32))
    cells = image.resize((image.width * block, image.height * block), Image.Resampling.BILINEAR)
    return np.asarray(cells)[: shape[0], : shape[1]]


def read_evidence(
    burned: Mask,
    burnable: Mask,
    dates: Sequence[date],
    cell_m: float,
    started: date | None = None,
    edge: Mask | None = None,
) -> Evidence:
    """`burned` is (observations, rows, columns), and its last perimeter has a front.

    `started` is the fire's first day, and `edge` (rows, columns) the burned cells that are said to be active.
    """
    block, last = block_of(cell_m), len(burned) - 1
    block_m, outline = block * cell_m, front_of(burned[-1], burnable)
    front, area = to_blocks(outline, block), to_blocks(burned[-1], block)
    distance, nearest = distance_transform_edt(front == 0, return_indices=True)

    def blur(field: NDArray[np.float32], metres: float) -> NDArray[np.float32]:
        return gaussian_filter(field, metres / block_m, mode="constant", truncate=3)

    lengths = {metres: blur(front, metres)[*nearest] for metres in (HERE_M, NEAR_M, AROUND_M)}

    def along_front(field: NDArray[np.float32], metres: float) -> NDArray[np.float32]:
        return blur(field, metres)[*nearest] / lengths[metres]

    def log_speed(metres_a_day: Any) -> Any:
        return np.log((metres_a_day + STILL) / TYPICAL_SPEED) / 2

    def advance(start: int, end: int) -> NDArray[np.float32]:
        """Summed and divided by cells of front, it gives metres a day."""
        return to_blocks(burned[end] & ~burned[start], block) * (cell_m / (dates[end] - dates[start]).days)

    # A repeated perimeter is often a missed overpass, so the latest step reaches back to the last that differs.
    cells = [np.count_nonzero(mask) for mask in burned]
    before = next((index for index in reversed(range(last)) if cells[index] != cells[-1]), 0)
    latest = advance(before, last) if last else TYPICAL_SPEED * front * (edge is None)
    earlier = advance(max(before - EARLIER_STEPS, 0), before) if before else latest
    idle_days = np.zeros(outline.shape, np.float32)
    idle_days[outline] = np.array([(dates[-1] - day).days for day in dates])[burned[:, outline].argmax(axis=0)]
    if edge is not None:
        latest = np.maximum(latest, TYPICAL_SPEED * to_blocks(outline & edge, block))
        idle_days[edge] = 0
    idle = to_blocks(np.log1p(idle_days), block)
    beyond_growth = distance_transform_edt(latest == 0) * block_m if latest.any() else np.full(area.shape, 1e4)
    first_radius, radius = np.sqrt(np.array([cells[0], cells[-1]]) / np.pi) * cell_m
    hull = _convex_hull(front_of(area > 0, area == 0) | (front > 0))
    past_hull = (distance_transform_edt(~hull) - distance_transform_edt(np.pad(hull, 1))[1:-1, 1:-1]) * block_m
    places = np.ogrid[: area.shape[0], : area.shape[1]]
    from_middle = np.hypot(*(place - (place * area).sum() / area.sum() for place in places)) * block_m
    local = {
        "speed_here": log_speed(along_front(latest, HERE_M)),
        "speed_near": log_speed(along_front(latest, NEAR_M)),
        "speed_around": log_speed(along_front(latest, AROUND_M)),
        "earlier_here": log_speed(along_front(earlier, HERE_M)),
        "earlier_near": log_speed(along_front(earlier, NEAR_M)),
        "idle_here": along_front(idle, HERE_M) - 1,
        "idle_near": along_front(idle, NEAR_M) - 1,
        # Bays and islands fill, and fingers stall.
        "notch": 4 * (blur(area, NEAR_M)[*nearest] - 0.5),
        "bay_near": 4 * (blur(area, NEAR_M) - 0.2),
        "bay": 4 * (blur(area, AROUND_M) - 0.3),
        "distance": np.log1p(np.minimum(distance * block_m, 3000) / 300) - 1,
        "growth_near": np.log1p(blur(latest, NEAR_M) / cell_m * 30) - 0.5,
        "growth_around": np.log1p(blur(latest, AROUND_M) / cell_m * 30) - 0.5,
        "growth_distance": np.log1p(np.minimum(beyond_growth, 3000) / 300) - 1,
        "ragged": 2 * np.log(lengths[NEAR_M] * NEAR_M / cell_m * np.sqrt(2 * np.pi)),
        "hull": np.arcsinh(past_hull.clip(-3000, 3000) / 200) / 2,
        "hull_front": np.arcsinh(past_hull[*nearest].clip(-3000) / 200) + 1,
        "reach": 2 * np.log1p(np.minimum(3 * distance * block_m / radius, 6)) - 1,
        "outlying": np.log(np.clip(from_middle[*nearest] / radius, 0.3, 4)) * 2,
    }

    hectares, aged = cells[-1] * cell_m**2 / 10_000, bool(last or started)
    age = (dates[-1] - (started or dates[0])).days + bool(started)
    overall = {
        "lone": not last,
        "aged": not last and aged,
        "edge_given": edge is not None,
        "area": np.log(max(hectares, IGNITION_HA) / 1500) / 2,
        "age": aged * np.log((min(age, 100) + 1) / 10),
        "speed_overall": log_speed(latest.sum() / front.sum()),
        "earlier_overall": log_speed(earlier.sum() / front.sum()),
        "lifetime_speed": aged * log_speed((radius - first_radius * (not started)) / max(age, 1)),
        "gap": np.log(min((dates[-1] - dates[before]).days, 30) or 1),
        "pause": np.log1p(min((dates[-1] - dates[min(before + 1, last)]).days, 30)),
        "solidity": 4 * (np.count_nonzero(area) / hull.sum() - 0.8),
        "active_share": 2 * (idle_days[outline] == 0).mean() - 1,
    }
    return Evidence(
        local=np.stack([local[name] for name in LOCAL_CLUES], axis=-1, dtype=np.float32),
        overall=np.array([overall[name] for name in FIRE_CLUES], np.float32),
        radius_m=np.float32(radius),
        trust=np.float32(1 if last else hectares**2 / (hectares**2 + IGNITION_HA**2)),
    )


def _convex_hull(mask: Mask) -> Mask:
    # With the cells' corners, even one cell or a straight row has a hull.
    corners = (np.argwhere(mask)[:, None, ::-1] + [(0.1, 0.1), (0.1, 0.9), (0.9, 0.1), (0.9, 0.9)]).reshape(-1, 2)
    image = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(image).polygon(corners[ConvexHull(corners).vertices].astype(int).ravel().tolist(), fill=1)
    return np.asarray(image) | mask
