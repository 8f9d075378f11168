"""Agents on the same seeded episodes, with bootstrap intervals."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.adapters.runner import Mask, Report, Runner
from neuralca_gym.adapters.spaces import checked_actions
from neuralca_gym.baselines.agents import Agent
from neuralca_gym.task.task import Task

BATCH_CELLS = 64 * 128 * 128
RESAMPLES = 2000
FINALS = ("burned_ha", "values_lost", "cost_usd", "contained", "escaped")

Episodes = dict[str, NDArray[np.float64]]  # "return", "days" and FINALS, with an entry for each seed


def play(agent: Agent, task: Task, seeds: Sequence[int]) -> Iterator[tuple[Runner, Report, Mask]]:
    """An episode for each seed, side by side. Yields after the reset and each day, with the episodes that stepped."""
    if agent.actions not in (None, task.rules.actions):
        task = task.replace(rules=task.rules.model_copy(update={"actions": agent.actions, "relaxed": False}))
    runner = Runner(task, len(seeds))
    runner.reset(seeds)
    policy, report = agent.policy_for(runner, seeds), runner.report()
    running = np.ones(len(seeds), bool)
    yield runner, report, ~running
    while running.any():
        runner.step(checked_actions(policy(report.observation, running), task.rules, running.shape), running)
        report = runner.report()
        yield runner, report, running
        running = running & ~(report.terminated | report.truncated)


def evaluate(agent: Agent, task: Task, seeds: Sequence[int], progress: Callable[[int], None] | None = None) -> Episodes:
    """`progress` is told how many episodes have just ended."""
    size = max(1, BATCH_CELLS // (task.grid[0] * task.grid[1]))
    batches = []
    for first in range(0, len(seeds), size):
        returns: Any = 0
        for _, report, stepped in play(agent, task, seeds[first : first + size]):
            returns += report.reward * stepped
            if progress:
                progress(int((stepped & (report.terminated | report.truncated)).sum()))
        batches.append({"return": returns, "days": report.info["day"], **{name: report.info[name] for name in FINALS}})
    return {name: np.concatenate([batch[name] for batch in batches], dtype=float) for name in batches[0]}


def summarise(episodes: Episodes, reference: Episodes) -> dict[str, Any]:
    """Means, the share of the reference's loss that is saved, and 95% intervals that resample the seeds in pairs."""
    count, generator = len(episodes["return"]), np.random.default_rng(0)
    table = np.stack([*episodes.values(), reference["return"]])

    def statistics(columns: np.ndarray) -> np.ndarray:
        *means, reference_return = columns.mean(axis=1)
        return np.array([*means, 1 - means[0] / reference_return if reference_return else 0])

    resampled = [statistics(table[:, generator.integers(count, size=count)]) for _ in range(RESAMPLES)]
    names, intervals = [*episodes, "saved"], np.percentile(resampled, [2.5, 97.5], axis=0).T.tolist()
    means = dict(zip(names, statistics(table).tolist(), strict=True))
    return means | {"episodes": count, "intervals": dict(zip(names, intervals, strict=True))}
