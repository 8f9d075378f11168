"""Smooth random fields whose feature size and variance do not depend on the grid."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Field = NDArray[np.float32]


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], spacing: float) -> Field:
    """A standard normal field: a cubic spline through white noise drawn every `spacing` cells."""
    down, across = (_spline_weights(length, spacing, rng.random()) for length in shape)
    white = rng.standard_normal((across.shape[1], down.shape[1]), np.float32)
    return down @ (across @ white).T


def layered_noise(rng: np.random.Generator, shape: tuple[int, ...], amplitudes: dict[float, float]) -> Field:
    """The sum of smooth fields, given as {spacing: standard deviation}."""
    total = np.zeros(shape, np.float32)
    for spacing, amplitude in amplitudes.items():
        total += amplitude * smooth_noise(rng, shape, spacing)
    return total


def _spline_weights(length: int, spacing: float, phase: float) -> sparse.csr_array:
    """Cubic B-spline weights (length, knots). Rows have unit norm, which keeps the variance at 1 between knots."""
    knot, fraction = np.divmod(np.arange(length) / spacing + phase, 1)
    distance = np.abs(fraction[:, None] - np.arange(-1, 3))
    weights = (2 - distance) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    knots = knot.astype(np.int32)[:, None] + np.arange(4)
    return sparse.csr_array((weights.astype(np.float32).ravel(), knots.ravel(), 4 * np.arange(length + 1)))
