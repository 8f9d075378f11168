"""The resources, and what fuel and slope mean to them. docs/suppression.md gives each figure's basis."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.task.config import Rules

Kind = Literal["crews", "dozers", "tankers", "helicopters"]
KINDS: tuple[Kind, ...] = ("crews", "dozers", "tankers", "helicopters")

CHAIN_M = 20.1
LOAD_M = 400.0
HEAT_KJ_PER_KG = 18_000.0

GRASS, BRUSH, CHAPARRAL, LITTER, HEAVY_TIMBER = range(5)
# Chains an hour, by the fuel groups above
CREW_DIRECT = np.array([17, 16.5, 6.6, 10.5, 3.3])
CREW_INDIRECT = np.array([9.5, 4.9, 5.0, 6.9, 2.5])
DOZER_BY_SLOPE_CLASS = np.array(
    [[105, 73, 45, 15, 0], [68, 40, 19, 4, 0], [48, 28, 11, 1, 0], [88, 58, 30, 8, 0], [15, 9, 4, 0, 0]]
)
SLOPE_CLASS_PERCENT = (25, 40, 55, 74)
CREW_BY_SLOPE_CLASS = np.array([1, 0.9, 0.75, 0.6, 0.4])
FUEL_BURNED_KG_M2 = np.array([0.4, 0.8, 1.6, 1.0, 2.0])

_GROUP_BY_NAME = {
    "GR": GRASS, "GS": BRUSH, "SH": CHAPARRAL, "TU": LITTER, "TL": LITTER, "SB": HEAVY_TIMBER,
    "SH1": BRUSH, "SH2": BRUSH, "TU5": HEAVY_TIMBER,
}  # fmt: skip


def roster(rules: Rules) -> tuple[Kind, ...]:
    """The kind of each resource, in the order of the action's entries."""
    return tuple(kind for kind in KINDS for _ in range(getattr(rules, kind).count))


def daily_budget(rules: Rules, kind: Kind) -> float:
    """What one resource does in a day: hours on the ground, cells from the air."""
    return {
        "crews": rules.crews.hours,
        "dozers": rules.dozers.hours,
        "tankers": rules.tankers.loads * LOAD_M / rules.cell_m,
        "helicopters": rules.helicopters.hectares / rules.cell_ha,
    }[kind]


def intensity_of_flame(flame_m: float) -> float:
    """Byram's relation, in kW per metre of front."""
    return (flame_m / 0.0775) ** (1 / 0.46)


def fuel_groups(landscape: Landscape) -> NDArray[np.uint8]:
    """Unknown fuel counts as brush."""
    by_code = np.full(max(FUEL_NAMES) + 2, BRUSH, np.uint8)
    for code, name in FUEL_NAMES.items():
        by_code[code] = _GROUP_BY_NAME.get(name, _GROUP_BY_NAME.get(name[:2], BRUSH))
    codes = np.zeros(landscape.shape, np.uint8) if landscape.fuel_model is None else landscape.fuel_model
    return by_code.take(codes, mode="clip")


def line_hours(groups: NDArray[np.uint8], slope: NDArray[np.float32], cell_m: float) -> NDArray[np.float32]:
    """(3, rows, columns) hours for a cell of direct hand line, indirect hand line and dozer line; inf if impossible."""
    chains_an_hour = np.stack(
        [np.outer(CREW_DIRECT, CREW_BY_SLOPE_CLASS), np.outer(CREW_INDIRECT, CREW_BY_SLOPE_CLASS), DOZER_BY_SLOPE_CLASS]
    )
    with np.errstate(divide="ignore"):
        hours = (cell_m / CHAIN_M / chains_an_hour).astype(np.float32)
    slope_class = np.digitize(slope, np.degrees(np.arctan(np.array(SLOPE_CLASS_PERCENT) / 100)), right=True)
    return hours.reshape(3, -1).take(groups * hours.shape[2] + slope_class.astype(np.uint8), axis=1)
