"""Compare generated landscapes with real ones, on windows of equal size, and time the generator.

python benchmarks/landscapes.py FOLDER... [--picture docs/images/landscapes.jpg] [--time 384 4096]
"""

import argparse
import resource
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.colors import LightSource, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy import ndimage

from neuralca_gym.data.folder import read_landscape
from neuralca_gym.data.fuels import FUEL_NAMES
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import CELL_HA, CELL_M, URBAN, WATER, Landscape
from neuralca_gym.data.values import settlements

WINDOW = 128
STRIDE = 51  # out of step with the blocks in which the generator places towns
SIDE = 384
EIGHT_CONNECTED = np.ones((3, 3), bool)
COVERS = {  # label: (first code, last code, colour)
    "Grass": (101, 109, "#f0e190"),
    "Grass and shrub": (121, 124, "#c2b95c"),
    "Shrub": (141, 149, "#b57f48"),
    "Timber understory": (161, 165, "#3c8246"),
    "Timber litter": (181, 189, "#6eaaaa"),
    "Urban": (91, 91, "#282828"),
    "Farmland": (93, 93, "#f0c8dc"),
    "Water": (98, 98, "#285ae6"),
    "Barren": (99, 99, "#c8c8c8"),
}
SETTLEMENT_COLOUR = "#e02020"


def patch_cells(fuel: np.ndarray, burnable: np.ndarray) -> np.ndarray:
    """For each burnable cell, the size of the 4-connected patch of one fuel model that it lies in."""
    sizes = [np.bincount(ndimage.label(fuel == code)[0].ravel())[1:] for code in np.unique(fuel[burnable])]
    return np.repeat(np.concatenate(sizes), np.concatenate(sizes))


def cut_off_share(burnable: np.ndarray) -> float:
    """The share of fuel that a fire in the largest body of fuel cannot reach without spotting."""
    sizes = np.bincount(ndimage.label(burnable, EIGHT_CONNECTED)[0].ravel())[1:]
    return 1 - sizes.max() / sizes.sum()


def measure(window: Landscape) -> dict[str, float]:
    fuel, burnable = window.fuel_model, window.burnable
    built_or_wet = np.isin(fuel, (URBAN, WATER))
    thin = built_or_wet & ~ndimage.binary_opening(built_or_wet, EIGHT_CONNECTED)
    both_burn = burnable[:, 1:] & burnable[:, :-1]
    return {
        "Slope, mean (degrees)": window.slope.mean(),
        "Slope, 90th percentile": np.percentile(window.slope, 90),
        "Relief (m)": np.ptp(window.elevation),
        **{
            f"{label} (%)": 100 * np.mean((fuel >= first) & (fuel <= last))
            for label, (first, last, _) in COVERS.items()
        },
        "Patch around the median cell (ha)": np.median(patch_cells(fuel, burnable)) * CELL_HA,
        "Neighbours of unlike fuel (%)": 100 * np.mean((fuel[:, 1:] != fuel[:, :-1])[both_burn]),
        "Canopy cover (%)": window.canopy_cover.mean(),
        "Canopy height (m)": window.canopy_height.mean() / 10,
        "Canopy bulk density (kg/m3 x 100)": window.canopy_bulk_density.mean(),
        "Thin roads and streams (%)": 100 * thin.mean(),
        "Windows with 5% of fuel cut off (%)": 100 * (cut_off_share(burnable) > 0.05),
        "Windows with a settlement (%)": 100 * settlements(window).any(),
    }


def summarise(landscapes: list[Landscape]) -> dict[str, float]:
    """Each measure over all windows that are mostly fuel: the median for patch size, otherwise the mean."""
    windows = (
        landscape.crop(top, left, WINDOW, WINDOW)
        for landscape in landscapes
        for top in range(0, landscape.shape[0] - WINDOW + 1, STRIDE)
        for left in range(0, landscape.shape[1] - WINDOW + 1, STRIDE)
    )
    measured = [measure(window) for window in windows if window.burnable.mean() > 0.5]
    return {
        name: (np.median if name.startswith("Patch") else np.mean)([row[name] for row in measured])
        for name in measured[0]
    }


def print_table(groups: dict[str, list[Landscape]]) -> None:
    columns = [summarise(landscapes) for landscapes in groups.values()]
    print("| Measure |", " | ".join(groups), "|")
    print("| --- " * (len(groups) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.1f}" for column in columns), "|")


def draw(rows: list[list[Landscape]], path: Path) -> None:
    palette = np.ones((max(FUEL_NAMES) + 1, 3))
    for first, last, colour in COVERS.values():
        palette[first : last + 1] = to_rgb(colour)
    width = max(map(len, rows))
    figure = Figure(figsize=(2.6 * width, 2.8 * len(rows) + 0.5), layout="constrained")
    for row, landscapes in enumerate(rows):
        for column, whole in enumerate(landscapes):
            top, left = (max(length - SIDE, 0) // 2 for length in whole.shape)
            landscape = whole.crop(top, left, SIDE, SIDE)
            colours = palette[landscape.fuel_model]
            colours[settlements(landscape) > 0] = to_rgb(SETTLEMENT_COLOUR)
            light = LightSource().hillshade(landscape.elevation, dx=CELL_M, dy=CELL_M)
            axes = figure.add_subplot(len(rows), width, row * width + column + 1)
            axes.imshow(colours * (0.4 + 0.6 * light[..., None]))
            axes.set_title(landscape.name, fontsize=9, parse_math=False)
            axes.set_axis_off()
    key = {label: colour for label, (_, _, colour) in COVERS.items()} | {"Settlement": SETTLEMENT_COLOUR}
    handles = [Patch(color=colour, label=label) for label, colour in key.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=5, frameon=False, fontsize=9)
    figure.savefig(path, dpi=100)


def print_time(side: int) -> None:
    repeats = 8 if side <= 1024 else 1
    start = time.process_time()
    for seed in range(repeats):
        generate_landscape(seed, (side, side))
    seconds = (time.process_time() - start) / repeats
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in KiB
    print(f"{side} x {side}: {seconds:.3f} s of CPU time each; the process has peaked at {peak_gb:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, help="real landscapes with all seven layers")
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=64, help="how many landscapes to generate")
    parser.add_argument("--picture", type=Path, help="also draw the real ones above the first generated ones")
    parser.add_argument("--time", type=int, nargs="+", metavar="SIDE", help="only time squares of these sizes")
    arguments = parser.parse_args()
    if arguments.time:
        for side in arguments.time:
            print_time(side)
        return

    real = [read_landscape(folder) for folder in arguments.folders]
    for folder, landscape in zip(arguments.folders, real, strict=True):
        if landscape.absent_layers or min(landscape.shape) < WINDOW:
            parser.error(f"{folder} needs all seven layers and at least {WINDOW} cells a side")
    generated = [generate_landscape(arguments.first_seed + index, (SIDE, SIDE)) for index in range(arguments.seeds)]
    groups = defaultdict(list)
    for landscape in real + generated:
        groups[landscape.name.partition(", seed")[0]].append(landscape)
    print_table(groups)
    if arguments.picture:
        draw([row for row in (real, generated[:4]) if row], arguments.picture)


if __name__ == "__main__":
    main()
