"""Pictures of a task's states."""

from datetime import timedelta

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from neuralca_gym.errors import InputError
from neuralca_gym.rendering import Frame, Painter, Scene
from neuralca_gym.task.openings import RecordedOpening
from neuralca_gym.task.state import State
from neuralca_gym.task.world import World

RENDER_FPS = 2


def check_render_mode(mode: str | None, modes: list[str]) -> None:
    if mode is not None and mode not in modes:
        raise InputError(f"render_mode = {mode!r}: choose {' or '.join(map(repr, modes))}.")


class Viewer:
    """Draws the states of one episode after another, preparing the ground once for each."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._painters: dict[tuple[int, ...], Painter] = {}

    def frame(self, state: State, label: str = "") -> Frame:
        """`state` holds NumPy arrays. `label` goes before the day."""
        offset = tuple(state.episode.offset.tolist())
        if offset not in self._painters:
            self._painters = {offset: Painter(*self._world.map_at(offset))}
        return self._painters[offset].frame(self._scene(state, label))

    def _scene(self, state: State, label: str) -> Scene:
        task, tally, day = self._world.task, state.tally, int(state.day)
        p_fire, works = (
            np.asarray(state.fire.p_fire),
            {name: np.asarray(layer) >= 0.5 for name, layer in state.works._asdict().items()},
        )
        shown_day = int(np.clip(day - 1, 0, task.rules.horizon_days))  # the wind that has just blown
        east, north, _ = state.episode.weather[shown_day].tolist()
        no_wind = (
            isinstance(task.opening, RecordedOpening) and state.episode.recorded and task.opening.wind_absent[shown_day]
        )
        ending = "\nThe fire has left the map" if tally.escaped else "\nThe fire is contained" if tally.out else ""
        title, observed = self._dated(day)
        return Scene(
            p_fire=p_fire,
            burning=np.asarray(state.fire.burning),
            observed=observed,
            values_lost=maximum_filter(p_fire > 0.5, 2 * task.rules.value_cells + 1),
            wind=None if no_wind else (east, north),
            title=f"{label}: {title.lower()}" if label else title,
            caption=f"{tally.burned_ha:,.0f} ha burned, ${tally.cost_usd:,.0f} spent{ending}",
            **works,
        )

    def _dated(self, day: int) -> tuple[str, NDArray[np.bool_] | None]:
        """The day's name, and for a real fire the last perimeter observed by then."""
        fire = self._world.fire
        if fire is None:
            return f"Day {day}", None
        today = fire.dates[self._world.start] + timedelta(days=day)
        return f"Day {day}, {today}", fire.burned[sum(date <= today for date in fire.dates) - 1]
