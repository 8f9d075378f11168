"""The Gymnasium environment behind both ids."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters import spaces
from neuralca_gym.adapters.runner import Runner
from neuralca_gym.adapters.viewer import RENDER_FPS, Viewer, check_render_mode
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.rendering import Frame, Screen
from neuralca_gym.task.observation import Observation, action_mask
from neuralca_gym.task.state import State


class FireEnv(gym.Env[Observation, np.ndarray]):
    """A step is a day. The pages in envs/ give the settings, spaces and rewards."""

    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(self, env_id: str = SUPPRESSION, render_mode: str | None = None, **settings: Any) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        self._arguments = {"env_id": env_id, "render_mode": render_mode, **settings}
        self.render_mode = render_mode
        self.world = build_world(env_id, **settings)
        self.rules = self.world.task.rules
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space(self.rules)
        self._runner = Runner(self.world.task, 1)
        self._viewer = Viewer(self.world)
        self._screen = Screen(RENDER_FPS) if render_mode == "human" else None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        start = spaces.checked_start(options, self.world.task)
        super().reset(seed=seed)
        self._runner.reset([seed], start=start)
        observation, *_, info = self._result()
        return observation, info

    def step(self, action: np.ndarray) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._runner.step(spaces.checked_actions(action, self.rules)[None])
        return self._result()

    def action_masks(self) -> NDArray[np.bool_]:
        """(resources * 17,) the "divisions" choices that have something to work on, as sb3-contrib takes them."""
        return action_mask(self._runner.report().observation["vector"], self.rules).ravel()

    def get_state(self) -> State:
        """A copy of all that decides the episode's future."""
        return self._runner.get_state(0)

    def set_state(self, state: State) -> Observation:
        """Go back to a state from `get_state`, and return its observation."""
        self._runner.set_state(0, state)
        return self._runner.report().observation_of(0)

    def render(self) -> Frame | None:  # type: ignore[override]
        if self.render_mode is None:
            return None
        frame = self._viewer.frame(self.get_state())
        if self._screen is None:
            return frame
        self._screen.show(frame)
        return None

    def close(self) -> None:
        if self._screen is not None:
            self._screen.close()

    def __getstate__(self) -> dict[str, Any]:
        """The landscapes are made again from the settings, which keeps a pickle small."""
        state = self.get_state() if self._runner.started[0] else None
        return {"arguments": self._arguments, "state": state, "spec": self.spec, "random": self._np_random}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        FireEnv.__init__(self, **saved["arguments"])
        self.spec, self._np_random = saved["spec"], saved["random"]
        if saved["state"] is not None:
            self.set_state(saved["state"])

    def _result(self) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        report = self._runner.report()
        reward, terminated, truncated = report.reward.item(), report.terminated.item(), report.truncated.item()
        return report.observation_of(0), reward, terminated, truncated, report.info_of(0)
