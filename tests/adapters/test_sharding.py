import os
import socket
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

from neuralca_gym import make_jax
from neuralca_gym.data.folder import write_landscape
from neuralca_gym.data.generator import generate_landscape


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharding")
    write_landscape(folder / "ground", generate_landscape(2, (96, 96)))
    return folder


@pytest.fixture(scope="module")
def on_one_device(folder):
    """Vmapped side by side, as on a GPU."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jax, "default_backend", lambda: "gpu")
        env = make_jax(size=48, landscape=folder / "ground")
        states, _ = jax.vmap(env.reset)(jax.random.split(jax.random.key(0), 4))
        for actions in np.random.default_rng(0).integers(17, size=(3, 4, 5), dtype=np.int32):
            states = jax.vmap(env.step_and_reset)(states, actions).state
    return states.fire.unburned


@pytest.mark.parametrize("processes", [1, 2])
def test_four_devices_give_the_result_of_one(folder, on_one_device, processes):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(4 // processes)}
    outputs = [folder / f"{processes}-{index}.npy" for index in range(processes)]
    script = [sys.executable, Path(__file__).with_name("sharded_run.py")]
    runs = [
        subprocess.Popen([*script, output, *([port, str(index)] if processes > 1 else [])], env=environment)
        for index, output in enumerate(outputs)
    ]
    try:
        assert [run.wait(timeout=300) for run in runs] == [0] * processes
    finally:
        for run in runs:
            run.kill()
    for output in outputs:
        np.testing.assert_allclose(np.load(output), on_one_device, atol=1e-3)
