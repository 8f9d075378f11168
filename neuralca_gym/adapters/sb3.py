"""Many episodes at once, behind stable-baselines3's VecEnv."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from neuralca_gym.adapters.spaces import checked_start
from neuralca_gym.adapters.vector import FireVectorEnv
from neuralca_gym.errors import InputError
from neuralca_gym.task.observation import Observation


class FireVecEnv(VecEnv):
    def __init__(self, env_id: str, n_envs: int, render_mode: str | None = "rgb_array", **settings: Any) -> None:
        self.envs = FireVectorEnv(n_envs, env_id, render_mode, AutoresetMode.SAME_STEP, **settings)
        super().__init__(n_envs, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> Observation:
        runner, task = self.envs.runner, self.envs.world.task
        starts = [checked_start(options, task) for options in self._options]
        if not any(self._options):
            runner.reset(self._seeds)
        else:
            for index, start in enumerate(starts):
                runner.reset(self._seeds, np.arange(self.num_envs) == index, start)
        report = runner.report()
        self.reset_infos = [report.info_of(index) for index in range(self.num_envs)]
        self._reset_seeds()
        self._reset_options()
        return report.observation

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observation, reward, terminated, truncated, batched = self.envs.step(self._actions)
        final_observations, final_infos = batched.pop("final_obs", ()), batched.pop("final_info", {})
        infos, finals = _by_environment(batched, self.num_envs), _by_environment(final_infos, self.num_envs)
        for index in np.flatnonzero(terminated | truncated):
            self.reset_infos[index] = infos[index]
            infos[index] = finals[index] | {"terminal_observation": final_observations[index]}
        for info, timed_out in zip(infos, truncated.tolist(), strict=True):
            info["TimeLimit.truncated"] = timed_out
        return observation, reward.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return self.envs.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(
            f"Cannot set {attr_name}: these environments share one compiled task. Pass it to make_sb3_vec."
        )

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """For the methods that give a result for each environment: action_masks, get_state and render."""
        results = getattr(self.envs, method_name)(*args, **kwargs)
        return [results[index] for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type[gym.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _by_environment(infos: dict[str, Any], count: int) -> list[dict[str, Any]]:
    columns = [(name, values.tolist(), infos[f"_{name}"].tolist()) for name, values in infos.items() if name[0] != "_"]
    return [{name: values[index] for name, values, present in columns if present[index]} for index in range(count)]
