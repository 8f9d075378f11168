"""Many episodes at once, behind Gymnasium's vector API."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters import spaces
from neuralca_gym.adapters.runner import Mask, Report, Runner
from neuralca_gym.adapters.viewer import RENDER_FPS, Viewer, check_render_mode
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.errors import InputError
from neuralca_gym.rendering import Frame
from neuralca_gym.task.observation import Observation, action_mask
from neuralca_gym.task.state import State


class FireVectorEnv(VectorEnv):
    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        env_id: str = SUPPRESSION,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        if max_episode_steps is not None:
            settings["horizon_days"] = max_episode_steps
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._arguments = (num_envs, env_id, render_mode, self.autoreset_mode), settings
        self.num_envs, self.render_mode = num_envs, render_mode
        self.world = build_world(env_id, batch=num_envs, **settings)
        self.rules = self.world.task.rules
        self.runner = Runner(self.world.task, num_envs)
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space(self.rules)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._viewers = [Viewer(self.world) for _ in range(num_envs)]
        self._ended = np.zeros(num_envs, bool)
        self._no_seeds = [None] * num_envs

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment i takes `seed + i`. `options["reset_mask"]` resets only some."""
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not (mask | self.runner.started).all():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, all true at the first reset.")
        start = spaces.checked_start(options, self.world.task)
        seeds: Sequence[int | None] = self._no_seeds
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seeds = range(int(seed), int(seed) + self.num_envs)
        elif seed is not None:
            seeds = list(seed)
        if len(seeds) != self.num_envs:
            raise InputError(f"seed must be one number or {self.num_envs}, not {len(seeds)}.")
        self.runner.reset(seeds, mask, start)
        self._ended &= ~mask
        report = self.runner.report()
        return report.observation, _infos(report, mask)

    def step(self, actions: np.ndarray) -> tuple[Observation, np.ndarray, Mask, Mask, dict[str, Any]]:
        actions = spaces.checked_actions(actions, self.rules, (self.num_envs,))
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise InputError("An episode has ended and autoreset is disabled. Reset it with the option reset_mask.")
        self.runner.step(actions, ~self._ended)
        self.runner.reset(self._no_seeds, self._ended)
        last = report = self.runner.report()
        self._ended = last.terminated | last.truncated
        finals = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            ended, self._ended = self._ended, np.zeros(self.num_envs, bool)
            self.runner.reset(self._no_seeds, ended)
            report = self.runner.report()
            observations = np.array(
                [last.observation_of(row) if end else None for row, end in enumerate(ended)], object
            )
            finals = {
                "final_obs": observations,
                "_final_obs": ended,
                "final_info": _infos(last, ended),
                "_final_info": ended.copy(),
            }
        infos = _infos(report, np.ones(self.num_envs, bool)) | finals
        return report.observation, last.reward, last.terminated, last.truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """(environments, resources * 17) the "divisions" choices that have something to work on."""
        return action_mask(self.runner.report().observation["vector"], self.rules).reshape(self.num_envs, -1)

    def get_state(self) -> list[State]:
        return [self.runner.get_state(index) for index in range(self.num_envs)]

    def set_state(self, states: Sequence[State]) -> Observation:
        """Go back to one state for each environment, and return their observations."""
        if len(states) != self.num_envs or isinstance(states, State):
            raise InputError(f"set_state takes a list of {self.num_envs} states.")
        for index, state in enumerate(states):
            self.runner.set_state(index, state)
        report = self.runner.report()
        self._ended = (report.terminated | report.truncated) & (self.autoreset_mode is not AutoresetMode.SAME_STEP)
        return report.observation

    def render(self) -> tuple[Frame, ...] | None:  # type: ignore[override]
        return None if self.render_mode is None else tuple(map(Viewer.frame, self._viewers, self.get_state()))

    def __getstate__(self) -> dict[str, Any]:
        states = self.get_state() if self.runner.started.all() else None
        return {"arguments": self._arguments, "states": states, "spec": self.spec}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        arguments, settings = saved["arguments"]
        FireVectorEnv.__init__(self, *arguments, **settings)
        self.spec = saved["spec"]
        if saved["states"] is not None:
            self.set_state(saved["states"])


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        raise InputError(f"autoreset_mode = {mode!r}: choose from {[mode.value for mode in AutoresetMode]}.") from None


def _infos(report: Report, mask: Mask) -> dict[str, Any]:
    """Gymnasium's layout: an array for each name, and under "_name" which environments have it."""
    infos: dict[str, Any] = {}
    for name, values in report.info.items():
        present = mask & (values >= 0 if name == "iou" else True)
        if present.any():
            infos |= {name: values * present, f"_{name}": present}
    return infos
