"""Wrappers for agents that cannot take the environments' own spaces."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from neuralca_gym.errors import InputError


class DiscreteOrders(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """A Discrete action space for DQN: each step gives one resource its order, and the day runs after the last.

    Every combination of orders stays possible. The observation gains "orders": for each resource, a one-hot of
    today's order, or zeros while it has none. Steps within a day have reward 0.
    """

    def __init__(self, env: gym.Env) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        if not isinstance(env.action_space, spaces.MultiDiscrete) or not isinstance(env.observation_space, spaces.Dict):
            raise InputError('DiscreteOrders needs an environment with actions="divisions" and its Dict observation.')
        self._shape = len(env.action_space.nvec), int(env.action_space.nvec[0])
        self.action_space = spaces.Discrete(self._shape[1])
        orders = spaces.Box(0, 1, (self._shape[0] * self._shape[1],), np.float32)
        self.observation_space = spaces.Dict({**env.observation_space, "orders": orders})
        self._orders: list[int] = []

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._morning, self._info = self.env.reset(seed=seed, options=options)
        self._orders = []
        return self._observation(), dict(self._info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise InputError(f"action = {action!r}: it must be a whole number from 0 to {self._shape[1] - 1}.")
        self._orders.append(int(action))
        if len(self._orders) < self._shape[0]:
            unrewarded = {name: 0.0 if name.startswith("reward_") else value for name, value in self._info.items()}
            return self._observation(), 0.0, False, False, unrewarded
        orders, self._orders = np.array(self._orders), []
        self._morning, reward, terminated, truncated, self._info = self.env.step(orders)
        return self._observation(), reward, terminated, truncated, dict(self._info)

    def action_masks(self) -> NDArray[np.bool_]:
        """(17,) for the resource whose turn it is."""
        return self.env.get_wrapper_attr("action_masks")().reshape(self._shape)[len(self._orders)]

    def _observation(self) -> dict[str, np.ndarray]:
        given = np.zeros(self._shape, np.float32)
        given[range(len(self._orders)), self._orders] = 1
        return {**{name: values.copy() for name, values in self._morning.items()}, "orders": given.ravel()}
