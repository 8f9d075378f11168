from typing import Annotated

import typer

from neuralca_gym.cli.forecast_options import OutFolder
from neuralca_gym.errors import InputError


def command(
    out: OutFolder,
    fires: Annotated[list[str] | None, typer.Argument(help="Fire folders. Default: the paper's six, fetched.")] = None,
    until: Annotated[int, typer.Option(min=2, help="Observations that calibrate; 11 is the paper's day 0 to 10.")] = 11,
    epochs: Annotated[int | None, typer.Option(help="Default: the paper's 5,000, which needs a GPU.")] = None,
    model: Annotated[str | None, typer.Option(help="Score these weights ('paper', or a file) and train none.")] = None,
) -> None:
    """Run the paper's whole experiment: its crops, split and recipe, a free run, and its four-panel chart.

    Writes weights.npz, its loss history, each fire's metrics and scores.png. An interrupted run carries on.

    \b
    Examples:
      neuralca experiment --out experiment
      neuralca experiment --model paper --out experiment
    """
    from neuralca_gym.calibration.recipes import calibrate_to_file, preset
    from neuralca_gym.data.folder import read_fire
    from neuralca_gym.data.six_fires import PAPER_CROPS
    from neuralca_gym.forecast.comparison import compare_maps, describe, mean_of_fires, score_maps, write_metrics
    from neuralca_gym.forecast.experiment import FORECAST_STEPS, free_run, paper_crop
    from neuralca_gym.forecast.notes import input_notes
    from neuralca_gym.model.storage import load_model
    from neuralca_gym.rendering.charts import write_paper_chart

    out, recipe, cropped = out.expanduser(), preset("paper", epochs=epochs), {}
    for whole in map(read_fire, fires or PAPER_CROPS):
        if len(whole.dates) <= until:
            raise InputError(f"{whole.name} has {len(whole.dates)} observations, none to forecast. Lower --until.")
        if whole.name in cropped:
            raise InputError(f"Two fires are named {whole.name}. Give each once, in folders with different names.")
        crop = paper_crop(whole)
        cropped[whole.name] = fire = (crop or whole).first(min(until + FORECAST_STEPS, len(whole.dates)))
        extent = "the paper's crop" if crop else "the whole grid, since the paper has no crop that fits it"
        print(f"{fire.name}: {extent}.", *input_notes(fire, fire.dates[:-1]), sep="\n  ", flush=True)

    known = [fire.first(until) for fire in cropped.values()]
    weights = load_model(model) if model else calibrate_to_file(out / "weights.npz", known, recipe)
    series, comparisons = {}, []
    for name, fire in cropped.items():
        maps = free_run(weights, fire)
        series[name] = range(1, len(fire.dates)), score_maps(fire, 1, maps)
        comparisons.append(compare_maps(fire, until, maps[until - 1 :]))
        write_metrics(out / f"{name}.csv", comparisons[-1])
    write_paper_chart(out / "scores.png", "Free runs from the first observation", series, until - 1)
    print(
        "\nMeans over the forecast observations, then over the fires:", describe(mean_of_fires(comparisons)), sep="\n"
    )
    print(f"\nWrote {out}")
