"""Input past a limit is refused before anything of its size is allocated."""

import subprocess
import sys

import numpy as np
import pytest
import rasterio

REFUSALS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30, 3 * 2**30))
import gymnasium as gym
from neuralca_gym import HISTORICAL, SUPPRESSION, InputError

huge, fire = sys.argv[1:]
for attempt in (
    lambda: gym.make(SUPPRESSION, size=50_000),
    lambda: gym.make(SUPPRESSION, horizon_days=10**9),
    lambda: gym.make(SUPPRESSION, landscape=huge),
    lambda: gym.make_vec(SUPPRESSION, 10**8),
    lambda: gym.make_vec(SUPPRESSION, 1000, size=6000),
    lambda: gym.make_vec(HISTORICAL, 10**8, fire=fire),
):
    try:
        attempt()
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_refusals_fit_under_a_memory_cap(tmp_path, small_fire):
    shape = {"height": 60_000, "width": 60_000, "count": 1, "dtype": np.int16}
    transform = rasterio.Affine(30, 0, 0, 0, -30, 0)
    rasterio.open(tmp_path / "elevation.tif", "w", **shape, transform=transform, tiled=True, sparse_ok=True).close()
    result = subprocess.run(
        [sys.executable, "-c", REFUSALS, tmp_path, small_fire], capture_output=True, text=True, check=True
    )
    messages = result.stdout.splitlines()
    assert len(messages) == 6
    assert all("above the limit" in message or "less than or equal to 400" in message for message in messages)
