"""DQN from stable-baselines3. Through DiscreteOrders a step is one resource's order, so five steps make a day.

Example: python agents/dqn.py --seed 0
"""

import gymnasium as gym
from common import Run, launch
from common_sb3 import CHECKPOINT, learn
from gymnasium.wrappers import FilterObservation
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env

import neuralca_gym
from neuralca_gym.wrappers import DiscreteOrders


def train(run: Run) -> None:
    def make() -> gym.Env:
        env = DiscreteOrders(gym.make(neuralca_gym.SUPPRESSION, task=run.task, actions="divisions"))
        return FilterObservation(env, ["vector", "orders"])  # maps would fill the replay buffer

    model = DQN(
        "MultiInputPolicy",
        make_vec_env(make, 8),
        policy_kwargs={"net_arch": [128, 128]},
        learning_rate=5e-4,
        buffer_size=200_000,
        learning_starts=min(2000, run.steps // 4),
        batch_size=128,
        train_freq=2,
        gamma=0.998,
        target_update_interval=1000,
        exploration_fraction=0.3,
        seed=run.seed,
    )
    learn(model, run)


if __name__ == "__main__":
    launch(train, 160_000, CHECKPOINT)
