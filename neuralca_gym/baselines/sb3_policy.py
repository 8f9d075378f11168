"""An MLP on the division features, for stable-baselines3. It is in the package so that a .zip loads anywhere."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

from neuralca_gym.baselines.commander import FORBIDDEN, division_table
from neuralca_gym.task.config import Rules
from neuralca_gym.task.observation import VECTOR_SIZE, action_mask
from neuralca_gym.task.resources import roster


class DivisionMlp(nn.Module):
    """One MLP, applied to each division with its neighbours and the mean of all. (batch, 8, outputs)"""

    def __init__(self, outputs: int, width: int = 64) -> None:
        super().__init__()
        features = division_table(np.zeros(VECTOR_SIZE)).shape[-1]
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
        stand_by, direct, indirect = self.actor(_table(vectors)).transpose(1, 2).chunk(3, dim=1)
        logits = torch.cat([stand_by.mean(dim=2, keepdim=True), direct, indirect], dim=2)
        allowed = torch.as_tensor(action_mask(vectors.cpu().numpy(), self.rules), device=vectors.device)
        return logits.where(allowed, FORBIDDEN).flatten(1)

    def forward_critic(self, vectors: torch.Tensor) -> torch.Tensor:
        return self.critic(_table(vectors)).mean(dim=1)


class DivisionPolicy(ActorCriticPolicy):
    """For PPO or A2C on the observation's vector. `counts` says how many resources of each kind the task has."""

    def __init__(self, *arguments: Any, counts: dict[str, int], **settings: Any) -> None:
        self.rules = Rules.model_validate({kind: {"count": count} for kind, count in counts.items()})
        settings["ortho_init"] = False
        super().__init__(*arguments, **settings)
        self.action_net = nn.Identity()

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = ActorAndCritic(self.rules)  # type: ignore[assignment]


def _table(vectors: torch.Tensor) -> torch.Tensor:
    return torch.as_tensor(division_table(vectors.cpu().numpy()), device=vectors.device)
