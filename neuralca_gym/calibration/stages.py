"""The stages of a calibration. An epoch depends only on the state and its own number, so a run can resume exactly."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax

from neuralca_gym.calibration.crops import SYMMETRIES, Crop, cover_fronts, cut_crop, list_steps, turn
from neuralca_gym.calibration.losses import front_loss, paper_loss
from neuralca_gym.calibration.prior import prior_loss
from neuralca_gym.data.fire import Fire
from neuralca_gym.errors import InputError
from neuralca_gym.model.automaton import FireState, advance, ignite
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.model.day import Weather, day_rates
from neuralca_gym.model.terrain import Terrain, read_terrain
from neuralca_gym.model.weights import Model


class Learned(NamedTuple):
    model: Model
    log_dryness: jax.Array | None = None  # (steps,) for each fire and step; not part of the result


class State(NamedTuple):
    learned: Learned
    optimiser: optax.OptState


class Stage(Protocol):
    name: str
    epochs: int

    def begin(self, model: Model) -> State: ...

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        """The state and the loss after each update."""


def _descend(
    optimiser: optax.GradientTransformation, loss: Callable[..., tuple[jax.Array, Any]]
) -> Callable[..., tuple[State, Any]]:
    """A compiled update on `loss(learned, *arguments)`, which returns its value and what the update hands back."""

    @fast_jit()
    def update(state: State, *arguments: Any) -> tuple[State, Any]:
        gradient, result = jax.grad(loss, has_aux=True)(state.learned, *arguments)
        changes, moments = optimiser.update(gradient, state.optimiser, state.learned)
        return State(optax.apply_updates(state.learned, changes), moments), result

    return update


class PriorStage:
    """Pre-training on the physical prior alone."""

    name = "prior"
    UPDATES, BATCH, RATE = 100, 64, 5e-3  # an epoch's updates, and an update's patches

    def __init__(self, patches: Terrain, epochs: int, seed: int) -> None:
        self.epochs, self._patches, self._key = epochs, patches, jax.random.key(seed)
        schedule = optax.warmup_cosine_decay_schedule(0, self.RATE, self.UPDATES // 2, epochs * self.UPDATES)
        self._optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=1e-2))
        self._update = _descend(self._optimiser, self._loss)

    def begin(self, model: Model) -> State:
        return State(Learned(model), self._optimiser.init(Learned(model)))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        for number in range(index * self.UPDATES, (index + 1) * self.UPDATES):
            state, loss = self._update(state, self._patches, number)
            yield state, float(loss)

    def _loss(self, learned: Learned, patches: Terrain, number: int) -> tuple[jax.Array, jax.Array]:
        loss = prior_loss(learned.model, patches, jax.random.fold_in(self._key, number), self.BATCH)
        return loss, loss


class FrontStage:
    """Our recipe: one step at a time from the observed perimeter, on crops of the front, held near the prior.

    Each fire and step has a free dryness, so that the network learns where fire spreads and not which day was hot.
    Their geometric mean is 1, which makes dryness 1 a typical day of these fires.
    """

    name = "fires"
    PRIOR_BATCH = 8  # patches beside each update's one crop; on a CPU, XLA convolves a batch of crops more slowly
    MIN_UPDATES = 100  # an epoch covers small fires several times
    DRYNESS_RATE, DRYNESS_PULL = 0.005, 0.02
    UNMAPPED_WEIGHT = 0.2

    def __init__(
        self, fires: Sequence[Fire], patches: Terrain, epochs: int, seed: int, rate: float, prior_weight: float
    ) -> None:
        self.epochs, self._patches, self._seed, self._prior_weight = epochs, patches, seed, prior_weight
        self._steps = list_steps(fires)
        if not self._steps:
            names = ", ".join(fire.name for fire in fires)
            raise InputError(f"{names}: no fire grows between the observations given. Add observations or fires.")
        covering = len(cover_fronts(self._steps, np.random.default_rng(seed)))
        self._passes = -(-self.MIN_UPDATES // covering)
        total = max(epochs, 1) * self._passes * covering

        def adam(peak: float) -> optax.GradientTransformation:
            schedule = optax.warmup_cosine_decay_schedule(0, peak, total // 20, total)
            return optax.chain(optax.clip_by_global_norm(1), optax.adam(schedule))

        parts = {"network": adam(rate), "dryness": adam(self.DRYNESS_RATE)}
        self._optimiser = optax.partition(parts, Learned("network", "dryness"))  # type: ignore[arg-type]
        self._update = _descend(self._optimiser, self._loss)

    def begin(self, model: Model) -> State:
        learned = Learned(model, jnp.zeros(len(self._steps)))
        return State(learned, self._optimiser.init(learned))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        rng = np.random.default_rng([self._seed, index])
        for centre in (centre for _ in range(self._passes) for centre in cover_fronts(self._steps, rng)):
            crop = turn(cut_crop(self._steps, *centre, state.learned.model.settings), int(rng.integers(SYMMETRIES)))
            state, loss = self._update(state, crop, self._patches, int(rng.integers(2**31)))
            yield state, float(loss)

    def _loss(self, learned: Learned, crop: Crop, patches: Terrain, seed: int) -> tuple[jax.Array, jax.Array]:
        model, log_dryness = learned
        assert log_dryness is not None
        log_dryness -= log_dryness.mean()
        dryness = (jnp.exp(log_dryness) * np.array([step.days for step in self._steps]))[crop.step]
        weather = Weather(jnp.asarray(crop.wind), jnp.asarray(crop.wind_absent), dryness)
        rates = day_rates(model, model.ground(crop.terrain), weather)
        after = advance(ignite(crop.before, crop.burning), rates, model.settings, dryness)
        misfit = front_loss(after.p_fire, jnp.asarray(crop.after), jnp.asarray(crop.weight))
        prior = prior_loss(model, patches, jax.random.key(seed), self.PRIOR_BATCH, self.UNMAPPED_WEIGHT)
        # The log pulls hard only if the days are alike, and then the wind's speed has to explain how they differ.
        variety = jnp.log(0.01 + (log_dryness**2).mean())
        return misfit + self._prior_weight * prior + self.DRYNESS_PULL * variety, misfit


def paper_day_loss(
    model: Model, terrain: Terrain, fire: FireState, weather: Weather, burned: jax.Array
) -> tuple[jax.Array, FireState]:
    """The paper's loss for one day on the whole grid, and the state that it predicts."""
    after = advance(fire, day_rates(model, model.ground(terrain), weather), model.settings, local_gradient=True)
    return paper_loss(after.p_fire, burned).total, after


