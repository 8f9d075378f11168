"""A policy network for "divisions", in Flax. `agents/ppo_jax.py` trains it, and a saved .npz agent holds its weights.

Every division shares the weights, so what is learned on one side of a fire holds on all of them. Resources choose in
turn, each seeing the orders before its own, and those of a kind share their weights, so it commands any roster.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.task.actions import CHOICES, action_shape
from neuralca_gym.task.config import Rules
from neuralca_gym.task.edge import DIVISIONS, HEADINGS
from neuralca_gym.task.observation import VECTOR_SIZE, action_mask, division_features, general_features
from neuralca_gym.task.resources import KINDS, roster

COUNT = len(DIVISIONS)
TURNS = ("dozers", "crews", "tankers", "helicopters")  # aircraft choose last, to support those on the ground
FORBIDDEN = -1e9  # the logit of a masked choice


def turns(rules: Rules) -> list[int]:
    """The resources' indices, in the order in which they choose."""
    kinds = roster(rules)
    return sorted(range(len(kinds)), key=lambda index: TURNS.index(kinds[index]))


def division_table(vector: Any) -> Any:
    """(..., 8, features) the vector as each division sees it, with no compass direction left. NumPy in, NumPy out."""
    xp = vector.__array_namespace__()
    general = {name: value[..., None] for name, value in general_features(vector).items()}
    features, (east, north) = division_features(vector), HEADINGS.T
    wind = features.pop("wind")
    columns = [
        *(xp.log1p(2 * feature) for feature in features.values()),
        *(1 / xp.maximum(days, 1) for name, days in features.items() if name.endswith("_days")),  # done in a day
        features["edge"] > 0,
        wind,
        general["last_wind_east"] * east + general["last_wind_north"] * north,
        xp.hypot(general["wind_east"], general["wind_north"]),
        xp.log1p(4 * general["dryness"]),
        xp.log1p(2 * (general["width"] * east**2 + general["height"] * north**2)),
        abs(2 * east * north),  # 1 towards the map's corners
    ]
    return xp.stack(xp.broadcast_arrays(*columns), axis=-1, dtype=xp.float32)


def beside(table: jax.Array) -> jax.Array:
    """The sum over each division's two neighbours, which a mirror leaves alone."""
    return jnp.roll(table, 1, axis=-2) + jnp.roll(table, -1, axis=-2)


class Ring(nn.Module):
    """From (..., 8, features) to (..., 8, width). In each layer a division hears its neighbours and the whole fire."""

    width: int = 48
    depth: int = 2

    @nn.compact
    def __call__(self, table: jax.Array) -> jax.Array:
        hidden = nn.relu(nn.Dense(self.width)(table))
        for _ in range(self.depth):
            near = nn.Dense(self.width)(jnp.concatenate([hidden, beside(hidden) / 2], axis=-1))
            whole = nn.Dense(self.width)(hidden.mean(axis=-2, keepdims=True))
            hidden += nn.relu(nn.LayerNorm()(near + whole))
        return hidden


class Commander(nn.Module):
    rules: Rules
    head_width: int = 32

    @nn.compact
    def __call__(self, vector: jax.Array, orders: jax.Array) -> jax.Array:
        """(..., resources, 17) each resource's log probabilities, given those of `orders` that come before its turn."""
        kinds = np.array([KINDS.index(kind) for kind in roster(self.rules)])
        turn = np.argsort(turns(self.rules))
        earlier_of_kind = (turn[None] < turn[:, None])[..., None] * np.eye(len(KINDS), dtype=np.float32)[kinds]
        chosen = jax.nn.one_hot(orders, CHOICES)[..., 1:].reshape(*orders.shape, 2, COUNT)
        given = jnp.einsum("rek,...etd->...rdkt", earlier_of_kind, chosen).reshape(*orders.shape, COUNT, -1)

        seen = nn.DenseGeneral((len(KINDS), self.head_width))(Ring()(division_table(vector)))
        hidden = jnp.stack([seen[..., kind, :] for kind in kinds], axis=-3)  # (..., resources, 8, head_width)
        hidden = nn.relu(hidden + nn.Dense(self.head_width)(jnp.concatenate([given, beside(given)], axis=-1)))
        hidden = nn.relu(nn.Dense(self.head_width)(hidden))
        output = nn.Dense(3, kernel_init=nn.initializers.normal(0.01))(hidden)
        logits = jnp.concatenate([output[..., 0].mean(axis=-1, keepdims=True), output[..., 1], output[..., 2]], axis=-1)
        return nn.log_softmax(jnp.where(action_mask(vector, self.rules), logits, FORBIDDEN))

    @nn.nowrap
    def initial(self, key: jax.Array) -> Any:
        """Untrained weights."""
        return self.init(key, jnp.zeros(VECTOR_SIZE), jnp.zeros(action_shape(self.rules), jnp.int32))

    @nn.nowrap
    def decide(self, params: Any, vector: jax.Array, key: jax.Array | None = None) -> jax.Array:
        """The action for one vector: drawn with a key, the likeliest without."""
        orders = jnp.zeros(action_shape(self.rules), jnp.int32)
        noise = 0 if key is None else jax.random.gumbel(key, (len(orders), CHOICES))
        for index in turns(self.rules):
            log_probabilities: Any = self.apply(params, vector, orders)
            orders = orders.at[index].set((log_probabilities + noise)[index].argmax())
        return orders
