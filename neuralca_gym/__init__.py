"""Wildfire suppression environments on a neural cellular automaton. Importing this registers them with Gymnasium."""

from typing import TYPE_CHECKING, Any

from gymnasium import register

from neuralca_gym.errors import InputError

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

    from neuralca_gym.adapters.functional import JaxEnv

__all__ = ["HISTORICAL", "SUPPRESSION", "InputError", "make_jax", "make_sb3_vec"]

SUPPRESSION = "NeuralCA/Suppression-v0"
HISTORICAL = "NeuralCA/Historical-v0"

for _id in (SUPPRESSION, HISTORICAL):
    register(
        _id,
        entry_point="neuralca_gym.adapters.env:FireEnv",
        vector_entry_point="neuralca_gym.adapters.vector:FireVectorEnv",
        kwargs={"env_id": _id},
    )


def make_jax(env_id: str = SUPPRESSION, **settings: Any) -> "JaxEnv":
    """Pure `reset` and `step`, for jit, vmap, scan and grad. The settings are those of `gymnasium.make`."""
    from neuralca_gym.adapters.functional import JaxEnv
    from neuralca_gym.adapters.worlds import build_world

    return JaxEnv(build_world(env_id, **settings).task)


def make_sb3_vec(env_id: str = SUPPRESSION, n_envs: int = 1, seed: int | None = None, **settings: Any) -> "VecEnv":
    """A stable-baselines3 VecEnv that logs episode returns. The settings are those of `gymnasium.make`."""
    from neuralca_gym.errors import import_extra

    vec_env = import_extra("stable_baselines3.common.vec_env", "sb3")
    from neuralca_gym.adapters.sb3 import FireVecEnv

    envs = FireVecEnv(env_id, n_envs, **settings)
    if seed is not None:
        envs.seed(seed)
    return vec_env.VecMonitor(envs)
