from pathlib import Path
from typing import Annotated

import typer

from neuralca_gym.errors import InputError


def command(
    out: Annotated[Path, typer.Option(dir_okay=False, help="The .npz file for the weights.")],
    fires: Annotated[
        list[str] | None,
        typer.Argument(help="Fire folders, or names such as Pier_2017. FIRE:10 takes only its first ten observations."),
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(help="Add the fires that this folder's index.csv has in the split 'train'.")
    ] = None,
    until: Annotated[int | None, typer.Option(min=2, help="The most observations of a fire with no :N.")] = None,
    preset: Annotated[str, typer.Option(help="'front', or 'paper' for the published loss and recipe.")] = "front",
    epochs: Annotated[int | None, typer.Option(help="Passes over the fires. Default: the preset's.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Default: the preset's.")] = None,
    prior_weight: Annotated[float | None, typer.Option(help="How hard to hold to Rothermel's spread rates.")] = None,
    landscape: Annotated[
        list[Path] | None, typer.Option(help="Pre-train the prior afresh on this landscape folder. Repeatable.")
    ] = None,
    start: Annotated[str | None, typer.Option(help="Weights to start from, in place of the shipped prior.")] = None,
    without_canopy: Annotated[
        list[str] | None, typer.Option(help="Ignore this fire's canopy, if it was mapped after the fire. Repeatable.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Default: 0.")] = None,
    resume: Annotated[bool, typer.Option("--resume/--restart", help="Carry on an interrupted run, or drop it.")] = True,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace weights that are already at --out.")] = False,
) -> None:
    """Fit one set of weights to all the fires named.

    The loss history goes beside the weights, as NAME.history.csv. The same command carries on an interrupted run.

    \b
    Examples:
      neuralca calibrate fires/Pier_2017 fires/Buck_2017 --until 10 --out mine.npz
      neuralca calibrate --corpus corpus fires/Pier_2017:10 --out mine.npz
    """
    from dataclasses import replace

    from neuralca_gym.calibration import recipes
    from neuralca_gym.calibration.sources import read_cut_fire, training_fires
    from neuralca_gym.data.folder import read_landscape
    from neuralca_gym.data.landscape import CANOPY_LAYERS
    from neuralca_gym.forecast.notes import input_notes
    from neuralca_gym.model.storage import load_model

    if out.suffix.lower() != ".npz":
        raise InputError(f"--out {out} must end in .npz.")
    out = out.expanduser()
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Name another file, or give --overwrite.")
    recipe = recipes.preset(preset, epochs=epochs, learning_rate=learning_rate, prior_weight=prior_weight, seed=seed)
    observed = [read_cut_fire(name, until) for name in [*(fires or ()), *(training_fires(corpus) if corpus else ())]]
    bare = {Path(name).name for name in without_canopy or ()}
    if unknown := bare - {fire.name for fire in observed}:
        raise InputError(f"--without-canopy {min(unknown)} is not among {', '.join(fire.name for fire in observed)}.")
    for index, fire in enumerate(observed):
        if fire.name in bare:
            ground = replace(fire.landscape, **dict.fromkeys(CANOPY_LAYERS))  # type: ignore[arg-type]
            observed[index] = fire = replace(fire, landscape=ground)
        notes = input_notes(fire, fire.dates[:-1])
        print(f"{fire.name}: {len(fire.dates)} observations, up to {fire.dates[-1]}.", *notes, sep="\n  ", flush=True)

    landscapes = [read_landscape(path) for path in landscape or ()]
    initial = load_model(start) if start else None
    model = recipes.calibrate_to_file(out, observed, recipe, landscapes=landscapes, start=initial, resume=resume)
    settings = model.settings
    embers = f"{settings.ember_rate:g} per 100 ha, {settings.ember_distance_m:g} m" if settings.ember_rate else "none"
    course = f"dryness {settings.first_dryness:g}, times {settings.dryness_decay:g} each day"
    print(f"Embers: {embers}.\nA free run: {course}.\nWrote {out} and its loss history.")
