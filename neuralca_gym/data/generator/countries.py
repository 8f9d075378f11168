"""The kinds of country that a seed chooses from. Their figures are rounded from LANDFIRE maps of California."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Country:
    name: str
    base_m: float  # typical elevation of the lowest valley
    steepness: float  # rise over run of a typical upland hillside
    lowland: float  # how much is plain: a standard normal uplift field below this stays flat
    farmed: float  # share of gentle ground under crops
    town_cells: float  # median radius of a settlement
    zoning: float  # noise in the moisture over kilometres, against about 1 for the effect of aspect
    speckle: float  # likewise from cell to cell
    savanna: float  # share of the grass and shrub mix under scattered trees
    canopy_cover: float  # percent, typical under trees
    canopy_height: float  # m x 10, likewise
    canopy_bulk_density: float  # kg/m3 x 100, under a cover of 50%
    belts: tuple[dict[int, float], ...]  # from the driest ground to the moistest: {FBFM40 code: share of wildland}


COUNTRIES = (
    Country(
        name="oak and grass",
        base_m=120,
        steepness=0.45,
        lowland=-1.0,
        farmed=0.55,
        town_cells=9,
        zoning=0.8,
        speckle=0.4,
        savanna=0.5,
        canopy_cover=56,
        canopy_height=230,
        canopy_bulk_density=10,
        belts=(
            {101: 1, 102: 13, 121: 2, 122: 5},
            {147: 10, 142: 6},
            {182: 2, 184: 6, 188: 6, 163: 4},
            {183: 3, 186: 1, 165: 35, 189: 2},
        ),
    ),
    Country(
        name="sage scrub",
        base_m=300,
        steepness=0.49,
        lowland=-0.9,
        farmed=0.0,
        town_cells=14,
        zoning=0.6,
        speckle=0.6,
        savanna=0.15,
        canopy_cover=45,
        canopy_height=240,
        canopy_bulk_density=8,
        belts=({101: 4, 102: 9, 121: 5}, {122: 68, 147: 2}, {165: 1, 183: 1, 184: 3, 187: 2}),
    ),
    Country(
        name="chaparral",
        base_m=500,
        steepness=0.55,
        lowland=-1.6,
        farmed=0.02,
        town_cells=9,
        zoning=1.6,
        speckle=0.7,
        savanna=0.6,
        canopy_cover=37,
        canopy_height=230,
        canopy_bulk_density=9,
        belts=({102: 4, 123: 1}, {142: 35, 145: 21, 144: 1}, {122: 16, 121: 8}, {183: 2, 165: 11, 162: 1}),
    ),
    Country(
        name="conifer",
        base_m=1000,
        steepness=0.39,
        lowland=-1.8,
        farmed=0.0,
        town_cells=8,
        zoning=0.6,
        speckle=0.3,
        savanna=0.85,
        canopy_cover=54,
        canopy_height=290,
        canopy_bulk_density=9.5,
        belts=(
            {102: 2, 122: 6, 121: 1},
            {145: 3, 144: 3, 142: 1, 162: 2},
            {165: 71},
            {184: 2, 185: 1, 186: 2, 188: 3, 183: 2},
        ),
    ),
)
