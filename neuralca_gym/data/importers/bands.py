"""Which band of which file holds each landscape layer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.transform import Affine

from neuralca_gym.data.layers import LAYERS
from neuralca_gym.data.rasters import Grid, open_raster
from neuralca_gym.data.tables import plain
from neuralca_gym.data.units import metres_in
from neuralca_gym.errors import InputError

DRIVERS = {
    ".tif": "GTiff",
    ".tiff": "GTiff",
    ".lcp": "LCP",
    ".asc": "AAIGrid",
    ".img": "HFA",
    ".hgt": "SRTMHGT",
    ".dem": "USGSDEM",
}

# Patterns for whole words of a name, the first match winning. Digits are words of their own: "US_250CC" has "cc".
_NAMES = (
    ("other_fuel", r"fccs|cffdrs|fbp|nfdrs?|flm"),
    ("canopy_bulk_density", r"cbd|bulk density"),
    ("canopy_cover", r"cc|canopy ?cov(er)?|tree cover"),
    ("canopy_height", r"ch|(canopy|stand) ?(height|ht)"),
    ("fuel_model", r"f ?40|f ?13|fbfm|fm (40|13)|fuels?|fuel ?models?|anderson"),
    ("slope", r"slp[dp]?|slp [dp]|slope"),
    ("aspect", r"asp|aspect"),
    ("elevation", r"elev|elevation|dem|dtm|srtm|altitude"),
    ("land_cover", r"land ?cover|land ?use|lulc|nlcd|corine|clc|world ?cover|evt"),
    ("unused", r"cbh|base height|evc|evh|bps|fvt|fvc|fvh|fdist|hillshade|burned|wind [uv]"),
)
_FARSITE_ORDER = (
    *("elevation", "slope", "aspect", "fuel_model", "canopy_cover"),
    *("canopy_height", "unused", "canopy_bulk_density", "unused", "unused"),
)


@dataclass(frozen=True)
class Band:
    path: Path
    index: int  # from 1
    name: str  # the band's own, or its file's if it is alone there
    unit: str  # as the header has it, in plain words; often empty
    grid: Grid
    layer: str | None
    farsite: bool = False  # of a FARSITE landscape, where fuel models 1 to 13 are Anderson's
    needs_conversion: bool = False  # the header says that its fuel codes are not fuel models

    @property
    def driver(self) -> str:
        return DRIVERS[self.path.suffix.lower()]

    def __str__(self) -> str:
        return str(self.path) if self.name == self.path.stem else f"{self.path}, band {self.index} ({self.name})"


@dataclass(frozen=True)
class BandChoices:
    """The user's answers to what the files leave open. See `import_fire`."""

    layers: Mapping[str, str]
    units: Mapping[str, str]  # by layer, and "grid" for the cells of a landscape with no CRS
    crs: CRS | None
    has_fuel_table: bool


def find_layers(files: Sequence[Path], choices: BandChoices, notes: list[str]) -> dict[str, list[Band]]:
    """The bands of each layer, several where it comes in tiles."""
    chosen = choices.layers
    bands = [band for path in files for band in _list_bands(path, choices, notes)]
    if len(bands) == 1 and re.search(rf"\b({dict(_NAMES)['elevation']})\b", words(bands[0].name)):
        bands = [replace(bands[0], layer="elevation")]  # whatever else is in its name, as in "North Slope DEM"
    unnamed = [band for band in bands if band.layer is None]
    if len(unnamed) == len(bands) == len(files) and not chosen:
        bands = [replace(band, layer="elevation") for band in bands]
        notes.append(f"Took {', '.join(band.path.name for band in bands)} for elevation, since it names no layer.")
    layers = {name: [band for band in bands if band.layer == name] for name in LAYERS}
    for name, wanted in chosen.items():
        if name not in LAYERS:
            raise InputError(f"--layer {name}: the layers are {', '.join(LAYERS)}.")
        layers[name] = [] if wanted.lower() == "none" else _pick(bands, name, wanted)
    layers["fuel_model"] = _prefer(layers["fuel_model"], "40")
    layers["slope"] = _prefer(layers["slope"], "slp ?d")
    if not layers["elevation"]:
        raise InputError(
            f"{_list(files)} has no elevation among its layers ({_list([band.name for band in bands])}). "
            "Download it too (LANDFIRE's ELEV) and give it as another --landscape, or name it with "
            "--layer elevation=BAND."
        )
    foreign = [band for band in bands if band.layer == "other_fuel"]
    if not layers["fuel_model"] and "fuel_model" not in chosen:
        if choices.has_fuel_table:
            layers["fuel_model"] = foreign or [band for band in bands if band.layer == "land_cover"]
            if not layers["fuel_model"]:
                raise InputError("--fuel-codes has no layer to convert. Name it with --layer fuel_model=BAND.")
        elif foreign:
            raise InputError(
                f"{foreign[0]}: this fuel is not in FBFM40 codes. Map its codes with --fuel-codes TABLE.csv, "
                "download LANDFIRE's FBFM40, or go without fuel with --layer fuel_model=none."
            )
    used = [band for group in layers.values() for band in group]
    partly_used = {band.path for band in used}
    unused = [band.name if band.path in partly_used else band.path.name for band in bands if band not in used]
    if unused:
        notes.append(f"Not used: {_list(list(dict.fromkeys(unused)))}.")
    return {
        name: [replace(band, unit=_unit_words(choices.units.get(name, band.unit))) for band in group]
        for name, group in layers.items()
        if group
    }


