"""Fit the planner's Prospects to how the heuristic's fires end, on the training landscapes.

Example: python agents/fit_planner.py --episodes 768
"""

import argparse

import jax
import numpy as np
from scipy.optimize import minimize

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import BASELINES
from neuralca_gym.baselines.evaluation import play
from neuralca_gym.baselines.planner import Prospects, danger_signs
from neuralca_gym.task.task import Task

FIRST_SEED = 3_000_000
BATCH = 64


def mornings(task: Task, seeds: range) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each morning of these episodes: its vector, whether the fire went on to escape, and the loss to come."""
    days = [(report, stepped) for _, report, stepped in play(BASELINES["heuristic"], task, seeds)]
    decided = np.stack([stepped for _, stepped in days[1:]])
    vectors = np.stack([report.observation["vector"] for report, _ in days[:-1]])
    rewards = np.stack([report.reward for report, _ in days[1:]]) * decided
    escaped = np.broadcast_to(days[-1][0].info["escaped"], decided.shape)
    return vectors[decided], escaped[decided], -rewards[::-1].cumsum(axis=0)[::-1][decided]


def regress(signs: np.ndarray, outcomes: np.ndarray, logistic: bool) -> np.ndarray:
    """Logistic or log-linear. No weight is negative, so the planner gains nothing by making a fire look worse."""

    def misfit(weights: np.ndarray) -> float:
        linear = signs @ weights
        return ((np.logaddexp(0, linear) if logistic else np.exp(linear)) - outcomes * linear).mean()

    return minimize(misfit, np.zeros(signs.shape[1]), bounds=[(None, None)] + [(0, None)] * (signs.shape[1] - 1)).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=768)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().episodes)

    task = build_world(SUPPRESSION).task
    batches = [mornings(task, seeds[first : first + BATCH]) for first in range(0, len(seeds), BATCH)]
    vectors, escaped, loss = map(np.concatenate, zip(*batches, strict=True))
    signs = np.asarray(jax.jit(jax.vmap(danger_signs))(vectors), float)
    escape, effort = regress(signs, escaped, logistic=True), regress(signs[~escaped], loss[~escaped], logistic=False)
    effort[0] += np.log(task.rules.reward.scale_usd)
    print(Prospects(tuple(escape.round(2).tolist()), tuple(effort.round(2).tolist())))


if __name__ == "__main__":
    main()
