import numpy as np
import pytest
from data.made_files import SHAPE, ramp, write_tif


@pytest.fixture
def dem(tmp_path):
    return write_tif(tmp_path / "dem.tif", ramp())


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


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
