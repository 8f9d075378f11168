"""The physical prior: on small patches of ground, the network's head speeds are drawn towards Rothermel's.

Patches come from real or generated landscapes. Their fuels are shuffled and their winds drawn at random, so that all
40 fuel models meet every wind and slope, and layers are hidden at random, so that an absent layer is a trained state.
"""

from collections.abc import Sequence
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.calibration.rothermel import daily_run_m, head_fire, table
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.limits import MAX_WIND_MS
from neuralca_gym.model.ellipse import fire_ellipse
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.terrain import NO_FUEL_LAYER, Terrain, read_terrain
from neuralca_gym.model.weights import Model

PRETRAINED = Path(__file__).with_name("prior.npz")
SETTINGS = Settings(
    elliptical=True,
    p_continue=0.82,
    hazard_cutoff=1e-6,
    burnout_cutoff=1e-2,
    local_inputs=True,
    wind_channels=0,
    wind_convolved=False,
    trained_for_absent_layers=True,
)
PATCH = 2  # cells a side
MAX_SLOPE_DEG = 45.0
# Assumptions
STAND_IN_FUEL = 122  # GS2, where there is no fuel layer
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
    """Mean squared error in the log of the head's speed, on `count` random variations of `patches`.

    Real relief without a fuel layer weighs `unmapped_weight`: real fires know more of it than the stand-in fuel does.
    """
    pick_key, draw_key = jax.random.split(key)
    picked = jax.random.randint(pick_key, (count,), 0, len(jnp.asarray(patches.fuel)))
    terrain, wind, target, open_to_fires = jax.vmap(_vary)(
        jax.tree.map(lambda field: field[picked], patches), jax.random.uniform(draw_key, (count, 20))
    )

    def log_head(terrain: Terrain, wind: jax.Array) -> jax.Array:
        return jnp.log(fire_ellipse(model.ground(terrain), wind, jnp.array(False)).head)

    weights = jnp.asarray(terrain.burnable) * jnp.where(open_to_fires, unmapped_weight, 1.0)[:, None, None]
    return (weights * (jax.vmap(log_head)(terrain, wind) - target) ** 2).sum() / jnp.maximum(weights.sum(), 1)


def _vary(patch: Terrain, draws: jax.Array) -> tuple[Terrain, jax.Array, jax.Array, jax.Array]:
    """A variation of the patch, its wind, the log head speeds wanted, and whether it is real relief of unknown fuel.

    `draws` are uniform on [0, 1).
    """
    draw = iter(draws)
    channels, fuel, absent, upslope, burnable = map(jnp.asarray, patch[:5])
    codes = table()["codes"]
    core = slice((len(fuel) - PATCH) // 2, (len(fuel) + PATCH) // 2)

    def compass() -> jax.Array:
        angle = 2 * jnp.pi * next(draw)
        return jnp.stack([jnp.cos(angle), jnp.sin(angle)])

    # A plane of one fuel, or the real relief with its fuels swapped for others
    plane, slope, uphill = next(draw) < 0.4, jnp.maximum(1.6 * next(draw) - 0.6, 0) * MAX_SLOPE_DEG, compass()
    relief = jnp.concatenate([jnp.sin(jnp.radians(slope))[None], -uphill * (slope > 0)])
    relief = jnp.where(plane, relief, channels[..., 1:4])
    upslope = jnp.where(plane, (uphill * slope / 90)[:, None, None], upslope)
    height = channels[..., :1] * ~plane
    canopy = jnp.where(plane, channels[0, 0, 4:], channels[..., 4:]) * (next(draw) < 0.8)

    row_of_code = np.full(SETTINGS.fuel_rows, -1)
    row_of_code[codes] = np.arange(len(codes))
    rows = jnp.where(plane, 0, jnp.asarray(row_of_code)[fuel])
    shift = (next(draw) * len(codes)).astype(jnp.int32) * (plane | (next(draw) < 0.7))
    swapped = (rows + shift) % len(codes)
    unmapped = (next(draw) < 0.2) | (fuel == NO_FUEL_LAYER).any()
    fuel = jnp.where(rows < 0, fuel, jnp.asarray(codes)[swapped])
    fuel = jnp.where(unmapped, NO_FUEL_LAYER, fuel)
    swapped = jnp.where(unmapped, row_of_code[STAND_IN_FUEL], swapped)[core, core]

    hidden = jnp.stack([next(draw), next(draw), next(draw)]) < jnp.where(next(draw) < 0.25 + 0.5 * unmapped, 0.7, 0)
    absent = jnp.maximum(absent, hidden)
    canopy *= 1 - absent
    wind = compass() * MAX_WIND_MS * next(draw) ** 3
    shelter = 1 - CANOPY_SHELTER * canopy[core, core, 1]

    def wanted(fuel: jax.Array, shelter: jax.Array, upslope: jax.Array) -> jax.Array:
        return jnp.log(daily_run_m(head_fire(fuel, wind * shelter, upslope * 90)))

    target = jax.vmap(jax.vmap(wanted, (0, 0, 1)), (0, 0, 1))(swapped, shelter, upslope)
    channels = jnp.concatenate([height, relief, canopy], axis=-1)
    terrain = Terrain(channels, fuel, absent, upslope, burnable | plane | unmapped, patch.links, patch.cell_m)
    return terrain, wind, target, unmapped & ~plane
