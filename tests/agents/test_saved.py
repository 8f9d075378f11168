from pathlib import Path

import jax
import numpy as np
import pytest

from neuralca_gym import SUPPRESSION, InputError
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import load_agent
from neuralca_gym.baselines.commander import Commander
from neuralca_gym.baselines.evaluation import evaluate
from neuralca_gym.baselines.saved import commander_agent, save_commander
from neuralca_gym.model.storage import BUNDLED
from neuralca_gym.task.config import Rules

TRAINED = Path(__file__).parents[2] / "agents/trained"


def mean_return(agent, episodes, **settings):
    return evaluate(agent, build_world(SUPPRESSION, **settings).task, range(episodes))["return"].mean()


@pytest.fixture(scope="module")
def params():
    return Commander(Rules()).initial(jax.random.key(0))


def test_the_best_trained_agent_beats_the_heuristic():
    best, heuristic = (mean_return(load_agent(name), 128) for name in (TRAINED / "ppo_jax_0/agent.npz", "heuristic"))
    assert best > 0.9 * heuristic


@pytest.mark.parametrize("name", ["ppo_mlp", "ppo_cnn", "sac", "dqn"])
def test_each_stable_baselines_agent_plays(name):
    assert -20 < mean_return(load_agent(TRAINED / f"{name}_0/agent.zip"), 2) < 0


def test_a_saved_commander_plays_as_it_did(params, tmp_path):
    save_commander(params, tmp_path / "agent.npz")
    assert mean_return(load_agent(tmp_path / "agent.npz"), 3) == mean_return(commander_agent("live", params), 3)


def test_an_agent_for_another_roster_is_refused():
    with pytest.raises(InputError, match="6 resources"):
        mean_return(load_agent(TRAINED / "ppo_mlp_0/agent.zip"), 1, crews={"count": 3})


def test_weights_that_are_not_finite_replace_nothing(params, tmp_path):
    path = tmp_path / "agent.npz"
    save_commander(params, path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="not finite"):
        save_commander(jax.tree.map(lambda array: array * np.nan, params), path)
    assert path.read_bytes() == before


def test_wrong_files_are_named(params, tmp_path):
    save_commander(params, tmp_path / "agent.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "agent.npz").read_bytes()[:2000])
    np.savez(tmp_path / "newer.npz", agent_format=99)
    messages = {"cut.npz": "damaged", "newer.npz": "Upgrade", BUNDLED: "--model", ".": "is a folder"}
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            load_agent(tmp_path / name)
