from pathlib import Path
from typing import Annotated

import typer

from neuralca_gym.cli.forecast_options import (
    Barriers,
    CellSize,
    Days,
    Dryness,
    Embers,
    Ensemble,
    FireName,
    HeldLine,
    OutFolder,
    Seed,
    Weights,
)


def command(
    fire: FireName,
    out: OutFolder,
    until: Annotated[int | None, typer.Option(help="Know only this many observations. Default: all.")] = None,
    days: Days = None,
    model: Weights = None,
    ensemble: Ensemble = 1,
    dryness: Dryness = None,
    assimilation: Annotated[
        bool, typer.Option(help="Take the fire's pace and its decay from the known perimeters.")
    ] = True,
    embers: Embers = True,
    seed: Seed = 0,
    cell_m: CellSize = None,
    held_line: HeldLine = None,
    barriers: Barriers = None,
    started: Annotated[str | None, typer.Option(help="The day on which the fire began, as in 2020-08-19.")] = None,
    active_edge: Annotated[
        Path | None, typer.Option(help="A vector file that marks the burning edge. The rest of the perimeter is out.")
    ] = None,
) -> None:
    """Forecast a fire from its last known perimeter, and score that against any later observations.

    Writes burn_probability.tif, arrival_day.tif, perimeters.geojson and forecast.gif, and with later observations
    metrics.csv, scores.png and errors.png.

    \b
    Examples:
      neuralca forecast my_fire --until 10 --ensemble 16 --out forecast
      neuralca forecast one_perimeter --started 2020-08-19 --held-line line.geojson --out forecast
    """
    from functools import partial

    from neuralca_gym.data.dates import parse_days
    from neuralca_gym.data.folder import read_fire
    from neuralca_gym.forecast.run import forecast
    from neuralca_gym.rendering.report import write_report

    run = partial(
        forecast,
        read_fire(fire),
        until,
        days,
        model,
        ensemble=ensemble,
        dryness=dryness or (),
        assimilation=assimilation,
        embers=embers,
        seed=seed,
        cell_m=cell_m,
        started=None if started is None else parse_days([started], "--started")[0],
        active_edge=active_edge,
        held_line=held_line,
        barriers=barriers,
    )
    print(write_report(out.expanduser(), run))
