"""One-day forecasts from an ignition on uniform ground, without embers. Prints the tables of docs/model-card.md.

python benchmarks/physics.py
"""

import argparse
from datetime import date
from itertools import product
from typing import NamedTuple

import numpy as np
from tables import Rows, print_table

from neuralca_gym.calibration.rothermel import table
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.fuels import BURNABLE_CODES, FUEL_NAMES
from neuralca_gym.data.landscape import CELL_HA, CELL_M, Landscape
from neuralca_gym.data.wind import Wind, to_vectors
from neuralca_gym.forecast.run import forecast
from neuralca_gym.model.storage import load_model
from neuralca_gym.model.weights import Model

DAY = date(2021, 8, 1)
GR2, GR4, GS2, SH5, TU5, TL3 = SHOWN = (102, 104, 122, 145, 165, 183)
BEARINGS = (270, 259, 247.5, 236, 225, 160, 20)
CELL_SIZES = (30, 60, 120, 240)


class Burn(NamedTuple):
    head_m: float  # from the ignition's middle
    length_m: float
    breadth_m: float
    hectares: float


def burn(model: Model, fuel: int, wind_ms: float, from_deg: float = 270, cell_m: float = CELL_M) -> Burn:
    """From 3 x 3 cells, on a grid that is enlarged until the fire stays clear of its edge."""
    east, north = to_vectors(1, from_deg)
    side = 128
    while True:
        ignition = np.round(side * (0.5 + 0.3 * min(wind_ms / 6, 1) * np.array([north, -east]))).astype(int)
        burned, zeros = np.zeros((1, side, side), bool), np.zeros((side, side), np.float32)
        burned[0, ignition[0] - 1 : ignition[0] + 2, ignition[1] - 1 : ignition[1] + 2] = True
        ground = Landscape("plain", zeros, zeros, zeros - 1, np.full((side, side), fuel, np.int16), zeros, zeros, zeros)
        fire = Fire("plain", ground, (DAY,), burned, Wind((DAY,), to_vectors([wind_ms], [from_deg])))
        reached = forecast(fire, days=1, model=model, embers=False, cell_m=cell_m).probability[0] > 0.5
        if not reached[ground.rim].any():
            break
        side *= 2
    south, right = (np.argwhere(reached) - ignition).T * CELL_M
    along, across = right * east - south * north, right * north + south * east
    return Burn(along.max(), np.ptp(along) + CELL_M, np.ptp(across) + CELL_M, reached.sum() * CELL_HA)


def heads(model: Model) -> Rows:
    winds = (0, 2, 4, 8, 15, 30)
    yield ["fuel", *(f"{wind} m/s" for wind in winds)]
    for fuel in SHOWN:
        rates = table()["head_m_min_by_wind"][BURNABLE_CODES.index(fuel)]
        theirs = np.interp(winds, table()["winds_ms"], rates)
        ours = (burn(model, fuel, wind).head_m / 1000 for wind in winds)
        yield [FUEL_NAMES[fuel], *(f"{km:.2f} ({rate:.3g})" for km, rate in zip(ours, theirs, strict=True))]


def rising(model: Model) -> Rows:
    winds = (0, 3, 8, 15, 30)
    yield ["fuels", "winds", "times that the head slowed"]
    runs = np.array([[burn(model, fuel, wind).head_m for wind in winds] for fuel in BURNABLE_CODES])
    yield [str(len(runs)), str(len(winds)), str((np.diff(runs) < 0).sum())]


def bearings(model: Model) -> Rows:
    yield ["fuel", "wind, m/s", "length over breadth", "longest head over shortest", "largest area over smallest"]
    for fuel, wind in product((GR4, GS2, TU5, TL3), (8, 20)):
        head, length, breadth, area = np.transpose([burn(model, fuel, wind, bearing) for bearing in BEARINGS])
        shape = f"{min(length / breadth):.2f} to {max(length / breadth):.2f}"
        yield [FUEL_NAMES[fuel], str(wind), shape, f"{head.max() / head.min():.2f}", f"{area.max() / area.min():.2f}"]


def cell_sizes(model: Model) -> Rows:
    yield ["fuel", "wind", "length x breadth, km", "ha on 30 m", *(f"{size} m" for size in CELL_SIZES[1:])]
    cases = (
        (GR4, 8, 270),
        (GR4, 10, 225),
        (GR4, 15, 247.5),
        (GS2, 15, 20),
        (GS2, 30, 270),
        (SH5, 10, 160),
        (109, 3, 270),
    )
    for fuel, wind, bearing in cases:
        fine, *coarse = (burn(model, fuel, wind, bearing, size) for size in CELL_SIZES)
        extent = f"{fine.length_m / 1000:.1f} x {fine.breadth_m / 1000:.1f}"
        shares = (f"{one.hectares / fine.hectares - 1:+.0%}" for one in coarse)
        yield [FUEL_NAMES[fuel], f"{wind} m/s from {bearing:g}", extent, f"{fine.hectares:,.0f}", *shares]


def main() -> None:
    tables = {table.__name__: table for table in (heads, rising, bearings, cell_sizes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", help="default: the bundled weights")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    for name in arguments.only:
        print_table(name, tables[name](load_model(arguments.model)))


if __name__ == "__main__":
    main()
