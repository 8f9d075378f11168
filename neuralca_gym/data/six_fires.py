"""The six fires of the paper, read from its HDF5 dataset."""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS

from neuralca_gym.data.dates import parse_days
from neuralca_gym.data.fire import Fire, cumulative
from neuralca_gym.data.landscape import CELL_M
from neuralca_gym.data.layers import check_layer, complete_landscape
from neuralca_gym.data.rasters import Grid, check_size, missing_as_nan, north_up
from neuralca_gym.data.wind_files import daily_wind
from neuralca_gym.errors import InputError, import_extra

# The windows that the paper trains and scores on, as (top, left, rows, columns) for `Fire.crop`.
PAPER_CROPS = {
    "Bear_2020": (166, 166, 287, 415),
    "Brattain_2020": (166, 166, 752, 676),
    "Buck_2017": (0, 0, 455, 473),
    "Chimney_2016": (166, 166, 557, 653),
    "Ferguson_2018": (166, 166, 983, 822),
    "Pier_2017": (0, 0, 679, 706),
}
_DATASETS = {
    "elevation": "ELEV2020",
    "slope": "SLPD2020",
    "aspect": "ASP2020",
    "fuel_model": "230FBFM40",
    "canopy_cover": "230CC",
    "canopy_height": "230CH",
    "canopy_bulk_density": "230CBD",
}


def read_paper_fire(dataset: str | Path, name: str) -> Fire:
    """One fire on its full grid, from its day 0."""
    h5py = import_extra("h5py", "gis")
    if not Path(dataset).is_file():
        raise InputError(f"{dataset}: no such file. `neuralca fetch` downloads the dataset.")
    try:
        with h5py.File(dataset, "r") as file:
            return _read_group(f"{dataset}, {name}", name, file[name])
    except (OSError, KeyError) as error:
        raise InputError(
            f"{dataset}: cannot read {name} ({error}). It is cut short, or not the paper's dataset; "
            "`neuralca fetch` downloads that."
        ) from error


def _read_group(where: str, name: str, group: Any) -> Fire:
    west, _, _, north = group.attrs["bounds_in_3310"]  # the other two fall short of the grid's edge
    shape = int(group.attrs["height"]), int(group.attrs["width"])
    grid = Grid(shape, north_up(west, north, CELL_M), CRS.from_epsg(3310))

    def read(dataset: Any) -> NDArray[np.float32]:
        if dataset.shape != shape:
            raise InputError(f"{where}: {dataset.name} has the shape {dataset.shape}, but the fire's grid has {shape}.")
        return missing_as_nan(dataset[()])

    def by_day(key: str) -> dict[date, Any]:
        check_size(f"{where}/{key}", shape, len(group[key]))
        return dict(zip(parse_days(list(group[key]), f"{where}/{key}"), group[key].values(), strict=True))

    perimeters, east, northward = map(by_day, ("fire", "u_component_of_wind_10m", "v_component_of_wind_10m"))
    layers = {layer: read(group[key]) for layer, key in _DATASETS.items()}
    for layer, values in layers.items():
        check_layer(f"{where}/{_DATASETS[layer]}", layer, values)
    vectors = np.empty((len(east), 2, *shape), np.float32)
    for index, day in enumerate(east):
        vectors[index] = read(east[day]), read(northward[day])
    dates, burned = cumulative(where, {day: read(dataset) > 0 for day, dataset in perimeters.items()})
    wind = daily_wind(where, list(east), vectors, grid, grid)
    return Fire(name, complete_landscape(name, layers, grid), dates, burned, wind)
