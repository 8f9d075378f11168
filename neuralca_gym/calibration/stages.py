"""The stages of a calibration. An epoch depends only on the state and its own number, so a run can resume exactly."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, Protocol

import jax
import numpy as np
import optax

from neuralca_gym.calibration.examples import DAY_WEIGHTS, LONE_EVERY, SIDE, Example
from neuralca_gym.calibration.lattice import lattice_loss
from neuralca_gym.calibration.losses import paper_loss
from neuralca_gym.calibration.prior import prior_loss
from neuralca_gym.calibration.rehearsal import SYMMETRIES, rehearse, turned_ground
from neuralca_gym.data.fire import Fire
from neuralca_gym.forecast.ensemble import LEAST_RADIUS_M, Luck, draw_luck
from neuralca_gym.model.automaton import FireState, advance, ignite
from neuralca_gym.model.compiler import fast_jit
from neuralca_gym.model.day import Weather, day_spread
from neuralca_gym.model.outlook import FIRST_WEATHER, KNOWLEDGE_CLUES, LOCAL_CLUES
from neuralca_gym.model.terrain import Terrain, read_terrain
from neuralca_gym.model.weights import Model


class State(NamedTuple):
    model: Model
    optimiser: optax.OptState


class Stage(Protocol):
    name: str
    epochs: int

    def begin(self, model: Model) -> State: ...

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        """The state and the loss after each update."""


def _step(optimiser: optax.GradientTransformation, state: State, gradient: Model) -> State:
    changes, moments = optimiser.update(gradient, state.optimiser, state.model)
    return State(optax.apply_updates(state.model, changes), moments)


def _step_on_mean(optimiser: optax.GradientTransformation, state: State, gradients: Sequence[Model]) -> State:
    return _step(optimiser, state, jax.tree.map(lambda *each: sum(each) / len(each), *gradients))


def _descend(
    optimiser: optax.GradientTransformation, loss: Callable[..., tuple[jax.Array, Any]]
) -> Callable[..., tuple[State, Any]]:
    """A compiled update on `loss(model, *arguments)`, which returns its value and what the update hands back."""

    @fast_jit()
    def update(state: State, *arguments: Any) -> tuple[State, Any]:
        gradient, result = jax.grad(loss, has_aux=True)(state.model, *arguments)
        return _step(optimiser, state, gradient), result

    return update


def _adam(peak: float, updates: int, decay: float = 0.0) -> optax.GradientTransformation:
    schedule = optax.warmup_cosine_decay_schedule(0, peak, updates // 20, max(updates, 2))
    return optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=decay))


def _by_part(**optimisers: optax.GradientTransformation) -> optax.GradientTransformation:
    """An optimiser for each of the outlook, its trend and weather, the lattice, the embedding and the network.

    A part that is not named stays as it is.
    """

    named = ("trend", "weather", "outlook", "lattice", "embedding")

    def part(path: Any, _: Any) -> str:
        text = jax.tree_util.keystr(path)
        return next((name for name in named if name in text), "network")

    frozen = dict.fromkeys((*named, "network"), optax.set_to_zero())
    return optax.partition(frozen | optimisers, partial(jax.tree.map_with_path, part))


class PriorStage:
    """Pre-training on physics alone: the network towards Rothermel's speeds, and the lattice towards ellipses."""

    name = "prior"
    UPDATES, PATCHES = 100, 128  # an epoch's updates, and the patches that each sees beside one ellipse
    NETWORK_RATE, EMBEDDING_RATE, LATTICE_RATE = 1e-3, 2e-2, 3e-2
    DECAY = 0.3  # of the convolutions, so that the embedding takes all that a cell's own fuel explains

    def __init__(self, patches: Terrain, epochs: int, seed: int) -> None:
        self.epochs, self._patches, self._key = epochs, patches, jax.random.key(seed)
        updates = epochs * self.UPDATES
        self._optimiser = _by_part(
            network=_adam(self.NETWORK_RATE, updates, self.DECAY),
            embedding=_adam(self.EMBEDDING_RATE, updates),
            lattice=_adam(self.LATTICE_RATE, updates),
        )
        self._update = _descend(self._optimiser, self._loss)

    def begin(self, model: Model) -> State:
        return State(model, self._optimiser.init(model))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        for number in range(index * self.UPDATES, (index + 1) * self.UPDATES):
            state, loss = self._update(state, self._patches, number)
            yield state, float(loss)

    def _loss(self, model: Model, patches: Terrain, number: int) -> tuple[jax.Array, jax.Array]:
        patch_key, ellipse_key = jax.random.split(jax.random.fold_in(self._key, number))
        loss = prior_loss(model, patches, patch_key, self.PATCHES)
        loss += lattice_loss(model.params["lattice"], model.settings, jax.random.uniform(ellipse_key, (3,)))
        return loss, loss


