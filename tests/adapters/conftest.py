from datetime import date

import numpy as np
import pytest

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import write_fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.wind import Wind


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
