"""Start a forecast from what is known of a fire: where it is, where it is moving and how fast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import maximum_filter

from neuralca_gym.data.coarse import Coarsening
from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast import ensemble
from neuralca_gym.forecast.dryness import recent_clues, weather_clues, weather_dryness
from neuralca_gym.forecast.evidence import (
    TYPICAL_SPEED,
    Evidence,
    Frontage,
    block_of,
    front_of,
    read_evidence,
    to_blocks,
    to_cells,
)
from neuralca_gym.forecast.scores import Mask
from neuralca_gym.model.automaton import FireState
from neuralca_gym.model.day import Weather, mean_speed
from neuralca_gym.model.network import Ground
from neuralca_gym.model.outlook import Local, Outlook, Trend, weigh_local, weigh_trend
from neuralca_gym.model.simulation import simulate
from neuralca_gym.model.storage import outlook_of
from neuralca_gym.model.weights import Model
from neuralca_gym.model.window import Cutout

MAX_SPEED = 3000.0  # metres a day, that perimeters alone can suggest; wind and weather go on from there
MAX_PACE = 20.0
LONE_UNIT_SPEED = 500.0  # metres a day that count as pace 1, where no earlier perimeter shows what the ground allows
ACTIVE_SPEED = 10.0  # metres a day; a slower front is out
CHUNK = 2**14  # blocks at a time, so that one shape is compiled
MAX_SEED = 2**31 - 1


class Run(NamedTuple):
    """All that sets one run of a forecast apart, on the cells that it runs on."""

    fire: FireState  # at the last known observation
    pace: NDArray[np.float32]  # () or (rows, columns)
    dryness: NDArray[np.floating]  # (days,)
    wind_errors: NDArray[np.float32] | None = None  # as in Luck
    seed: int = 0


def pace_for(log_speed: Any, unit_speed: Any, evidence: Evidence, xp: Any = jnp) -> Any:
    """The factor that makes the model run at this speed, given its own on this front in the weather just past."""
    wanted = TYPICAL_SPEED / (xp.exp(-log_speed) + TYPICAL_SPEED / MAX_SPEED)
    return wanted / (xp.where(evidence.lone, LONE_UNIT_SPEED, unit_speed) + wanted / MAX_PACE)


def trusted(local: Local, evidence: Evidence) -> Local:
    """An ignition has no pace of its own yet, so it takes the model's."""
    usual = np.log(LONE_UNIT_SPEED / (1 - 1 / MAX_PACE - LONE_UNIT_SPEED / MAX_SPEED) / TYPICAL_SPEED)
    best, middle = (usual + evidence.trust * (speed - usual) for speed in (local.best, local.middle))
    return Local(best, middle, local.spread)


