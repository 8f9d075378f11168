"""MLPs on the division features, for stable-baselines3. They are in the package so that a .zip loads anywhere."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from neuralca_gym.baselines.commander import COUNT, FORBIDDEN, division_table
from neuralca_gym.task.actions import CHOICES
from neuralca_gym.task.config import Rules
from neuralca_gym.task.observation import VECTOR_SIZE, action_mask
from neuralca_gym.task.resources import roster

ADVANTAGE_SCALE = 0.1  # one order matters little beside the state


class DivisionMlp(nn.Module):
    """One MLP, applied to each division with its neighbours and the mean of all. (batch, 8, outputs)"""

    def __init__(self, outputs: int, width: int = 64, extra_features: int = 0) -> None:
        super().__init__()
        features = division_table(np.zeros(VECTOR_SIZE)).shape[-1] + extra_features
        self.alone = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.together = nn.Sequential(
            nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
        )

    def forward(self, table: torch.Tensor) -> torch.Tensor:
        own = self.alone(table)
        whole = own.mean(dim=1, keepdim=True).expand_as(own)
        return self.together(torch.cat([own, own.roll(1, dims=1), own.roll(-1, dims=1), whole], dim=2))


class ActorAndCritic(nn.Module):
    """What stable-baselines3 calls an `mlp_extractor`. The actor's output is already the masked logits."""

    latent_dim_pi, latent_dim_vf = 1, 64

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rules = rules
        self.actor, self.critic = DivisionMlp(3 * len(roster(rules))), DivisionMlp(self.latent_dim_vf)

    def forward(self, vectors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(vectors), self.forward_critic(vectors)

    def forward_actor(self, vectors: torch.Tensor) -> torch.Tensor:
        return _by_choice(self.actor(_table(vectors)), vectors, self.rules).flatten(1)

    def forward_critic(self, vectors: torch.Tensor) -> torch.Tensor:
        return self.critic(_table(vectors)).mean(dim=1)


class DivisionPolicy(ActorCriticPolicy):
    """For PPO or A2C on the observation's vector. `counts` says how many resources of each kind the task has."""

    def __init__(self, *arguments: Any, counts: dict[str, int], **settings: Any) -> None:
        self.rules = _rules_with(counts)
        settings["ortho_init"] = False
        super().__init__(*arguments, **settings)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = ActorAndCritic(self.rules)  # type: ignore[assignment]


class OrderValues(BasePolicy):
    """The value of each choice for the resource whose turn it is: the state's value plus the choice's advantage."""

    def __init__(self, rules: Rules, **spaces: Any) -> None:
        super().__init__(**spaces)
        self.rules, resources = rules, len(roster(rules))
        self.advantages = DivisionMlp(3 * resources, extra_features=2 * resources)
        self.values = DivisionMlp(resources, extra_features=2 * resources)

    def forward(self, observation: Any) -> torch.Tensor:
        vectors, given = observation["vector"], observation["orders"].unflatten(1, (-1, CHOICES))
        sent_here = given[:, :, 1:].reshape(len(given), -1, COUNT).transpose(1, 2)
        table = torch.cat([_table(vectors), sent_here], dim=2)
        values = self.values(table).mean(dim=1)[:, :, None]
        values = values + _by_choice(ADVANTAGE_SCALE * self.advantages(table), vectors, self.rules)
        return values[range(len(given)), given.sum(dim=(1, 2)).long()]

    def _predict(self, observation: Any, deterministic: bool = True) -> torch.Tensor:
        return self(observation).argmax(dim=1)


class DivisionQPolicy(DQNPolicy):
    """For DQN on the vector and the orders of `DiscreteOrders`. `counts` is as in DivisionPolicy."""

    def __init__(self, *arguments: Any, counts: dict[str, int], **settings: Any) -> None:
        self.rules = _rules_with(counts)
        super().__init__(*arguments, **settings)

    def make_q_net(self) -> Any:
        return OrderValues(self.rules, observation_space=self.observation_space, action_space=self.action_space)


def _rules_with(counts: dict[str, int]) -> Rules:
    return Rules.model_validate({kind: {"count": count} for kind, count in counts.items()})


def _by_choice(scores: torch.Tensor, vectors: torch.Tensor, rules: Rules) -> torch.Tensor:
    """From (batch, 8, 3 * resources) to (batch, resources, 17), with masked choices FORBIDDEN."""
    stand_by, direct, indirect = scores.transpose(1, 2).chunk(3, dim=1)
    scores = torch.cat([stand_by.mean(dim=2, keepdim=True), direct, indirect], dim=2)
    return scores.where(torch.as_tensor(action_mask(vectors.cpu().numpy(), rules), device=vectors.device), FORBIDDEN)


def _table(vectors: torch.Tensor) -> torch.Tensor:
    return torch.as_tensor(division_table(vectors.cpu().numpy()), device=vectors.device)
