"""Wildland fuel and its canopy, which follow how moist the ground is."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.generator.countries import Country
from neuralca_gym.data.generator.noise import Field, layered_noise

_RANKS = 256
_MIX_SPREAD = 0.35  # standard deviation of the log of each fuel's share, from seed to seed
_WOODED = {"GR": 0.1, "SH": 0.1, "TU": 1.0, "TL": 1.0}  # share of each family's cells under trees
_DENSITY_CLASSES = np.array([1, 3, 4, 5, 6, 8, 9, 11, 12, 16, 17, 22, 24, 30, 34, 45], np.float32)
_BROADLEAF_LITTER = (182, 184)  # LANDFIRE gives hardwood crowns a bulk density of 1, as they carry no crown fire


def make_fuel(
    rng: np.random.Generator, country: Country, elevation: Field, slope: Field, aspect: Field
) -> NDArray[np.int16]:
    """Moisture picks the belt of vegetation, and a second field picks the fuel model within it."""
    shape = elevation.shape
    moisture = layered_noise(rng, shape, {60: country.zoning, 12: 0.5, 3: 0.5, 1: country.speckle})
    moisture += 3.0 * np.cos(np.radians(aspect)) * np.sin(np.radians(slope))  # shaded north faces
    moisture += elevation / 300
    moisture += (ndimage.uniform_filter(elevation, 9) - elevation) / 30  # draws
    variety = layered_noise(rng, shape, {50: 0.9, 10: 0.45, 2.5: 0.3, 1: 0.2})
    return _fuel_table(rng, country)[_rank(moisture), _rank(variety)]


def make_canopy(rng: np.random.Generator, country: Country, fuel: NDArray[np.int16]) -> tuple[Field, Field, Field]:
    """Cover (percent), height (m x 10) and bulk density (kg/m3 x 100), in LANDFIRE's classes; 0 without trees."""
    wooded_share = _WOODED | {"GS": country.savanna}
    wooded_ranks = np.zeros(max(FUEL_NAMES) + 1, np.int16)
    for code, name in FUEL_NAMES.items():
        wooded_ranks[code] = _RANKS * wooded_share.get(name[:2], 0)
    stocking = layered_noise(rng, fuel.shape, {14: 0.7, 2: 0.7})
    wooded = _RANKS - 1 - _rank(stocking) < wooded_ranks[fuel]
    stocking[wooded_ranks[fuel] < _RANKS] -= 1.8  # trees over grass and shrubs stand far apart

    cover = _classes(country.canopy_cover + 11 * stocking, 15, 85, 10)
    height = _classes(country.canopy_height + 30 * stocking + layered_noise(rng, fuel.shape, {3: 50}), 30, 430, 40)
    unclassed = country.canopy_bulk_density * (np.arange(101) / 50) ** 1.5
    density_by_cover = _DENSITY_CLASSES[np.abs(unclassed[:, None] - _DENSITY_CLASSES).argmin(axis=1)]
    density = density_by_cover[cover.astype(np.uint8)]
    density[np.isin(fuel, _BROADLEAF_LITTER)] = 1
    for layer in (cover, height, density):
        layer *= wooded
    return cover, height, density


def _fuel_table(rng: np.random.Generator, country: Country) -> NDArray[np.int16]:
    """The fuel code for each (moisture rank, variety rank), with this seed's own shares."""
    shares = [np.array(list(belt.values())) * rng.lognormal(0, _MIX_SPREAD, len(belt)) for belt in country.belts]
    rows = [np.array(list(belt), np.int16)[_allot(share)] for belt, share in zip(country.belts, shares, strict=True)]
    return np.array(rows)[_allot(np.array([share.sum() for share in shares]))]


def _allot(shares: NDArray[np.floating]) -> NDArray[np.intp]:
    """Deal out the ranks in order, in proportion to `shares`."""
    return np.searchsorted(np.cumsum(shares) / shares.sum(), (np.arange(_RANKS) + 0.5) / _RANKS)


def _rank(field: Field) -> NDArray[np.uint8]:
    """Each cell's quantile from 0 to 255, by the logistic approximation to a normal distribution."""
    standard = (field - field.mean()) / field.std()
    return (_RANKS / 2 + (_RANKS / 2 - 0.01) * np.tanh(0.85 * standard)).astype(np.uint8)


def _classes(values: Field, lowest: int, highest: int, width: int) -> Field:
    return np.clip(np.rint((values - lowest) / width) * width + lowest, lowest, highest)
