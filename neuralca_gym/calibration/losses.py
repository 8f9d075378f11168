"""The paper's loss, on a whole grid."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from neuralca_gym.model.rates import at_neighbours

CLIP = 1e-7
RING_WEIGHT = 10.0
POOL = 3


class PaperLoss(NamedTuple):
    bce: jax.Array
    mse: jax.Array
    pooled_mse: jax.Array
    area: jax.Array
    iou: jax.Array  # 1 - soft IoU

    @property
    def total(self) -> jax.Array:
        return 0.5 * self.bce + 0.1 * self.mse + 0.1 * self.pooled_mse + 0.5 * self.area + 4 * self.iou


def paper_loss(p_fire: jax.Array, burned: jax.Array) -> PaperLoss:
    """One day's terms. Both are (rows, columns), and `burned` is boolean."""
    target = burned.astype(jnp.float32)
    ring = jnp.stack(at_neighbours(jnp.pad(burned, 1))).any(axis=0) & ~burned
    clipped = jnp.clip(p_fire, CLIP, 1 - CLIP)
    cross_entropy = -jnp.log(jnp.where(burned, clipped, 1 - clipped))
    error = p_fire - target
    rows, columns = (side // POOL for side in error.shape)
    pooled = error[: rows * POOL, : columns * POOL].reshape(rows, POOL, columns, POOL).mean(axis=(1, 3))
    overlap = (p_fire * target).sum()
    return PaperLoss(
        bce=(jnp.where(ring, RING_WEIGHT, 1) * cross_entropy).mean(),
        mse=(error**2).mean(),
        pooled_mse=(pooled**2).sum() / max(pooled.size, 1),
        area=abs(error.sum()) / target.sum(),
        iou=1 - overlap / (p_fire.sum() + target.sum() - overlap),
    )
