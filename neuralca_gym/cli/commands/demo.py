from pathlib import Path
from typing import Annotated

import typer

DEMO_SEED = 65  # chosen: the heuristic contains this fire, and homes are at stake


def command(
    agent: Annotated[str, typer.Argument(help="heuristic, planner, random, or a saved agent's path.")] = "heuristic",
    out: Annotated[Path, typer.Option(help="The folder for demo.gif.")] = Path("demo"),
    seed: Annotated[int, typer.Option(min=0, help="Chooses the ground, the fire and the weather.")] = DEMO_SEED,
    landscape: Annotated[Path | None, typer.Option(help="A landscape folder, in place of generated ground.")] = None,
    task: Annotated[Path | None, typer.Option(help="A TOML task file.")] = None,
    model: Annotated[str | None, typer.Option(help="The fire model: a .npz, a .eqx or 'paper'.")] = None,
) -> None:
    """Draw one fire twice, side by side: left alone, and fought by an agent.

    On a landscape with a CRS, the agent's lines and drops are also written as GeoJSON.

    Example: neuralca demo --out demo
    """
    from neuralca_gym import SUPPRESSION
    from neuralca_gym.adapters.worlds import build_world
    from neuralca_gym.baselines.agents import load_agent
    from neuralca_gym.baselines.comparison import compare

    player = load_agent(agent)
    world = build_world(SUPPRESSION, task, landscape=landscape, model=model, split="test", end_on_escape=False)
    print(compare(player, world, seed, out))
