"""The ground that a fire burns over: a north-up grid of square cells, of 30 m unless it was coarsened."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.transform import Affine
from scipy import ndimage

CELL_M = 30.0  # of fire folders and generated ground
CELL_HA = CELL_M**2 / 10_000
RELIEF_M = 360.0
URBAN, WATER, BARREN = 91, 98, 99  # FBFM40 codes; nothing from 91 to 99 burns
UNKNOWN_FUEL = 0  # where a layer exists only to mark the cells that cannot burn
CANOPY_LAYERS = ("canopy_bulk_density", "canopy_cover", "canopy_height")
OPTIONAL_LAYERS = ("fuel_model", *CANOPY_LAYERS)


@dataclass(frozen=True, eq=False)
class Landscape:
    """Layers of shape (rows, columns), row 0 north, free of NaN and nodata. An absent layer is None."""

    name: str
    elevation: NDArray[np.float32]  # m
    slope: NDArray[np.float32]  # degrees
    aspect: NDArray[np.float32]  # compass degrees of the downhill direction, -1 where flat
    fuel_model: NDArray[np.int16] | None = None  # FBFM40 code
    canopy_cover: NDArray[np.float32] | None = None  # percent
    canopy_height: NDArray[np.float32] | None = None  # m x 10
    canopy_bulk_density: NDArray[np.float32] | None = None  # kg/m3 x 100
    transform: Affine = Affine(CELL_M, 0, 0, 0, -CELL_M, 0)  # noqa: RUF009 (immutable)
    crs: CRS | None = None
    unmapped: NDArray[np.bool_] | None = None  # where the files had no ground, as in a reprojected grid's corners
    # Only on coarsened cells
    walls: NDArray[np.bool_] | None = None  # (2, rows, columns): a barrier to the east of a cell, and to its south
    fuel_ha: NDArray[np.float32] | None = None  # that can burn in each cell

    @property
    def cell_m(self) -> float:
        """A folder's cells may be a few centimetres off."""
        return CELL_M if abs(self.transform.a - CELL_M) < 0.11 else self.transform.a

    @property
    def cell_ha(self) -> float:
        return self.cell_m**2 / 10_000

    @property
    def shape(self) -> tuple[int, int]:
        return self.elevation.shape[0], self.elevation.shape[1]

    @property
    def absent_layers(self) -> tuple[str, ...]:
        unknown_fuel = self.fuel_model is not None and bool((self.fuel_model == UNKNOWN_FUEL).any())
        return tuple(
            name for name in OPTIONAL_LAYERS if getattr(self, name) is None or (unknown_fuel and name == "fuel_model")
        )

    @property
    def burnable(self) -> NDArray[np.bool_]:
        """Without a fuel layer, every cell can burn."""
        return np.ones(self.shape, bool) if self.fuel_model is None else can_burn(self.fuel_model)

    @cached_property
    def rim(self) -> NDArray[np.bool_]:
        """The map's edge: the grid's outer cells, and those beside unmapped ground that reaches them."""
        beyond = np.pad(np.zeros(self.shape, bool) if self.unmapped is None else self.unmapped, 1, constant_values=True)
        regions, _ = ndimage.label(beyond)
        return ndimage.maximum_filter(regions == regions[0, 0], 3)[1:-1, 1:-1]

    @cached_property
    def relief(self) -> NDArray[np.float32]:
        """Metres above the ground within about RELIEF_M: positive on ridges, negative in draws, 0 on a plane."""
        reach = max(round(RELIEF_M / self.cell_m), 1)
        around = np.pad(self.elevation - self.elevation[0, 0], reach, "reflect", reflect_type="odd")
        return (around - ndimage.uniform_filter(around, 2 * reach + 1))[reach:-reach, reach:-reach]

    @cached_property
    def elevation_range(self) -> tuple[float, float]:
        return float(self.elevation.min()), float(self.elevation.max())

    def crop(self, top: int, left: int, rows: int, columns: int) -> "Landscape":
        """A window of this landscape, in its right place on the map."""
        layers = {field.name: getattr(self, field.name) for field in fields(self)}
        cut = {
            name: layer[..., top : top + rows, left : left + columns]
            for name, layer in layers.items()
            if isinstance(layer, np.ndarray)
        }
        return replace(self, transform=self.transform @ Affine.translation(left, top), **cut)  # type: ignore[arg-type]


def can_burn(fuel_model: NDArray[np.integer]) -> NDArray[np.bool_]:
    return (fuel_model < URBAN) | (fuel_model > BARREN)


def slope_and_aspect(elevation: NDArray[np.floating]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Slope (degrees) and aspect (compass degrees downhill, -1 where flat) by central differences."""
    rise_south, rise_east = np.gradient(elevation.astype(np.float32), CELL_M)
    slope = np.degrees(np.arctan(np.hypot(rise_south, rise_east)))
    aspect = np.where(slope > 0, np.degrees(np.arctan2(-rise_east, rise_south)) % 360, -1)
    return slope.astype(np.float32), aspect.astype(np.float32)
