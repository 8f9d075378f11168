"""Each training script, for a few steps."""

import csv
import runpy
import sys
from pathlib import Path

import pytest

from neuralca_gym.baselines.agents import load_agent

AGENTS = Path(__file__).parents[2] / "agents"


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(AGENTS)

    def run(script, steps, *options):
        options = ["--steps", steps, "--out", tmp_path, "--checks", 1, "--check-episodes", 2, *options]
        monkeypatch.setattr(sys, "argv", [script, *map(str, options)])
        runpy.run_path(str(AGENTS / script), run_name="__main__")
        return [int(row["steps"]) for row in csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())]

    return run


@pytest.mark.parametrize(("script", "steps"), [("ppo_cnn.py", 64), ("sac.py", 64), ("dqn.py", 96)])
def test_a_script_writes_an_agent_and_its_logs(train, tmp_path, script, steps):
    assert train(script, steps)[-1] >= steps
    assert load_agent(tmp_path / "agent.zip").actions == ("segments" if script == "sac.py" else "divisions")
    assert list(tmp_path.glob("tensorboard/events.*"))


@pytest.mark.parametrize("script", ["ppo_mlp.py", "ppo_jax.py"])
def test_a_run_resumes_and_is_never_overwritten(train, tmp_path, script):
    first = train(script, 1024)
    with pytest.raises(SystemExit):
        train(script, 1024)
    both = train(script, 2048, "--resume")
    assert both[: len(first)] == first and both[-1] >= 2048
    assert load_agent(next(tmp_path.glob("agent.*"))).actions == "divisions"
