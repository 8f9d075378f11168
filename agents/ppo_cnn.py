"""PPO from stable-baselines3, with its stock CNN on the map beside the vector.

Example: python agents/ppo_cnn.py --seed 0
"""

from common import Run, launch
from common_sb3 import CHECKPOINT, imitate_heuristic, learn
from stable_baselines3 import PPO
from torch import nn

import neuralca_gym


def train(run: Run) -> None:
    envs = neuralca_gym.make_sb3_vec(neuralca_gym.SUPPRESSION, 32, task=run.task, actions="divisions")
    model = PPO(
        "MultiInputPolicy",
        envs,
        policy_kwargs={
            "features_extractor_kwargs": {"cnn_output_dim": 32},
            "net_arch": {"pi": [256, 128], "vf": [64]},
            "activation_fn": nn.ReLU,
        },
        learning_rate=2e-4,
        n_steps=32,
        batch_size=128,
        n_epochs=2,
        gamma=1,  # the score is the undiscounted loss
        gae_lambda=0.8,
        seed=run.seed,
    )
    if not run.resume:
        imitate_heuristic(model, run, steps=min(run.steps // 2, 24_000), epochs=4)  # 24,000 maps take 0.8 GB
    learn(model, run)


if __name__ == "__main__":
    launch(train, 128_000, CHECKPOINT)
