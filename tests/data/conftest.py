from itertools import count

import numpy as np
import pytest
from data.made_files import SHAPE, lonlat, ramp, write_tif

from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.importers import import_fire


@pytest.fixture
def dem(tmp_path):
    return write_tif(tmp_path / "dem.tif", ramp())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def fire_with(dem, tmp_path):
    """Imports a fire on `dem` with the given options: an ignition on 1 August 2020, unless it has perimeters."""
    numbers = count()

    def imported(landscape=dem, **options):
        start = {} if "perimeters" in options else {"ignition": lonlat(20, 25)[::-1], "date": "2020-08-01"}
        return read_fire(import_fire(landscape, out=tmp_path / f"out{next(numbers)}", **start | options).folder)

    return imported


@pytest.fixture
def text_file(tmp_path):
    def written(*lines, name="station.csv"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def folder(tmp_path):
    """The least that makes a fire folder: 4 cells burned on 1 August 2020, and 9 two days later."""
    burned = np.zeros((2, *SHAPE), bool)
    burned[0, 10:12, 10:12] = burned[1, 10:13, 10:13] = True
    write_tif(tmp_path / "fire/elevation.tif", ramp())
    write_tif(tmp_path / "fire/burned.tif", burned, ["2020-08-01", "2020-08-03"])
    return tmp_path / "fire"


@pytest.fixture
def samples(shared):
    return shared / "user_files"
