"""A user's landscape layers, read onto the 30 m grid."""

import numpy as np
from numpy.typing import NDArray
from rasterio.enums import Resampling

from neuralca_gym.data.importers.bands import Band
from neuralca_gym.data.importers.fuel_codes import FuelCodes, to_fbfm40
from neuralca_gym.data.importers.placement import require_crs
from neuralca_gym.data.importers.terrain import settle_terrain
from neuralca_gym.data.importers.vegetation import canopy_in_folder_units
from neuralca_gym.data.landscape import CANOPY_LAYERS
from neuralca_gym.data.layers import Layers, check_layer
from neuralca_gym.data.rasters import Grid, open_raster, read_part, resample
from neuralca_gym.data.units import FOOT_M, metres_in
from neuralca_gym.errors import InputError

_MAX_TILE_OVERLAP = 0.5  # past this share, two files are two versions of a layer and not two tiles of it


def read_ground(
    bands: dict[str, list[Band]], grid: Grid, elevation_unit_given: bool, fuel_codes: FuelCodes | None, notes: list[str]
) -> tuple[Layers, Grid]:
    """The layers in the folder's units, on the part of `grid` that has elevation."""
    first = {name: tiles[0] for name, tiles in bands.items()}
    elevation = _mosaic("elevation", bands["elevation"], grid, None, notes)
    rows, columns = (np.flatnonzero(~np.isnan(elevation).all(axis=axis)) for axis in (1, 0))
    elevation = elevation[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    grid = grid.crop(int(rows[0]), int(columns[0]), *elevation.shape)
    if min(grid.shape) < 2:
        raise InputError(f"{first['elevation']} covers only {grid}. A landscape needs at least 2 x 2.")
    mapped = ~np.isnan(elevation)
    layers = {
        name: _mosaic(name, tiles, grid, fuel_codes, notes) for name, tiles in bands.items() if name != "elevation"
    }
    layers["elevation"] = elevation
    check_layer(first["elevation"], "elevation", layers["elevation"])
    layers |= settle_terrain(layers, first, elevation_unit_given, notes)
    no_ground = ~mapped | np.isnan(layers.get("fuel_model", elevation))
    if no_ground.any():
        notes.append(f"{no_ground.mean():.1%} of the cells have no elevation or no fuel code, and will not burn.")
    return layers, grid


def _mosaic(
    name: str, tiles: list[Band], grid: Grid, fuel_codes: FuelCodes | None, notes: list[str]
) -> NDArray[np.float32]:
    whole = np.full(grid.shape, np.nan, np.float32)
    for tile in tiles:
        values = _read_tile(name, tile, grid, fuel_codes, notes)
        known = ~np.isnan(values)
        if (known & ~np.isnan(whole)).sum() > _MAX_TILE_OVERLAP * known.sum():
            raise InputError(
                f"Several bands could be {name}: {'; '.join(map(str, tiles))}. "
                f"Give only one, or choose with --layer {name}=NAME, naming its band or file."
            )
        whole[known] = values[known]
    if np.isnan(whole).all() and (name in ("elevation", "fuel_model") or not any(t.grid.meets(grid) for t in tiles)):
        raise InputError(
            f"{tiles[0]} ({tiles[0].grid}) does not overlap the landscape, or holds only nodata there. "
            "Download every layer for the same place."
        )
    return whole


def _read_tile(
    name: str, band: Band, grid: Grid, fuel_codes: FuelCodes | None, notes: list[str]
) -> NDArray[np.float32]:
    if band.grid.crs and not grid.crs:
        require_crs(grid, band)
    with open_raster(band.path, band.driver) as source:
        part = read_part(source, band.index, band.grid, grid)
    if part is None:
        return np.full(grid.shape, np.nan, np.float32)
    values, source_grid = part
    missing = _undeclared_nodata(name, values)
    # Units are told from the stored values, before any are blended.
    if name == "fuel_model":
        values = to_fbfm40(values, missing, band, fuel_codes, notes)
    else:
        values[missing] = np.nan
    if name == "elevation":
        values = _in_metres(values, band, notes)
    elif name in CANOPY_LAYERS:
        values = canopy_in_folder_units(name, values, band, notes)
        check_layer(band, name, values)
    # Codes and angles are never blended, and canopy stays with the fuel that it belongs to.
    return resample(values, source_grid, grid, Resampling.bilinear if name == "elevation" else Resampling.nearest)


def _undeclared_nodata(name: str, values: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Stand-ins for a missing value that this layer cannot really hold."""
    if name == "elevation":  # in feet, 9999 is a height, but then so are its neighbours
        return (values <= -999) | ((values == 9999) & ~((values > 9900) & (values < 9999)).any())
    return (values <= -99) | np.isin(values, (999, 9999) if name in ("aspect", "canopy_height") else (255, 999, 9999))


def _in_metres(elevation: NDArray[np.float32], band: Band, notes: list[str]) -> NDArray[np.float32]:
    if band.unit:
        metres = metres_in(band.unit)
        if metres is None or any(map(str.isdigit, band.unit.split())):
            raise InputError(f"{band}: the unit {band.unit!r} is not understood. Give --elevation-unit m or ft.")
    elif metres_in(band.name) == FOOT_M:  # other lengths in a name are the size of its cells
        metres = FOOT_M
    elif band.grid.crs and band.grid.crs.is_projected and not band.grid.in_metres:
        raise InputError(f"{band}: its CRS is in feet, so the unit of its heights is ambiguous. Give --elevation-unit.")
    else:
        metres = 1
    if metres != 1:
        notes.append(f"Converted elevation from {band.unit or 'feet'} to metres.")
    return elevation * np.float32(metres)
