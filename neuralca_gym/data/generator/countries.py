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
    speckle: float  # cell-to-cell noise in the vegetation, against 1 for its patches
    canopy_cover: float  # percent, typical under trees
    canopy_height: float  # m x 10, likewise
    belts: tuple[dict[int, float], ...]  # from the driest ground to the moistest: {FBFM40 code: share of wildland}


COUNTRIES = (
    Country(
        name="oak and grass",
        base_m=120,
        steepness=0.42,
        lowland=-0.8,
        farmed=0.45,
        town_cells=9,
        speckle=0.4,
        canopy_cover=52,
        canopy_height=220,
        belts=(
            {101: 1, 102: 17, 121: 2, 122: 5},
            {147: 10, 142: 6},
            {182: 2, 184: 6, 188: 6, 163: 4},
            {183: 3, 186: 1, 165: 35, 189: 2},
        ),
    ),
    Country(
        name="sage scrub",
        base_m=300,
        steepness=0.5,
        lowland=-0.6,
        farmed=0.0,
        town_cells=14,
        speckle=0.4,
        canopy_cover=42,
        canopy_height=240,
        belts=({101: 6, 102: 12, 121: 5}, {122: 68, 147: 2}, {183: 1, 184: 4, 187: 2}),
    ),
    Country(
        name="chaparral",
        base_m=500,
        steepness=0.6,
        lowland=-1.4,
        farmed=0.02,
        town_cells=9,
        speckle=0.4,
        canopy_cover=35,
        canopy_height=230,
        belts=({102: 4, 123: 1}, {142: 35, 145: 21, 144: 1}, {122: 16, 121: 8}, {183: 1, 165: 12, 162: 1}),
    ),
    Country(
        name="conifer",
        base_m=1000,
        steepness=0.42,
        lowland=-1.8,
        farmed=0.0,
        town_cells=8,
        speckle=0.3,
        canopy_cover=55,
        canopy_height=290,
        belts=(
            {102: 2, 122: 6, 121: 1},
            {145: 3, 144: 4, 142: 1, 162: 2},
            {165: 71},
            {184: 2, 185: 1, 186: 2, 188: 3, 183: 2},
        ),
    ),
)
