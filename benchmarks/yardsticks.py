"""What a day costs elsewhere: 50 steps of PyTorchFire, and the literal transcription of the model."""

import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import jax
import numpy as np
import torch
from pytorchfire import WildfireModel

from neuralca_gym.calibration.losses import paper_loss
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.weights import Model

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import oracle


def seconds_per_call(call: Callable[[], object], seconds: float, warm_up: int = 1) -> float:
    """The mean over at least `seconds`."""
    for _ in range(warm_up):
        jax.block_until_ready(call())
    calls, start = 0, time.perf_counter()
    while not calls or time.perf_counter() - start < seconds:
        jax.block_until_ready(call())
        calls += 1
    return (time.perf_counter() - start) / calls


def first_fire(shape: tuple[int, int]) -> np.ndarray:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return np.hypot(rows - shape[0] / 2, columns - shape[1] / 2) < 8


def pytorchfire_day(shape: tuple[int, int], seconds: float) -> float:
    """On every core, or on the GPU, without gradients. Its steps all cost the same, so this is 50 times their mean.

    It is timed afresh after each figure, because a shared machine's speed drifts.
    """
    ignition = torch.from_numpy(first_fire(shape))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model = WildfireModel({"p_veg": torch.zeros(shape), "initial_ignition": ignition}).to(device).eval()

    def step() -> bool:
        model.compute()
        return bool(model.state[0, 0, 0])  # waits for a GPU

    with torch.no_grad():
        return 50 * seconds_per_call(step, seconds, warm_up=2)


@cache
def literal_day(shape: tuple[int, int], seconds: float, batch: int = 1) -> float:
    """Per environment, vmapped over a batch in which each has its own wind."""
    weights = oracle.weights_of(Model.initial(jax.random.key(0), Settings()))
    layers, states = (
        oracle.layers_of(generate_landscape(0, shape)),
        oracle.start(np.tile(first_fire(shape), (batch, 1, 1))),
    )
    inputs = jax.device_put((weights, layers, np.ones((batch, 2, *shape), np.float32), states))
    day = jax.jit(jax.vmap(oracle.day, (None, None, 0, 0)))
    return seconds_per_call(lambda: day(*inputs), seconds) / batch


def literal_gradient(fire: Fire, seconds: float) -> float:
    """Per cell and day: the gradient of the paper's loss over the fire's first step."""
    weights = oracle.weights_of(Model.initial(jax.random.key(0), Settings()))
    wind = np.ones((2, *fire.landscape.shape), np.float32)
    inputs = jax.device_put((weights, oracle.layers_of(fire.landscape), wind, oracle.start(fire.burned[0])))
    gradient = jax.jit(jax.grad(lambda *inputs: paper_loss(1 - oracle.day(*inputs)[0], fire.burned[1]).total))
    return seconds_per_call(lambda: gradient(*inputs), seconds) / fire.burned[0].size
