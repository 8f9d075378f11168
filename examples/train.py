"""Train stable-baselines3's stock PPO and score it: python examples/train.py [STEPS]. agents/ has stronger recipes."""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecExtractDictObs

import neuralca_gym


def make(split: str) -> VecExtractDictObs:
    return VecExtractDictObs(neuralca_gym.make_sb3_vec(neuralca_gym.SUPPRESSION, 8, seed=0, split=split), "vector")


model = PPO("MlpPolicy", make("train"), n_steps=32, gamma=1, seed=0)
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
model.save("ppo.zip")  # for `neuralca evaluate ppo.zip` and `neuralca demo ppo.zip`
print(f"Mean return {evaluate_policy(model, make('test'), n_eval_episodes=16)[0]:.2f}")
