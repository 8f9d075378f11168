"""DQN from stable-baselines3. Through DiscreteOrders a step is one resource's order, so five steps make a day.

Example: python agents/dqn.py --seed 0
"""

from typing import Any

import gymnasium as gym
import numpy as np
from common import Run, launch
from common_sb3 import CHECKPOINT, learn
from gymnasium.wrappers import FilterObservation
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env

import neuralca_gym
from neuralca_gym.baselines.heuristic import heuristic_batch
from neuralca_gym.baselines.sb3_policy import DivisionQPolicy
from neuralca_gym.task.config import load_config
from neuralca_gym.task.observation import action_mask
from neuralca_gym.task.resources import KINDS
from neuralca_gym.wrappers import DiscreteOrders

RANDOM_SHARE = 0.15  # of the orders that are not the heuristic's


class GuidedDQN(DQN):
    """Explores with the heuristic's orders, since random ones almost never contain a fire."""

    def _sample_action(self, learning_starts: int, action_noise: Any = None, n_envs: int = 1) -> tuple[Any, Any]:
        seen: Any = self._last_obs
        draw = self.action_space.np_random.random
        rules, due = self.policy.rules, (range(n_envs), seen["orders"].sum(axis=1).astype(int))
        allowed = action_mask(seen["vector"], rules)[due]
        at_random = (draw(allowed.shape) * allowed).argmax(axis=1)
        own = np.where(draw(n_envs) < RANDOM_SHARE, at_random, self.policy.predict(seen)[0])
        advised = np.asarray(heuristic_batch(seen["vector"], rules))[due]
        orders = np.where(draw(n_envs) < self.exploration_rate, advised, own)
        return orders, orders


def train(run: Run) -> None:
    config = load_config(run.task, actions="divisions")

    def make() -> gym.Env:
        env = DiscreteOrders(gym.make(neuralca_gym.SUPPRESSION, task=config))
        return FilterObservation(env, ["vector", "orders"])  # maps would fill the replay buffer

    model = GuidedDQN(
        DivisionQPolicy,  # one MLP for all eight divisions, with the action masks built in
        make_vec_env(make, 8),
        policy_kwargs={"counts": {kind: getattr(config, kind).count for kind in KINDS}},
        learning_rate=5e-4,
        buffer_size=200_000,
        learning_starts=min(2000, run.steps // 4),
        batch_size=128,
        train_freq=2,
        gamma=0.99,
        target_update_interval=400,
        exploration_initial_eps=0.9,
        exploration_final_eps=0.3,
        exploration_fraction=1,
        seed=run.seed,
    )
    learn(model, run)


if __name__ == "__main__":
    launch(train, 400_000, CHECKPOINT)
