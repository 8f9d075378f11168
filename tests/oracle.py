"""The published model, transcribed literally: the reference for the fast path, and the baseline for its speed.

It shares no code with the package, and recomputes every term in every micro-step.
"""

import math
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np


def weights_of(model):
    """A model's weights in the published layout: 13 input channels, kernels as (out, in, row, column)."""
    params = jax.tree.map(np.asarray, model.params)
    branches = []
    for index, size in enumerate((3, 5, 7)):
        kernel = np.zeros((size, size, 13, 32), np.float32)
        kernel[:, :, :11] = params[f"branch_{index}"]["kernel"]
        wind = params[f"wind_{index}"]
        spare = (size - len(wind)) // 2
        kernel[spare : size - spare, spare : size - spare, 11:, : wind.shape[-1]] = wind
        branches.append((kernel.transpose(3, 2, 0, 1), params[f"branch_{index}"]["bias"]))
    output = params["output_kernel"].reshape(96, 6).T[:, :, None, None], params["output_bias"]
    return {"embedding": params["embedding"]["embedding"], "branches": branches, "output": output}


def layers_of(landscape):
    names = ("elevation", "slope", "aspect", "fuel_model", "canopy_bulk_density", "canopy_cover", "canopy_height")
    zeros = np.zeros(landscape.shape, np.int16)
    return {name: zeros if getattr(landscape, name) is None else getattr(landscape, name) for name in names}


def convolve(image, kernel, bias):
    return jax.lax.conv(image[None], kernel, (1, 1), "SAME", precision="highest")[0] + bias[:, None, None]


def network(weights, layers, wind):
    """The six maps, for a wind of shape (2, rows, columns)."""
    elevation, aspect = layers["elevation"], layers["aspect"]
    channels = [
        (elevation - elevation.min()) / (elevation.max() - elevation.min()),
        jnp.sin(jnp.radians(layers["slope"])),
        jnp.where(aspect < 0, 0, jnp.sin(jnp.radians(aspect))),
        jnp.where(aspect < 0, 0, jnp.cos(jnp.radians(aspect))),
        layers["canopy_bulk_density"] / 45,
        layers["canopy_cover"] / 100,
        layers["canopy_height"] / 550,
        *jnp.moveaxis(jnp.asarray(weights["embedding"])[jnp.clip(layers["fuel_model"], 0, 202)], -1, 0),
        wind[0] / 10,
        wind[1] / 10,
    ]
    hidden = jnp.concatenate([jax.nn.relu(convolve(jnp.stack(channels), *branch)) for branch in weights["branches"]])
    out = convolve(hidden, *weights["output"])
    return [jax.nn.sigmoid(out[0]), *jax.nn.softplus(out[1:])]


def at(field, row, column):
    """The field's value `row` cells south and `column` cells east of each cell; 0 outside the grid."""
    rows, columns = field.shape
    return jnp.pad(field, 1)[1 + row : 1 + row + rows, 1 + column : 1 + column + columns]


def bounded_exp(exponent):
    return jnp.exp(jnp.clip(exponent, -20, 20))


@partial(jax.jit, static_argnames=("micro_steps", "p_continue", "cutoff"))
def day(weights, layers, wind, state, micro_steps=50, p_continue=0.9, cutoff=3e-8):
    """(unburned, burning, burned) a day later."""
    p_base, alpha_w1, alpha_w2, alpha_s, alpha_gamma, fuel_factor = network(weights, layers, wind)
    speed, t_wind = jnp.hypot(wind[0], wind[1]) / 10, jnp.arctan2(wind[1], wind[0])
    slope = layers["slope"] / 90
    t_up = jnp.where(layers["aspect"] < 0, 0, jnp.radians(90 - (layers["aspect"] + 180)))
    burnable = (layers["fuel_model"] < 91) | (layers["fuel_model"] > 99)

    def micro_step(state, _):
        unburned, burning, burned = state
        total = 0
        for row in (-1, 0, 1):
            for column in (-1, 0, 1):
                if row == column == 0:
                    continue
                t = math.atan2(row, -column)
                phi = (
                    p_base
                    * at(fuel_factor, row, column)
                    * bounded_exp(alpha_w1 * at(speed, row, column))
                    * bounded_exp(alpha_w2 * at(speed, row, column) * (jnp.cos(t - at(t_wind, row, column)) - 1))
                    * bounded_exp(alpha_s * at(slope, row, column) * jnp.cos(t - at(t_up, row, column)))
                )
                total += jax.lax.stop_gradient(at(burning, row, column)) * jnp.minimum(100, phi)
        hazard = jnp.minimum(100, alpha_gamma * fuel_factor) * total
        ignited = unburned * jnp.where(hazard < cutoff, 0, 1 - jnp.exp(-hazard)) * burnable
        spent = burning * (1 - p_continue)
        return (unburned - ignited, burning + ignited - spent, burned + spent), None

    return jax.lax.scan(micro_step, state, length=micro_steps)[0]


def start(perimeter):
    burning = jnp.asarray(perimeter, jnp.float32)
    return 1 - burning, burning, jnp.zeros_like(burning)
