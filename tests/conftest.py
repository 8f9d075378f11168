import os
from datetime import date
from pathlib import Path

import numpy as np
import pytest

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import write_fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.wind import Wind


@pytest.fixture(scope="session")
def shared():
    """The folder of real fires, landscapes and reference outputs, which is not part of the repository."""
    folder = Path(os.environ.get("NEURALCA_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if (folder / "fires").is_dir():
        return folder
    reason = f"no real data in {folder}; set NEURALCA_TEST_DATA"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def private_caches(tmp_path_factory):
    """Keep tests out of the user's caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEURALCA_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("JAX_COMPILATION_CACHE_DIR", str(tmp_path_factory.mktemp("compiled")))
        yield


@pytest.fixture(scope="session")
def small_fire(tmp_path_factory):
    """A folder with a generated fire: growing discs, one skipped day, and wind from the second day on."""
    rows, columns = np.ogrid[:90, :110]
    burned = np.stack([np.hypot(rows - 45, columns - 50) < radius for radius in (5, 10, 16, 20)])
    dates = tuple(date(2020, 8, day) for day in (1, 2, 4, 5))
    wind = Wind(dates[1:2], np.array([[2.0, 1.0]], np.float32))
    folder = tmp_path_factory.mktemp("fires") / "discs"
    write_fire(folder, Fire("discs", generate_landscape(3, (90, 110)), dates, burned, wind))
    return folder
