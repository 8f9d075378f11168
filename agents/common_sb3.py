"""What the stable-baselines3 scripts share: the training loop with its checks, and a warm start from the heuristic."""

from typing import Any

import jax
import numpy as np
import torch
from common import Run
from stable_baselines3 import PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm

from neuralca_gym.baselines.heuristic import heuristic_batch
from neuralca_gym.baselines.saved import damage_reported
from neuralca_gym.baselines.sb3_agent import sb3_agent
from neuralca_gym.files import replacing
from neuralca_gym.task.config import load_config

CHECKPOINT = "checkpoint.zip"
STAND_BY_SHARE = 0.2  # of the imitated orders, so that PPO still tries saving the money
LARGE = ["_last_obs", "_last_original_obs"]  # a saved model does not need these

torch.set_num_threads(1)  # the networks are small, and the environments use every core


class Checks(BaseCallback):
    """Evaluates and saves between rollouts."""

    def __init__(self, run: Run, steps_done: int) -> None:
        super().__init__()
        self.run, self.checked_at = run, steps_done

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        if self.run.check_due(self.checked_at, self.model.num_timesteps):
            self._check()

    def _on_training_end(self) -> None:
        self._check()

    def _check(self) -> None:
        self.checked_at = steps = self.model.num_timesteps
        self.logger.record("eval/mean_reward", self.run.validate(sb3_agent("agent", self.model.policy), steps))
        self.logger.dump(steps)
        save(self.model, self.run, CHECKPOINT)


def learn(model: BaseAlgorithm, run: Run) -> None:
    """Train `model`, or the run's checkpoint in its place, and write agent.zip."""
    if run.resume:
        with damage_reported(run.out / CHECKPOINT):
            model = type(model).load(run.out / CHECKPOINT, model.get_env())
        if isinstance(model, OffPolicyAlgorithm):
            model.learning_starts += model.num_timesteps  # the replay buffer is not saved, so it fills again first
    if model.num_timesteps < run.steps:
        model.set_logger(configure(str(run.out / "tensorboard"), ["tensorboard"]))
        model.set_random_seed(run.episode_seed(model.num_timesteps))
        checks = Checks(run, model.num_timesteps)
        model.learn(run.steps - model.num_timesteps, checks, reset_num_timesteps=False, progress_bar=True)
        model.logger.close()
    for module in model.policy.modules():
        if hasattr(module, "optimizer") and module.optimizer:
            module.optimizer.state.clear()  # two thirds of the file, and only a resume needs it
    save(model, run, "agent.zip")
    print(f"Wrote {run.out / 'agent.zip'}. Pass it to `neuralca evaluate` or `neuralca demo`.")


def save(model: BaseAlgorithm, run: Run, name: str) -> None:
    with replacing(run.out / name) as unfinished:
        model.save(unfinished, exclude=LARGE)


def imitate_heuristic(model: PPO, run: Run, steps: int, epochs: int) -> None:
    """Fit the policy to `steps` of the heuristic's play. They count towards the run's steps."""
    envs, rules = model.get_env(), load_config(run.task).rules
    envs.seed(run.episode_seed(0))
    observation: Any = envs.reset()
    lessons = []
    while model.num_timesteps < steps:
        vectors = observation["vector"] if isinstance(observation, dict) else observation
        orders = np.asarray(heuristic_batch(vectors, rules))
        lessons.append((observation, orders))
        observation, *_ = envs.step(orders)
        model.num_timesteps += envs.num_envs

    seen, ordered = jax.tree.map(lambda *days: np.concatenate(days), *lessons)
    optimiser, generator = torch.optim.Adam(model.policy.parameters(), 2e-3), np.random.default_rng(run.seed)
    for _ in range(epochs):
        labels = torch.tensor(ordered * (generator.random(ordered.shape) > STAND_BY_SHARE), device=model.device)
        for rows in np.array_split(generator.permutation(len(ordered)), max(1, len(ordered) // 128)):
            inputs, _ = model.policy.obs_to_tensor(jax.tree.map(lambda part, rows=rows: part[rows], seen))
            likelihood = model.policy.get_distribution(inputs).log_prob(labels[rows])
            optimiser.zero_grad()
            (-likelihood.mean()).backward()
            optimiser.step()
