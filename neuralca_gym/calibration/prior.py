"""The physical prior: on small patches of ground, the network's rates are drawn towards Rothermel's.

Patches come from real or generated landscapes. Their fuels are shuffled and their winds drawn at random, so that all
40 fuel models meet every wind and slope, and layers are hidden at random, so that an absent layer is a trained state.
"""

from collections.abc import Sequence
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.calibration.rothermel import head_fire, suggested_log_rates, table
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.model.day import Weather
from neuralca_gym.model.rates import at_neighbours, spread_rates
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import FUEL_ROWS, NO_FUEL_LAYER, Terrain, read_terrain
from neuralca_gym.model.weights import Model

PRETRAINED = Path(__file__).with_name("prior.npz")
SETTINGS = Settings(
    p_continue=0.96,
    hazard_cutoff=1e-3,
    burnout_cutoff=1e-2,
    local_inputs=True,
    wind_channels=4,
    wind_convolved=False,
    trained_for_absent_layers=True,
)
PATCH = 4  # cells a side; the rates into the inner four are compared
MAX_WIND_MS, MAX_SLOPE_DEG = 10.0, 45.0
# Assumptions
STAND_IN_FUEL = 122  # GS2, where there is no fuel layer
STAND_IN_WIND_MS = 2.0  # from an unknown direction, where there is no wind
CANOPY_SHELTER = 0.5  # share of the midflame wind that a closed canopy takes


def cut_patches(landscapes: Sequence[Landscape], settings: Settings, count: int = 8192) -> Terrain:
    """`count` patches from random places, along a leading axis."""
    rng = np.random.default_rng(0)
    patches = []
    for index in range(count):
        landscape = landscapes[index % len(landscapes)]
        top, left = rng.integers(np.maximum(np.array(landscape.shape) - PATCH, 1))
        patches.append(read_terrain(landscape, settings, (top, left, PATCH, PATCH)))
    return jax.tree.map(lambda *fields: jnp.asarray(np.stack(fields)), *patches)


def prior_loss(model: Model, patches: Terrain, key: jax.Array, count: int, unmapped_weight: float = 1.0) -> jax.Array:
    """Mean squared error in log rate, on `count` random variations of `patches`.

    Those without a fuel layer weigh `unmapped_weight`: real fires know more about them than the stand-in fuel does.
    """
    pick_key, draw_key = jax.random.split(key)
    picked = jax.random.randint(pick_key, (count,), 0, len(jnp.asarray(patches.fuel)))
    terrain, weather, target = jax.vmap(_vary)(
        jax.tree.map(lambda field: field[picked], patches), jax.random.uniform(draw_key, (count, 20))
    )

    def error(terrain: Terrain, weather: Weather, target: jax.Array) -> tuple[jax.Array, jax.Array]:
        ground = model.ground(terrain)
        rates = spread_rates(model.maps(ground, weather.wind, weather.wind_absent), ground, weather.wind)
        log_rates = jnp.log(jnp.stack(rates)[:, 1:-1, 1:-1] + 1e-9)
        weight = jnp.stack(at_neighbours(ground.burnable)) & ground.burnable[1:-1, 1:-1]
        weight *= jnp.where((jnp.asarray(terrain.fuel) == NO_FUEL_LAYER).any(), unmapped_weight, 1.0)
        return (weight * (log_rates - target) ** 2).sum(), weight.sum()

    errors, weights = jax.vmap(error)(terrain, weather, target)
    return errors.sum() / jnp.maximum(weights.sum(), 1)


def _vary(patch: Terrain, draws: jax.Array) -> tuple[Terrain, Weather, jax.Array]:
    """A variation of the patch, its weather, and the (8, 2, 2) log rates wanted. `draws` are uniform on [0, 1)."""
    draw = iter(draws)
    channels, fuel, absent, upslope, burnable = map(jnp.asarray, patch)
    codes = table()["codes"]
    core = slice((len(fuel) - PATCH) // 2, (len(fuel) + PATCH) // 2)

    def compass() -> jax.Array:
        angle = 2 * jnp.pi * next(draw)
        return jnp.stack([jnp.cos(angle), jnp.sin(angle)])

    # A plane of one fuel, or the real relief with its fuels swapped for others
    plane, slope, uphill = next(draw) < 0.3, jnp.maximum(1.25 * next(draw) - 0.25, 0) * MAX_SLOPE_DEG, compass()
    relief = jnp.concatenate([jnp.sin(jnp.radians(slope))[None], -uphill * (slope > 0)])
    relief = jnp.where(plane, relief, channels[..., 1:4])
    upslope = jnp.where(plane, (uphill * slope / 90)[:, None, None], upslope)
    elevation = channels[..., :1] - channels[0, 0, 0] + 0.8 * next(draw)
    canopy = jnp.where(plane, channels[0, 0, 4:], channels[..., 4:]) * (next(draw) < 0.8)

    row_of_code = np.full(FUEL_ROWS, -1)
    row_of_code[codes.clip(max=FUEL_ROWS - 1)] = np.arange(len(codes))
    rows = jnp.where(plane, 0, jnp.asarray(row_of_code)[fuel])
    shift = (next(draw) * len(codes)).astype(jnp.int32) * (plane | (next(draw) < 0.7))
    swapped = (rows + shift) % len(codes)
    unmapped = (next(draw) < 0.2) | (fuel == NO_FUEL_LAYER).any()
    fuel = jnp.where(rows < 0, fuel, jnp.asarray(codes.clip(max=FUEL_ROWS - 1))[swapped])
    fuel = jnp.where(unmapped, NO_FUEL_LAYER, fuel)
    swapped = jnp.where(unmapped, row_of_code[STAND_IN_FUEL], swapped)[core, core]

    hidden = jnp.stack([next(draw), next(draw), next(draw)]) < jnp.where(next(draw) < 0.25 + 0.5 * unmapped, 0.7, 0)
    absent = jnp.maximum(absent, hidden)
    canopy *= 1 - absent
    wind_absent, heading = next(draw) < 0.15 + 0.35 * unmapped, compass()
    wind = heading * MAX_WIND_MS * next(draw) ** 1.5
    shelter = 1 - CANOPY_SHELTER * canopy[core, core, 1]

    def wanted(fuel: jax.Array, shelter: jax.Array, upslope: jax.Array) -> jax.Array:
        stand_ins = STAND_IN_WIND_MS * jnp.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        winds = jnp.where(wind_absent, stand_ins, wind)
        return jax.vmap(lambda wind: suggested_log_rates(*head_fire(fuel, wind * shelter, upslope * 90)))(winds).mean(0)

    cells = jax.vmap(jax.vmap(wanted, (0, 0, 1), 1), (0, 0, 1), 1)(swapped, shelter, upslope)
    # A rate is half the sending cell's and half the receiving one's.
    target = jnp.stack([(at_neighbours(field)[index] + field[1:-1, 1:-1]) / 2 for index, field in enumerate(cells)])
    channels = jnp.concatenate([elevation, relief, canopy], axis=-1)
    terrain = Terrain(channels, fuel, absent, upslope, burnable | plane | unmapped)
    return terrain, Weather(wind * ~wind_absent, wind_absent, jnp.ones(())), target