def words(name: str) -> str:
    return plain(re.sub(r"(\d+)", r" \1 ", name))


def _unit_words(unit: str) -> str:
    text = plain(unit.replace("%", " percent "))
    return "" if text in ("none", "unknown", "unspecified", "unitless", "n a") else text


def _layer_named(name: str) -> str | None:
    return next((layer for layer, pattern in _NAMES if re.search(rf"\b({pattern})\b", words(name))), None)


def _list_bands(path: Path, choices: BandChoices, notes: list[str]) -> list[Band]:
    with open_raster(path, DRIVERS[path.suffix.lower()]) as source:
        grid = _grid(path, source, choices, notes)
        bands = []
        for index, description, unit in zip(source.indexes, source.descriptions, source.units, strict=True):
            tags = source.tags(index)
            name = description or tags.get("BandName") or ""
            if source.count == 1 and not _layer_named(name):
                name = path.stem
            lcp_unit = next((value for key, value in tags.items() if key.endswith("_UNIT_NAME")), "")
            unit = lcp_unit or unit or tags.get("UnitOfMeasure", "")
            band = Band(path, index, name or "unnamed", unit, grid, _layer_named(name))
            bands.append(replace(band, needs_conversion=tags.get("FUEL_MODEL_OPTION") in ("2", "3")))
    if len(bands) in (5, 8, 10) and not any(band.layer for band in bands):
        notes.append(f"{path.name} does not name its bands, so they are taken in FARSITE's order.")
        bands = [replace(band, layer=layer) for band, layer in zip(bands, _FARSITE_ORDER, strict=False)]
    farsite = tuple(band.layer for band in bands[:5]) == _FARSITE_ORDER[:5]
    return [replace(band, farsite=farsite) for band in bands]


def _grid(path: Path, source: DatasetReader, choices: BandChoices, notes: list[str]) -> Grid:
    grid = Grid.of(source)
    if grid.transform.is_identity:
        raise InputError(f"{path} has no cell size or position. Export it georeferenced, or put its .tfw beside it.")
    # Cells that no CRS places may still have a unit: in the header of an .lcp, or in a local coordinate system.
    stated = source.crs.units_factor[0] if source.crs and not grid.crs else "m"
    stated = source.tags().get("LINEAR_UNIT", "unknown" if source.driver == "LCP" else stated)
    unit = choices.units.get("grid", stated)
    grid = grid._replace(crs=grid.crs or choices.crs)
    metres = metres_in(unit)
    if metres == 1 or not grid.in_metres:
        return grid
    if metres is None or (grid.crs and "grid" not in choices.units):
        against = ", but its CRS is in metres" if metres else ""
        raise InputError(f"{path}: the unit of its grid is {unit}{against}. Give --unit grid=m, ft or km.")
    notes.append(f"Converted the grid of {path.name} from {unit.lower()} to metres.")
    return grid._replace(transform=Affine.scale(metres) @ grid.transform)


def _pick(bands: list[Band], layer: str, wanted: str) -> list[Band]:
    """The bands that the user means by a number, a name or part of one."""
    if wanted.isdigit() and len({band.path for band in bands}) == 1 and int(wanted) <= len(bands):
        return [band for band in bands if band.index == int(wanted)]
    exact = [band for band in bands if wanted.lower() in (band.name.lower(), band.path.name.lower())]
    matches = exact or [band for band in bands if wanted.lower() in f"{band.path.name} {band.name}".lower()]
    if not matches:
        raise InputError(f"--layer {layer}={wanted}: no such band or file among {_list([b.name for b in bands])}.")
    return [band for band in matches if band.layer == layer] or matches


def _prefer(bands: list[Band], pattern: str) -> list[Band]:
    return [band for band in bands if re.search(rf"\b{pattern}\b", words(band.name))] or bands


def _list(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:12])) + (", ..." if len(items) > 12 else "")