class PaperStage:
    """The paper's recipe: a free run over each whole grid, one update a day, and every observation counts as a day."""

    name = "paper"

    def __init__(self, fires: Sequence[Fire], epochs: int, seed: int, rate: float) -> None:
        self.epochs, self._fires, self._seed = epochs, fires, seed
        self._optimiser = optax.chain(optax.clip(5), optax.clip_by_global_norm(1), optax.adamw(rate, weight_decay=1e-3))
        self._update = _descend(self._optimiser, self._loss)

    def begin(self, model: Model) -> State:
        return State(Learned(model), self._optimiser.init(Learned(model)))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        for number in np.random.default_rng([self._seed, index]).permutation(len(self._fires)):
            fire = self._fires[number]
            terrain = read_terrain(fire.landscape, state.learned.model.settings)
            predicted, days = ignite(fire.burned[0]), len(fire.dates) - 1
            for day, burned in zip(fire.dates, fire.burned[1:], strict=False):
                weather = Weather.of(fire.wind.on(day))
                state, (loss, predicted) = self._update(state, terrain, predicted, weather, burned, days)
                yield state, float(loss)

    @staticmethod
    def _loss(
        learned: Learned, terrain: Terrain, fire: FireState, weather: Weather, burned: jax.Array, days: int
    ) -> tuple[jax.Array, tuple[jax.Array, FireState]]:
        loss, after = paper_day_loss(learned.model, terrain, fire, weather, burned)
        return loss / days, (loss, after)