class ForecastStage:
    """Our recipe: forecasts of the fires, run through the automaton, teach the network and the outlook together.

    One run is scored by its overlap with the new burn, and a few members by proper scores of where and how much.
    """

    name = "fires"
    BATCH, MEMBERS, PATCHES = 6, 2, 16  # an update's examples, and each one's members and patches of the prior
    EXAMPLES_A_FIRE, MIN_UPDATES = 8, 10  # in an epoch
    OUTLOOK_RATE, TREND_RATE, WEATHER_RATE = 5.0, 10.0, 20.0  # over the network's
    OUTLOOK_DECAY = 0.1
    OVERLAP_WEIGHT, BRIER_WEIGHT, AREA_WEIGHT = 4.0, 0.5, 0.5
    SIZE_WEIGHT = 0.0  # of the error in how much the one run burns, which would cost it overlap
    UNMAPPED_WEIGHT = 0.05
    WEATHER_PULL = 0.01  # towards the assumed response, which a few fires must not wear away

    def __init__(
        self,
        examples: Sequence[Sequence[Example]],
        patches: Terrain,
        epochs: int,
        seed: int,
        rate: float,
        prior_weight: float,
    ) -> None:
        """`examples` are each fire's. Every fire is drawn as often as any other."""
        self.epochs, self._patches, self._seed, self._prior_weight = epochs, patches, seed, prior_weight
        self._examples = [own for own in examples if own]
        self._updates = max(len(self._examples) * self.EXAMPLES_A_FIRE // self.BATCH, self.MIN_UPDATES)
        total = epochs * self._updates
        self._optimiser = _by_part(
            network=_adam(rate, total),
            outlook=_adam(rate * self.OUTLOOK_RATE, total, self.OUTLOOK_DECAY),
            trend=_adam(rate * self.TREND_RATE, total),
            weather=_adam(rate * self.WEATHER_RATE, total),
        )
        self._gradient = fast_jit()(jax.value_and_grad(self._loss))
        self._update = jax.jit(partial(_step_on_mean, self._optimiser))

    def begin(self, model: Model) -> State:
        return State(model, self._optimiser.init(model))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        def learn(model: Model, number: int) -> tuple[jax.Array, Model]:
            rng = np.random.default_rng([self._seed, index, number])
            own = self._examples[fires[number]]
            example = own[rng.integers(len(own))]
            luck = draw_members(rng, example, self.MEMBERS)
            symmetry, seed = rng.integers(SYMMETRIES), int(rng.integers(2**31))
            return jax.block_until_ready(
                self._gradient(model, example, luck, symmetry, self._patches, seed, self.SIZE_WEIGHT)
            )

        draws = np.arange(self._updates * self.BATCH)
        fires = np.random.default_rng([self._seed, index]).permutation(draws % len(self._examples))
        with ThreadPoolExecutor(self.BATCH) as threads:
            for numbers in draws.reshape(-1, self.BATCH).tolist():
                losses, gradients = zip(*threads.map(partial(learn, state.model), numbers), strict=True)
                state = self._update(state, gradients)
                yield state, float(np.mean(losses))

    def _loss(
        self,
        model: Model,
        example: Example,
        luck: Luck,
        symmetry: jax.Array,
        patches: Terrain,
        seed: int,
        size_weight: float,
    ) -> jax.Array:
        assert model.outlook is not None
        result = rehearse(model, turned_ground(model, example.terrain, symmetry), example, luck)
        prior = prior_loss(model, patches, jax.random.key(seed), self.PATCHES, self.UNMAPPED_WEIGHT)
        return (
            self.OVERLAP_WEIGHT * (1 - result.overlap(example.usual))
            + size_weight * result.size_error
            + self.BRIER_WEIGHT * result.squared_error / example.usual
            + self.AREA_WEIGHT * result.area_error
            + self._prior_weight * prior
            + self.WEATHER_PULL * ((model.outlook["log_weather"] - np.log(FIRST_WEATHER)) ** 2).sum()
        )


class LoneStage(ForecastStage):
    """Refits only what a forecast from a lone perimeter reads, on lone perimeters of every age.

    Among the fires' own examples, most are a record's first, and those are young and fast.
    """

    name = "lone perimeters"
    EPOCHS, RATE = 2, 0.04
    SIZE_WEIGHT = 3.0  # a lone perimeter hardly says where it will grow, so its one run aims at the usual amount

    def __init__(self, fires: ForecastStage) -> None:
        vars(self).update(vars(fires))  # with its compiled gradient
        self._examples = [
            [example]
            for number, own in enumerate(fires._examples)
            for example in own[number % LONE_EVERY > 0 :]
            if example.evidence.lone
        ]
        self.epochs = self.EPOCHS if fires.epochs and self._examples else 0
        self._updates = max(len(self._examples) // self.BATCH, self.MIN_UPDATES)
        adam = optax.chain(optax.stateless(self._keep_lone_rows), _adam(self.RATE, self.epochs * self._updates))
        self._optimiser = _by_part(outlook=adam, trend=adam)
        self._update = jax.jit(partial(_step_on_mean, self._optimiser))

    @staticmethod
    def _keep_lone_rows(gradient: Any, _: Any) -> Any:
        def keep(path: Any, part: jax.Array) -> jax.Array:
            first = {"direct": len(LOCAL_CLUES), "hidden": len(LOCAL_CLUES), "trend": 0}.get(path[-1].key)
            rows = np.zeros(part.shape, np.float32)
            if first is not None:
                rows[first : first + KNOWLEDGE_CLUES] = 1
            return part * rows

        return jax.tree.map_with_path(keep, gradient)


def draw_members(rng: np.random.Generator, example: Example, count: int) -> Luck:
    radius = max(example.evidence.radius_m, LEAST_RADIUS_M) / example.terrain.cell_m
    members = [
        draw_luck(rng, ranks, (SIDE, SIDE), radius, len(DAY_WEIGHTS))
        for ranks in rng.uniform(1e-3, 1 - 1e-3, (count, 2))
    ]
    return Luck(*map(np.stack, zip(*members, strict=True)))


def paper_day_loss(
    model: Model, terrain: Terrain, fire: FireState, weather: Weather, burned: jax.Array
) -> tuple[jax.Array, FireState]:
    """The paper's loss for one day on the whole grid, and the state that it predicts."""
    after = advance(fire, day_spread(model, model.ground(terrain), weather), model.settings, local_gradient=True)
    return paper_loss(after.p_fire, burned).total, after


class PaperStage:
    """The paper's recipe: a free run over each whole grid, one update a day, and every observation counts as a day."""

    name = "paper"

    def __init__(self, fires: Sequence[Fire], epochs: int, seed: int, rate: float) -> None:
        self.epochs, self._fires, self._seed = epochs, fires, seed
        self._optimiser = optax.chain(optax.clip(5), optax.clip_by_global_norm(1), optax.adamw(rate, weight_decay=1e-3))
        self._update = _descend(self._optimiser, self._loss)

    def begin(self, model: Model) -> State:
        return State(model, self._optimiser.init(model))

    def epoch(self, state: State, index: int) -> Iterator[tuple[State, float]]:
        for number in np.random.default_rng([self._seed, index]).permutation(len(self._fires)):
            fire = self._fires[number]
            terrain = read_terrain(fire.landscape, state.model.settings)
            predicted, days = ignite(fire.burned[0]), len(fire.dates) - 1
            for day, burned in zip(fire.dates, fire.burned[1:], strict=False):
                weather = Weather.of(fire.wind.on(day))
                state, (loss, predicted) = self._update(state, terrain, predicted, weather, burned, days)
                yield state, float(loss)

    @staticmethod
    def _loss(
        model: Model, terrain: Terrain, fire: FireState, weather: Weather, burned: jax.Array, days: int
    ) -> tuple[jax.Array, tuple[jax.Array, FireState]]:
        loss, after = paper_day_loss(model, terrain, fire, weather, burned)
        return loss / days, (loss, after)
