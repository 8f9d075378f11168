"""The agents that `neuralca evaluate` and `neuralca demo` take by name or by path."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neuralca_gym.adapters.runner import Runner
from neuralca_gym.baselines.agent import Agent, Policy
from neuralca_gym.baselines.heuristic import heuristic_batch
from neuralca_gym.baselines.planner import planner
from neuralca_gym.baselines.saved import load_saved
from neuralca_gym.errors import InputError
from neuralca_gym.task.actions import CHOICES, action_shape


def _stand_by(runner: Runner, seeds: Sequence[int]) -> Policy:
    return lambda observation, running: np.zeros((runner.count, *action_shape(runner.task.rules)))


def _at_random(runner: Runner, seeds: Sequence[int]) -> Policy:
    """Each episode has its own generator, so its actions do not depend on the batch that it runs in."""
    generators, rules = [np.random.default_rng(seed) for seed in seeds], runner.task.rules

    def draw(generator: np.random.Generator) -> np.ndarray:
        shape = action_shape(rules)
        return (
            generator.integers(CHOICES, size=shape) if rules.actions == "divisions" else generator.uniform(-1, 1, shape)
        )

    return lambda observation, running: np.stack([draw(generator) for generator in generators])


def _anchor_and_flank(runner: Runner, seeds: Sequence[int]) -> Policy:
    return lambda observation, running: np.asarray(heuristic_batch(observation["vector"], runner.task.rules))


BASELINES = {
    "none": Agent("none", _stand_by),
    "random": Agent("random", _at_random),
    "heuristic": Agent("heuristic", _anchor_and_flank, "divisions"),
    "planner": Agent("planner", planner, "divisions"),
}


def load_agent(name: str | Path) -> Agent:
    """A baseline by its name, or a saved agent by its path."""
    if baseline := BASELINES.get(str(name).strip().lower()):
        return baseline
    path = Path(name).expanduser()
    if path.is_file():
        return load_saved(path)
    if inside := sorted(path.glob("agent.*")):
        raise InputError(f"{name} is a folder. Give the agent's file, {inside[0]}.")
    raise InputError(f"Unknown agent {str(name)!r}. Choose from {', '.join(BASELINES)}, or give a saved agent's path.")
