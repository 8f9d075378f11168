"""SAC from stable-baselines3 on the continuous "segments" actions.

Example: python agents/sac.py --seed 0
"""

from common import Run, launch
from common_sb3 import CHECKPOINT, learn
from stable_baselines3 import SAC
from stable_baselines3.common.vec_env import VecExtractDictObs

import neuralca_gym


def train(run: Run) -> None:
    envs = neuralca_gym.make_sb3_vec(neuralca_gym.SUPPRESSION, 8, task=run.task, actions="segments")
    model = SAC(
        "MlpPolicy",
        VecExtractDictObs(envs, "vector"),
        policy_kwargs={"net_arch": [128, 128]},
        learning_rate=1e-3,
        buffer_size=200_000,
        learning_starts=min(1000, run.steps // 4),
        batch_size=128,
        ent_coef="auto_0.005",  # a day's reward is about -0.1, and there are 20 entries' worth of entropy
        tau=0.02,
        seed=run.seed,
    )
    learn(model, run)


if __name__ == "__main__":
    launch(train, 40_000, CHECKPOINT)
