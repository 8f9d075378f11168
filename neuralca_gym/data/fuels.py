"""The Scott and Burgan fuel models (FBFM40), under LANDFIRE's numeric codes."""

from neuralca_gym.data.landscape import BARREN, URBAN, WATER

SNOW = 92
AGRICULTURE = 93

_NON_BURNABLE_CODES = (URBAN, SNOW, AGRICULTURE, WATER, BARREN)

# Each family's prefix, the code of its first model and how many models it has.
_BURNABLE_FAMILIES = (
    ("GR", 101, 9),  # grass
    ("GS", 121, 4),  # grass and shrub
    ("SH", 141, 9),  # shrub
    ("TU", 161, 5),  # timber with understory
    ("TL", 181, 9),  # timber litter
    ("SB", 201, 4),  # slash and blowdown
)

FUEL_NAMES: dict[int, str] = {code: f"NB{code % 10}" for code in _NON_BURNABLE_CODES} | {
    first + index: f"{prefix}{index + 1}" for prefix, first, count in _BURNABLE_FAMILIES for index in range(count)
}

BURNABLE_CODES: tuple[int, ...] = tuple(code for code in FUEL_NAMES if code not in _NON_BURNABLE_CODES)