@dataclass(frozen=True, eq=False)
class Outset:
    """A fire as it is known, from which the runs of a forecast set out."""

    model: Model
    ground: Ground  # of `cells.landscape`
    fire: Fire  # with the known observations only, on its own cells
    cells: Coarsening
    days: Sequence[date]  # whose weather drives each step
    started: date | None = None
    alight: Mask | None = None  # where the perimeter may be burning, if not everywhere
    edge: Mask | None = None  # where it is said to be

    def runs(self, members: int = 1, seed: int = 0, assimilate: bool = True) -> Iterator[Run]:
        """One run is the one that is expected to overlap the fire best. Several are draws of what it may do.

        Without assimilation, which the paper's weights never have, all of the perimeter burns, at dryness 1 or, from
        a first observation, on a typical fire's course.
        """
        settings, outlook, perimeter = self.model.settings, outlook_of(self.model), self.fire.burned[-1]
        landscape = self.fire.landscape
        steps, front = np.arange(len(self.days)), front_of(perimeter, landscape.burnable)
        weather = np.ones(len(steps), np.float32)
        if settings.local_inputs:
            weather = np.asarray(weather_dryness(outlook, weather_clues(self.fire, self.days)))
        assimilate = assimilate and settings.local_inputs and bool(front.any())
        first, decay = (settings.first_dryness, settings.dryness_decay) if len(self.fire.dates) == 1 else (1.0, 1.0)
        free = Run(self._kindle(perimeter), np.ones((), np.float32), weather * first * decay**steps, seed=seed)
        if not front.any() or (members == 1 and not assimilate):
            yield from [free] * members
            return

        evidence = read_evidence(
            self.fire.burned, landscape.burnable, self.fire.dates, landscape.cell_m, self.started, self.edge
        )
        local, trend = _weigh(outlook, evidence), jax.tree.map(float, _weigh_trend(outlook, evidence.overall))
        if not assimilate:
            untrusted = trusted(local, evidence._replace(trust=0))
            yield from self._members(
                free, evidence, untrusted, trend._replace(middle_decay=1.0), LONE_UNIT_SPEED, members
            )
            return
        unit_speed = self._unit_speed(outlook, front)
        if members > 1:
            common = free._replace(fire=self._kindle(maximum_filter(front, 3)), dryness=weather)
            yield from self._members(common, evidence, local, trend, unit_speed, members)
            return
        active = front & (TYPICAL_SPEED * np.exp(self._to_cells(local.best)) > ACTIVE_SPEED)
        pace = self._pace(pace_for(local.best, unit_speed, evidence, np))
        yield Run(self._kindle(maximum_filter(active, 3)), pace, weather * trend.best_course(len(steps)), seed=seed)

    def simulate(self, run: Run) -> Iterator[FireState]:
        def weather(index: int) -> Weather:
            wind = self._wind(self.days[index])
            if wind is not None and run.wind_errors is not None:
                wind = np.tensordot(run.wind_errors[index], wind, 1)
            return Weather.of(wind, run.dryness[index], run.pace)

        return simulate(self.model, self.ground, run.fire, map(weather, range(len(self.days))), run.seed)

    def _members(
        self, common: Run, evidence: Evidence, local: Local, trend: Trend, unit_speed: Any, count: int
    ) -> Iterator[Run]:
        cell_m = self.fire.landscape.cell_m
        radius = max(evidence.radius_m, ensemble.LEAST_RADIUS_M) / (block_of(cell_m) * cell_m)
        for member, ranks in enumerate(ensemble.even_ranks(np.random.default_rng(common.seed), count)):
            rng = np.random.default_rng([common.seed, member + 1])
            luck = ensemble.draw_luck(rng, ranks, local.middle.shape, radius, len(self.days))
            pace = pace_for(ensemble.member_speed(local, trend, luck), unit_speed, evidence, np)
            dryness = common.dryness * np.asarray(ensemble.member_course(trend, luck.daily, luck.stamina))
            yield Run(common.fire, self._pace(pace), dryness, luck.wind, int(rng.integers(MAX_SEED)))

    def _wind(self, day: date) -> NDArray[np.float32] | None:
        """On the cells that the forecast runs on."""
        wind = self.fire.wind.on(day)
        return wind if wind is None or wind.ndim == 1 else np.stack([self.cells.mean(part) for part in wind])

    def _kindle(self, burning: Mask) -> FireState:
        perimeter = self.fire.burned[-1]
        burning = burning & perimeter & (True if self.alight is None else self.alight)
        reached = self.cells.lit_share(perimeter)
        return FireState(1 - reached, reached * (self.cells.share(burning) > 0))  # type: ignore[arg-type]

    def _to_cells(self, blocks: ArrayLike) -> NDArray[np.float32]:
        return to_cells(blocks, block_of(self.fire.landscape.cell_m), self.fire.landscape.shape)

    def _pace(self, blocks: NDArray[np.float32]) -> NDArray[np.float32]:
        return self.cells.mean(self._to_cells(blocks))

    def _unit_speed(self, outlook: Outlook, front: Mask) -> NDArray[np.float32]:
        """For each block, the model's metres a day on the nearest front, in the weather that drove the fire there."""
        landscape, speed = self.fire.landscape, np.zeros(self.cells.landscape.shape, np.float32)
        front = front & landscape.burnable if (front & landscape.burnable).any() else front
        dryness = weather_dryness(outlook, recent_clues(self.fire))
        weather = Weather.of(self._wind(self.fire.dates[-1] - timedelta(1)), dryness)
        if window := Cutout.round(self.cells.mean(front) > 0, 1):
            inputs = window.cut(jax.device_get((self.ground, weather)))
            window.put(speed, _mean_speed(self.model.for_spreading(), *inputs))
        block = block_of(landscape.cell_m)
        length = to_blocks(front, block)
        along = to_blocks(front * self.cells.refine(speed), block) / np.maximum(length, 1e-9)
        frontage = Frontage.of(length, to_blocks(self.fire.burned[-1], block), block * landscape.cell_m)
        return frontage.speed(along, np.reshape(weather.wind, (2, -1)).mean(axis=1))


def _weigh(outlook: Outlook, evidence: Evidence) -> Local:
    clues = evidence.local.reshape(-1, evidence.local.shape[-1])
    chunks = np.pad(clues, ((0, -len(clues) % CHUNK), (0, 0))).reshape(-1, CHUNK, clues.shape[-1])
    fields = np.concatenate([np.stack(_weigh_local(outlook, chunk, evidence.overall)) for chunk in chunks], axis=1)
    return trusted(Local(*fields[:, : len(clues)].reshape(-1, *evidence.local.shape[:2])), evidence)


_weigh_local, _weigh_trend, _mean_speed = jax.jit(weigh_local), jax.jit(weigh_trend), jax.jit(mean_speed)
