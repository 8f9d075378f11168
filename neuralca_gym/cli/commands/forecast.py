from typing import Annotated

import typer

from neuralca_gym.cli.forecast_options import Days, Dryness, Embers, Ensemble, FireName, OutFolder, Seed, Weights


def command(
    fire: FireName,
    out: OutFolder,
    until: Annotated[int | None, typer.Option(help="Know only this many observations. Default: all.")] = None,
    days: Days = None,
    model: Weights = None,
    ensemble: Ensemble = 1,
    dryness: Dryness = None,
    assimilation: Annotated[
        bool, typer.Option(help="Fit the fire's pace and its decay. --dryness then takes the decay's place.")
    ] = True,
    embers: Embers = True,
    seed: Seed = 0,
) -> None:
    """Forecast a fire from its last known perimeter, and score that against any later observations.

    Writes burn_probability.tif, arrival_day.tif, perimeters.geojson and forecast.gif, and with later observations
    metrics.csv, scores.png and errors.png.

    \b
    Example:
      neuralca forecast my_fire --until 10 --ensemble 16 --out forecast
    """
    from neuralca_gym.data.folder import read_fire
    from neuralca_gym.forecast.run import forecast
    from neuralca_gym.rendering.report import write_report

    result = forecast(
        read_fire(fire),
        until,
        days,
        model,
        ensemble=ensemble,
        dryness=dryness or (),
        assimilation=assimilation,
        embers=embers,
        seed=seed,
    )
    print(write_report(out.expanduser(), result))
