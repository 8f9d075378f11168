"""PPO from stable-baselines3, with an MLP on the division features.

Example: python agents/ppo_mlp.py --seed 0
"""

from common import Run, launch
from common_sb3 import CHECKPOINT, imitate_heuristic, learn
from stable_baselines3 import PPO
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecExtractDictObs

import neuralca_gym
from neuralca_gym.baselines.sb3_policy import DivisionPolicy
from neuralca_gym.task.config import load_config
from neuralca_gym.task.resources import KINDS


def train(run: Run) -> None:
    config = load_config(run.task, actions="divisions")
    envs = VecExtractDictObs(neuralca_gym.make_sb3_vec(neuralca_gym.SUPPRESSION, 64, task=config), "vector")
    model = PPO(
        DivisionPolicy,  # one MLP for all eight divisions, with the action masks built in
        envs,
        policy_kwargs={"counts": {kind: getattr(config, kind).count for kind in KINDS}},
        learning_rate=LinearSchedule(1e-3, 5e-5, 1),
        n_steps=16,
        batch_size=128,
        n_epochs=4,
        gamma=1,  # the score is the undiscounted loss
        gae_lambda=0.5,
        clip_range=0.3,
        ent_coef=0.005,
        seed=run.seed,
    )
    if not run.resume:
        imitate_heuristic(model, run, steps=run.steps // 16, epochs=8)
    learn(model, run)


if __name__ == "__main__":
    launch(train, 160_000, CHECKPOINT)
