"""Calibrate one set of weights on any number of fires."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

from neuralca_gym.calibration.course import fit_course
from neuralca_gym.calibration.embers import search_embers
from neuralca_gym.calibration.examples import DAY_WEIGHTS, Example, cut_examples
from neuralca_gym.calibration.lattice import first_lattice
from neuralca_gym.calibration.prior import PRETRAINED, SETTINGS, cut_patches
from neuralca_gym.calibration.stages import ForecastStage, LoneStage, PaperStage, PriorStage, Stage
from neuralca_gym.calibration.training import Checkpoint, Epoch, train, write_history
from neuralca_gym.data.fire import Fire
from neuralca_gym.data.generator import generate_landscape
from neuralca_gym.data.landscape import Landscape
from neuralca_gym.errors import InputError
from neuralca_gym.model.outlook import initial_outlook
from neuralca_gym.model.settings import Settings
from neuralca_gym.model.storage import load_model, save_model
from neuralca_gym.model.weights import Model

TYPICAL_LOGITS = (5.0, 2.8, 0.35, 0.0)  # of the four maps, where pre-training starts


@dataclass(frozen=True)
class Recipe:
    name: str  # "front" or "paper"
    epochs: int
    learning_rate: float
    prior_weight: float = 0.0
    prior_epochs: int = 0  # of pre-training, when landscapes are given for it
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.epochs, self.prior_epochs, self.seed) < 0 or not 0 <= self.prior_weight < np.inf:
            raise InputError("Epochs, the seed and the prior's weight must be 0 or more.")
        if not 0 < self.learning_rate <= 1:
            raise InputError(f"The learning rate is {self.learning_rate}. Give a number above 0, and at most 1.")


PRESETS = {
    "front": Recipe("front", epochs=4, learning_rate=1e-3, prior_weight=1.0, prior_epochs=40),
    "paper": Recipe("paper", epochs=5000, learning_rate=1e-4),
}


def preset(name: str = "front", **changes: float | None) -> Recipe:
    """A named recipe, with those of `changes` that are not None."""
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose {' or '.join(PRESETS)}.")
    return replace(PRESETS[name], **{key: value for key, value in changes.items() if value is not None})  # type: ignore[arg-type]


def calibrate(
    fires: Sequence[Fire],
    recipe: Recipe = PRESETS["front"],
    *,
    landscapes: Sequence[Landscape] = (),
    start: Model | None = None,
    checkpoint: str | Path | None = None,
    progress: bool = False,
) -> tuple[Model, list[Epoch]]:
    """The weights and the loss history. Every observation of `fires` is used, so cut them with `Fire.first`.

    The "front" recipe starts from the shipped prior, or pre-trains its own on `landscapes`. The paper's starts from
    random weights. `start` overrides either. A run that finds its `checkpoint` carries on from it.
    """
    if not fires:
        raise InputError("There is nothing to calibrate on. Name at least one fire.")
    for fire in fires:
        if len(fire.dates) < 2:
            raise InputError(f"{fire.name} has one observation to calibrate on. At least two are needed.")
    if recipe.name == "paper":
        model, stages = _paper_plan(fires, recipe, landscapes, start)
    else:
        model, stages, examples = _front_plan(fires, recipe, landscapes, start)
    saved = Checkpoint(Path(checkpoint), _fingerprint(fires, recipe, landscapes, model)) if checkpoint else None
    model, history = train(model, stages, saved, progress)
    if recipe.name == "front" and recipe.epochs:
        model = fit_course(fires, examples, model.replace(settings=search_embers(fires, model.settings)))
    return model, history


def calibrate_to_file(
    path: Path,
    fires: Sequence[Fire],
    recipe: Recipe,
    *,
    landscapes: Sequence[Landscape] = (),
    start: Model | None = None,
    resume: bool = True,
) -> Model:
    """Calibrate, and save the weights and NAME.history.csv. Until then there is a NAME.checkpoint.npz."""
    checkpoint = path.with_suffix(".checkpoint.npz")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not resume:
        checkpoint.unlink(missing_ok=True)
    model, history = calibrate(fires, recipe, landscapes=landscapes, start=start, checkpoint=checkpoint, progress=True)
    save_model(model, path)
    write_history(path.with_suffix(".history.csv"), history)
    checkpoint.unlink(missing_ok=True)
    return model


def _paper_plan(
    fires: Sequence[Fire], recipe: Recipe, landscapes: Sequence[Landscape], start: Model | None
) -> tuple[Model, list[Stage]]:
    if landscapes:
        raise InputError("The paper's recipe has no prior, so it takes no landscapes. Leave them out.")
    model = start or Model.initial(jax.random.key(recipe.seed), Settings())
    if any(fire.absent_layers for fire in fires):
        model = model.with_settings(trained_for_absent_layers=True)
    return model, [PaperStage(fires, recipe.epochs, recipe.seed, recipe.learning_rate)]


def _front_plan(
    fires: Sequence[Fire], recipe: Recipe, landscapes: Sequence[Landscape], start: Model | None
) -> tuple[Model, list[Stage], list[list[Example]]]:
    if start and not start.settings.elliptical:
        raise InputError(
            "These weights have the paper's rates, as those of release 0.1 do. Use --preset paper with them, "
            "or leave out --start to calibrate afresh."
        )
    pretrain = bool(landscapes and recipe.prior_epochs and not start)
    model = start or (_untrained(recipe.seed) if pretrain else load_model(PRETRAINED))
    model = model.replace(outlook=model.outlook or initial_outlook(jax.random.key(recipe.seed)))
    with ThreadPoolExecutor(2) as threads:
        examples = list(threads.map(partial(cut_examples, settings=model.settings), fires))
    if not any(example.growth.any() for own in examples for example in own):
        raise InputError(
            f"{', '.join(fire.name for fire in fires)}: no fire grows between observations that are at most "
            f"{len(DAY_WEIGHTS)} days apart. Add observations or fires."
        )
    patches = cut_patches(landscapes or [generate_landscape(seed, (256, 256)) for seed in range(4)], model.settings)
    main = ForecastStage(examples, patches, recipe.epochs, recipe.seed, recipe.learning_rate, recipe.prior_weight)
    prior: list[Stage] = [PriorStage(patches, recipe.prior_epochs, recipe.seed)] if pretrain else []
    return model, [*prior, main, LoneStage(main)], examples


def _untrained(seed: int) -> Model:
    model = Model.initial(jax.random.key(seed), SETTINGS)
    output = {"output_bias": jnp.array(TYPICAL_LOGITS), "output_kernel": 0.1 * model.params["output_kernel"]}
    return model.replace(params=model.params | output | {"lattice": first_lattice()})


def _fingerprint(fires: Sequence[Fire], recipe: Recipe, landscapes: Sequence[Landscape], model: Model) -> str:
    digest = hashlib.sha256(
        repr((recipe, model.settings, [(fire.dates, fire.wind.dates, fire.weather.dates) for fire in fires])).encode()
    )
    grounds = [*landscapes, *(fire.landscape for fire in fires)]
    arrays = [layer for ground in grounds for layer in vars(ground).values() if isinstance(layer, np.ndarray)]
    arrays += [array for fire in fires for array in (fire.burned, fire.wind.vectors, *fire.weather.columns.values())]
    for array in arrays + jax.tree.leaves(model):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
