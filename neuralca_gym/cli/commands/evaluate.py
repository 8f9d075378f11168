import json
from pathlib import Path
from typing import Annotated, Any

import typer

COLUMNS = {
    "return": "{:.2f}",
    "saved": "{:.0%}",
    "days": "{:.1f}",
    "burned_ha": "{:,.0f}",
    "cost_usd": "{:,.0f}",
    "contained": "{:.0%}",
    "escaped": "{:.0%}",
}


def command(
    agents: Annotated[list[str], typer.Argument(help="none, random, heuristic, planner, or a saved agent's path.")],
    episodes: Annotated[int, typer.Option(min=1, max=1_000_000, help="Every agent plays the same ones.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The first episode's; the others follow in order.")] = 0,
    landscape: Annotated[
        Path | None, typer.Option(help="A landscape folder, in place of the generated test split.")
    ] = None,
    fire: Annotated[str | None, typer.Option(help="A fire folder or name: play Historical-v0 on it.")] = None,
    start: Annotated[int | None, typer.Option(min=0, help="With --fire, the observation to begin from.")] = None,
    task: Annotated[Path | None, typer.Option(help="A TOML task file.")] = None,
    model: Annotated[str | None, typer.Option(help="The fire model: a .npz, a .eqx or 'paper'.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")] = False,
) -> None:
    """Compare agents on the same episodes, with 95% bootstrap intervals.

    "saved" is the share of the first agent's loss that an agent avoids. A stable-baselines3 .zip is a pickle: evaluate
    only those from a source that you trust.

    Example: neuralca evaluate none random heuristic --episodes 200
    """
    from rich.console import Console
    from rich.progress import Progress

    from neuralca_gym import HISTORICAL, SUPPRESSION
    from neuralca_gym.adapters.worlds import build_world
    from neuralca_gym.baselines.agents import load_agent
    from neuralca_gym.baselines.evaluation import evaluate, summarise
    from neuralca_gym.task.config import load_config

    players = {name: load_agent(name) for name in agents}
    unseen = fire is None and "split" not in load_config(task).model_fields_set
    world = build_world(
        SUPPRESSION if fire is None else HISTORICAL,
        task,
        fire,
        start,
        landscape=landscape,
        model=model,
        split="test" if unseen else None,
    )
    console, results = Console(stderr=True), {}
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Playing", total=episodes * len(players))
        for name, agent in players.items():
            results[name] = evaluate(
                agent, world.task, range(seed, seed + episodes), lambda ended: progress.advance(bar, ended)
            )
    summaries = {name: summarise(result, results[agents[0]]) for name, result in results.items()}
    print(json.dumps(summaries, indent=2) if as_json else _table(summaries))


def _table(summaries: dict[str, dict[str, Any]]) -> str:
    """Markdown, with intervals for the columns that agents are ranked by."""
    rows = [["agent", *COLUMNS]]
    for name, summary in summaries.items():
        cells = {column: form.format(summary[column]) for column, form in COLUMNS.items()}
        for column in ("return", "saved", "contained"):
            cells[column] += " [{}, {}]".format(*map(COLUMNS[column].format, summary["intervals"][column]))
        rows.append([name, *cells.values()])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
