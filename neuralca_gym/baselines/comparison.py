"""One fire with and without an agent: a GIF, the agent's work as GeoJSON, and a summary."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.adapters.viewer import Viewer
from neuralca_gym.baselines.agents import BASELINES, Agent
from neuralca_gym.baselines.evaluation import play
from neuralca_gym.data.export import write_treatments
from neuralca_gym.rendering import side_by_side, write_gif
from neuralca_gym.task.state import State
from neuralca_gym.task.world import World

TREATMENTS = ("hand_line", "dozer_line", "retardant", "water")
SECONDS_PER_DAY = 0.9


def compare(agent: Agent, world: World, seed: int, out: Path) -> str:
    """Write demo.gif into `out`, and treatments.geojson where the ground has a CRS. Returns the summary."""
    fought = [runner.get_state(0) for runner, *_ in play(agent, world.task, [seed])]
    alone = []
    for runner, *_ in play(BASELINES["none"], world.task, [seed]):
        alone.append(runner.get_state(0))
        if len(alone) >= len(fought) and alone[-1].tally.escaped:
            break

    viewer = Viewer(world)
    sides = {"Left alone": alone, "Fought": fought}
    frames = (
        side_by_side(viewer.frame(states[min(day, len(states) - 1)], label) for label, states in sides.items())
        for day in range(max(len(alone), len(fought)))
    )
    written = [out / "demo.gif"]
    write_gif(written[0], frames, SECONDS_PER_DAY)
    landscape, _ = world.map_at(tuple(fought[0].episode.offset.tolist()))
    if landscape.crs is not None:
        written.append(out / "treatments.geojson")
        write_treatments(written[-1], landscape, list(new_treatments(fought)))

    hectares, values = (
        getattr(alone[-1].tally, name) - getattr(fought[-1].tally, name) for name in ("burned_ha", "values_lost")
    )
    return "\n".join(
        [
            f"Left alone: {_fate(alone[-1])}.",
            f"Fought by {agent.name}: {_fate(fought[-1])}.",
            f"That saved {hectares:,.0f} ha and {values:,.0f} units of value (settlement cells, by default) "
            f"for ${fought[-1].tally.cost_usd:,.0f}.",
            f"Wrote {' and '.join(map(str, written))}.",
        ]
    )


def new_treatments(states: list[State]) -> Iterator[tuple[int, str, NDArray[np.bool_]]]:
    """(day, name, cells) of what was built or dropped on each day of an episode, for `write_treatments`."""
    for before, after in pairwise(states):
        for name in TREATMENTS:
            cells = np.asarray(getattr(after.works, name)) >= 0.5
            if name != "water":
                cells &= np.asarray(getattr(before.works, name)) < 0.5
            if cells.any():
                yield int(after.day), name, cells


def _fate(state: State) -> str:
    tally = state.tally
    ending = "it has left the map" if tally.escaped else "it is contained" if tally.out else "it still burns"
    losses = f"{tally.burned_ha:,.0f} ha burned and {tally.values_lost:,.0f} units of value lost"
    return f"{losses} by day {state.day}; {ending}"
