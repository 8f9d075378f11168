"""The options that `replay` and `forecast` share."""

from pathlib import Path
from typing import Annotated

import typer

FireName = Annotated[str, typer.Argument(help="A fire folder, or a name such as Pier_2017.")]
OutFolder = Annotated[Path, typer.Option(file_okay=False, help="The folder for the results.")]
Days = Annotated[int | None, typer.Option(help="Calendar days to run. Default: up to the last observation, or 7.")]
Weights = Annotated[str | None, typer.Option(help="A .npz, the paper's .eqx or 'paper'. Default: the bundled weights.")]
Ensemble = Annotated[
    int, typer.Option(help="Average this many runs, each with its own pace, stopping day and wind errors.")
]
Dryness = Annotated[
    list[float] | None,
    typer.Option(help="Speed the whole fire up (2) or slow it (0.5). Repeat it for each day; the last value holds on."),
]
CellSize = Annotated[
    float | None, typer.Option(help="Run on cells of this many metres, which is faster. Default: the fire's own.")
]
HeldLine = Annotated[Path | None, typer.Option(help="A vector file of line that holds. The edge along it is out.")]
Barriers = Annotated[Path | None, typer.Option(help="A vector file of lines and areas that do not burn.")]
Embers = Annotated[bool, typer.Option(help="Let embers start spot fires downwind.")]
Seed = Annotated[int, typer.Option(help="For the embers and the ensemble.")]
