from pathlib import Path
from typing import Annotated

import typer


def command(
    fire: Annotated[str, typer.Argument(help="A fire or landscape folder, or a name such as Pier_2017.")],
    out: Annotated[Path, typer.Option(help="A .png file, or the folder for NAME_inspect.png.")] = Path(),
) -> None:
    """Print a folder's layers, dates, gaps and growth, and draw the fire over its terrain.

    \b
    Example:
      neuralca inspect my_fire --out my_fire.png
    """
    import numpy as np

    from neuralca_gym.data import summary
    from neuralca_gym.data.folder import read_fire, read_landscape
    from neuralca_gym.data.rasters import Grid
    from neuralca_gym.data.wind_files import read_wind
    from neuralca_gym.rendering import Painter, Scene, side_by_side, write_png

    folder = Path(fire).expanduser()
    if folder.exists() and not (folder / "burned.tif").exists():
        landscape = read_landscape(folder)
        lines = [*summary.describe_landscape(landscape), summary.describe_wind(read_wind(folder, Grid.of(landscape)))]
        scenes = [Scene(np.zeros(landscape.shape), title=landscape.name)]
    else:
        observed = read_fire(fire)
        landscape, lines, last = observed.landscape, summary.describe_fire(observed), len(observed.dates) - 1
        scenes = [
            Scene(
                observed.burned[index].astype(np.float32),
                observed=observed.burned[last],
                wind=observed.wind.on(observed.dates[index]),
                title=observed.name,
                caption=f"{observed.dates[index]}, observation {index + 1} of {last + 1}\nOutline: the last one",
            )
            for index in sorted({0, last // 2, last})
        ]
    print(*lines, sep="\n")
    picture = out if out.suffix.lower() == ".png" else out / f"{landscape.name}_inspect.png"
    write_png(picture, side_by_side(map(Painter(landscape).frame, scenes)))
    print(f"\nPicture: {picture}")
