"""What `evaluate` plays."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neuralca_gym.adapters.runner import Mask, Runner
from neuralca_gym.task.observation import Observation

# From a batch of observations, and which of its episodes still run, to a batch of actions
Policy = Callable[[Observation, Mask], np.ndarray]


class Agent(NamedTuple):
    name: str
    policy_for: Callable[[Runner, Sequence[int]], Policy]  # given the episodes that it will play, and their seeds
    actions: str | None = None  # the action space that it needs, if it minds
