"""A stable-baselines3 policy as an Agent. Its spaces say what it sees and how it acts."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file

from neuralca_gym.adapters.runner import Mask, Runner
from neuralca_gym.adapters.spaces import action_space, observation_space
from neuralca_gym.baselines.agent import Agent, Policy
from neuralca_gym.errors import InputError
from neuralca_gym.task.actions import CHOICES
from neuralca_gym.task.config import Rules
from neuralca_gym.task.observation import Observation, action_mask
from neuralca_gym.task.resources import roster


def load_sb3(path: Path) -> Agent:
    """The policy of any algorithm's saved model. This unpickles the file."""
    with path.open("rb") as file:
        data, params, _ = load_from_zip_file(file, device="cpu")
    assert data is not None
    settings = data["policy_kwargs"]
    if issubclass(data["policy_class"], ActorCriticPolicy):
        settings = {"use_sde": data["use_sde"], **settings}
    network = data["policy_class"](data["observation_space"], data["action_space"], lambda _: 0.0, **settings)
    network.load_state_dict(params["policy"])
    return sb3_agent(path.name, network)


def sb3_agent(name: str, network: BasePolicy) -> Agent:
    """It may see the whole observation or parts of it, and may act through `wrappers.DiscreteOrders`."""
    seen, in_turn = network.observation_space, isinstance(network.action_space, spaces.Discrete)
    offered = {key: space.shape for key, space in observation_space().items()}
    if isinstance(seen, spaces.Dict):
        wanted = {key: space.shape for key, space in seen.items() if not (in_turn and key == "orders")}
    else:
        wanted = {"vector" if seen.shape == offered["vector"] else "map": seen.shape}
    if not wanted.items() <= offered.items() or (in_turn and "orders" not in getattr(seen, "spaces", ())):
        raise InputError(
            f"{name} was trained on other observations, {seen}. It can be evaluated only if it takes the environment's "
            "Dict, its vector or its map, or the Dict of DiscreteOrders."
        )
    masked = "action_masks" in inspect.signature(network.predict).parameters  # sb3-contrib's MaskablePPO

    def policy_for(runner: Runner, seeds: Sequence[int]) -> Policy:
        rules, memory = runner.task.rules, None
        _check_roster(name, network, rules)

        def predict(observation: Observation, resources: int | slice) -> np.ndarray:
            nonlocal memory  # of a recurrent policy
            parts: Any = {key: observation[key] for key in getattr(seen, "spaces", wanted)}
            masks = {"action_masks": action_mask(observation["vector"], rules)[:, resources]} if masked else {}
            inputs = parts if isinstance(seen, spaces.Dict) else parts.popitem()[1]
            actions, memory = network.predict(inputs, memory, deterministic=True, **masks)
            return actions

        def one_order_at_a_time(observation: Observation, running: Mask) -> np.ndarray:
            given = np.zeros((runner.count, len(roster(rules)), CHOICES), np.float32)
            for resource in range(given.shape[1]):
                orders = predict(observation | {"orders": given.reshape(runner.count, -1)}, resource)
                given[range(runner.count), resource, orders] = 1
            return given.argmax(axis=2)

        return one_order_at_a_time if in_turn else lambda observation, running: predict(observation, slice(None))

    return Agent(name, policy_for, "segments" if isinstance(network.action_space, spaces.Box) else "divisions")


def _check_roster(name: str, network: BasePolicy, rules: Rules) -> None:
    resources, seen = len(roster(rules)), network.observation_space
    if isinstance(seen, spaces.Dict) and "orders" in seen.spaces:
        fits = network.action_space == spaces.Discrete(CHOICES) and seen["orders"].shape == (resources * CHOICES,)
    else:
        fits = network.action_space == action_space(rules)
    if not fits:
        raise InputError(
            f"{name} was not trained to command this task's {resources} resources. Give the task that it was trained "
            "on, or train it on this one."
        )
