"""Trained agents on disk: our versioned .npz, which holds no pickle, and stable-baselines3's .zip, which is one."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict

from neuralca_gym.adapters.runner import Runner
from neuralca_gym.baselines.agent import Agent, Policy
from neuralca_gym.baselines.commander import Commander
from neuralca_gym.errors import InputError, MissingExtraError, import_extra
from neuralca_gym.limits import MAX_WEIGHTS_BYTES, check_limit
from neuralca_gym.model.storage import save_params
from neuralca_gym.task.config import Rules

FORMAT_VERSION = 1


def commander_agent(name: str, params: Any) -> Agent:
    """The agent that takes a Commander's likeliest orders."""

    def policy_for(runner: Runner, seeds: Sequence[int]) -> Policy:
        return lambda observation, running: np.asarray(_decide(params, observation["vector"], runner.task.rules))

    return Agent(name, policy_for, "divisions")


@partial(jax.jit, static_argnames="rules")
def _decide(params: Any, vectors: jax.Array, rules: Rules) -> jax.Array:
    return jax.vmap(partial(Commander(rules).decide, params))(vectors)


def save_commander(params: Any, path: str | Path) -> None:
    save_params(params, path, agent_format=FORMAT_VERSION)


def load_saved(path: Path) -> Agent:
    """Of either kind. What the file holds decides which, not its name."""
    with damage_reported(path):
        with zipfile.ZipFile(path) as archive:
            names, unpacked = archive.namelist(), sum(entry.file_size for entry in archive.infolist())
        if "agent_format.npy" in names:
            check_limit(f"{path}: unpacked bytes", unpacked, MAX_WEIGHTS_BYTES)
            return commander_agent(path.name, _read_commander(path))
        if {"data", "policy.pth"} <= set(names):
            import_extra("stable_baselines3", "sb3")
            from neuralca_gym.baselines.sb3_agent import load_sb3

            return load_sb3(path)
    advice = "It looks like a fire model: pass it as --model." if "settings.npy" in names else ""
    raise InputError(f"{path} holds no agent. {advice or 'Give a .npz or .zip that a script in agents/ wrote.'}")


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into an InputError."""
    try:
        yield
    except (InputError, MissingExtraError, PermissionError):
        raise
    except Exception as error:  # unpickling can raise anything
        raise InputError(
            f"{path} is damaged, or is no agent for this task ({error!s:.200}). Train it again."
        ) from error


def _read_commander(path: Path) -> Any:
    with np.load(path, allow_pickle=False) as stored:
        version = int(stored["agent_format"])
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has agent format {version}, newer than {FORMAT_VERSION}. Upgrade neuralca-gym.")
        blank = flatten_dict(jax.eval_shape(Commander(Rules()).initial, jax.random.key(0)), sep="/")
        arrays = {name: stored[name].astype(np.float32) for name in blank}
    for name, array in arrays.items():
        if array.shape != blank[name].shape or not np.isfinite(array).all():
            raise ValueError(f"{name} should be finite and of shape {blank[name].shape}")
    return unflatten_dict(arrays, sep="/")
