"""Score the baselines and the trained agents on paired seeds. Prints the Markdown tables of the pages in envs/.

    python benchmarks/agent_scores.py                     # generated ground
    python benchmarks/agent_scores.py --data ../shared    # also four real landscapes and six real fires
    python benchmarks/agent_scores.py --only curves       # draws envs/learning_curves.png

Seeds count from 0 on the test landscapes. Training and tuning use seeds from 1,000,000 up on the training ones.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from tables import Rows, print_table

from neuralca_gym import HISTORICAL, SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import BASELINES, Agent, load_agent
from neuralca_gym.baselines.evaluation import evaluate, summarise
from neuralca_gym.data.six_fires import PAPER_CROPS
from neuralca_gym.task.actions import CHOICES, action_shape
from neuralca_gym.task.task import Task

ROOT = Path(__file__).parents[1]
TRAINED = ROOT / "agents/trained"
LANDSCAPES = ("napa", "santa_ana", "stanislaus", "ventura")
SEARCH_SEEDS = range(1_000_000, 1_000_064)
VALIDATION_SEED = 2_000_000  # as in agents/common.py
FIRE_START = 9  # the tenth observation


def constant(orders: np.ndarray) -> Agent:
    return Agent("constant", lambda runner, _: lambda *_: np.tile(orders, (runner.count, 1)), "divisions")


def best_constant(task: Task) -> np.ndarray:
    """The same orders every day, found by trying each resource's choices in turn, twice over."""
    best = np.zeros(action_shape(task.rules), int)
    for resource in [*range(len(best))] * 2:
        trials = np.tile(best, (CHOICES, 1))
        trials[:, resource] = range(CHOICES)
        best = max(trials, key=lambda orders: evaluate(constant(orders), task, SEARCH_SEEDS)["return"].mean())
    return best


def all_agents(names: list[str] | None) -> dict[str, Agent]:
    trained = {path.parent.name: load_agent(path) for path in sorted(TRAINED.glob("*/agent.*"))}
    wanted = {name: agent for name, agent in (BASELINES | trained).items() if not names or name in names}
    if not names or "constant" in names:
        orders = best_constant(build_world(SUPPRESSION).task)
        wanted[f"constant {orders.tolist()}"] = constant(orders)
    return {name: BASELINES[name] for name in ("none", "heuristic")} | wanted


def with_interval(summary: dict, name: str, form: str) -> str:
    return "{} [{}, {}]".format(*map(form.format, [summary[name], *summary["intervals"][name]]))


def full_table(agents: dict[str, Agent], task: Task, episodes: int) -> Rows:
    yield ["agent", "return", "saves of none's loss", "of the heuristic's", "ha", "cost, $1,000", "contained", "days"]
    references = {name: evaluate(BASELINES[name], task, range(episodes)) for name in ("none", "heuristic")}
    for name, agent in agents.items():
        played = references.get(name) or evaluate(agent, task, range(episodes))
        thousands = played | {"cost_usd": played["cost_usd"] / 1000}
        scores, against_heuristic = (summarise(thousands, reference) for reference in references.values())
        yield [
            name,
            with_interval(scores, "return", "{:.2f}"),
            with_interval(scores, "saved", "{:.0%}"),
            with_interval(against_heuristic, "saved", "{:.0%}"),
            *(with_interval(scores, column, "{:,.0f}") for column in ("burned_ha", "cost_usd")),
            with_interval(scores, "contained", "{:.0%}"),
            f"{scores['days']:.1f}",
        ]


def table_by_ground(agents: dict[str, Agent], tasks: dict[str, Task], episodes: int, real_fires: bool) -> Rows:
    """A column for each task, then all of them together."""
    yield ["agent", *tasks, "all: return", "saves of none's loss", "of the heuristic's", "ha", "cost, $1,000"]
    pooled = {}
    for name, agent in agents.items():
        each = [evaluate(agent, task, range(episodes)) for task in tasks.values()]
        pooled[name] = {column: np.concatenate([played[column] for played in each]) for column in each[0]}
        scores = summarise(pooled[name], pooled["none"])
        against_heuristic = summarise(pooled[name], pooled.get("heuristic", pooled[name]))
        yield [
            name,
            *(
                f"{played['return'].mean():.2f}, "
                + (f"{played['burned_ha'].mean():,.0f} ha" if real_fires else f"{played['contained'].mean():.0%}")
                + (f", {played['days'].mean():.1f} d" if name == "heuristic" and not real_fires else "")
                for played in each
            ),
            f"{scores['return']:.2f}",
            with_interval(scores, "saved", "{:.0%}"),
            "" if name in ("none", "heuristic") else with_interval(against_heuristic, "saved", "{:.0%}"),
            f"{scores['burned_ha']:,.0f}",
            f"{scores['cost_usd'] / 1000:,.0f}",
        ]


def draw_curves(path: Path) -> Rows:
    yield ["agent", "steps", "last validation return"]
    figure = Figure((8, 4.5), layout="constrained")
    panel = figure.subplots()
    for curve in sorted(TRAINED.glob("*/curve.csv")):
        rows = list(csv.DictReader(curve.read_text().splitlines()))
        steps, returns = ([float(row[column]) for row in rows] for column in ("steps", "return"))
        panel.plot(steps, returns, marker="o", markersize=3, label=curve.parent.name)
        yield [curve.parent.name, f"{steps[-1]:,.0f}", f"{returns[-1]:.2f}"]
    task, seeds = build_world(SUPPRESSION).task, range(VALIDATION_SEED, VALIDATION_SEED + int(rows[-1]["episodes"]))
    for name, style in (("heuristic", "--"), ("none", ":")):
        panel.axhline(evaluate(BASELINES[name], task, seeds)["return"].mean(), color="0.3", linestyle=style, label=name)
    panel.set(xlabel="Environment steps", ylabel=f"Mean return on {len(seeds)} validation episodes", xscale="log")
    panel.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with landscapes/ and fires/")
    parser.add_argument("--agents", nargs="+", help="beside none and the heuristic; default: all")
    parser.add_argument("--only", nargs="+", choices=["generated", "landscapes", "fires", "curves"])
    parser.add_argument("--episodes", type=int, nargs=3, default=[500, 200, 2], help="generated, a landscape, a fire")
    arguments = parser.parse_args()
    data, (generated, a_landscape, a_fire) = arguments.data, arguments.episodes
    wanted = arguments.only or ["generated", *(["landscapes", "fires"] if data else [])]
    agents = {} if wanted == ["curves"] else all_agents(arguments.agents)

    def landscapes() -> Rows:
        tasks = {name: build_world(SUPPRESSION, landscape=data / "landscapes" / name).task for name in LANDSCAPES}
        return table_by_ground(agents, tasks, a_landscape, real_fires=False)

    def fires() -> Rows:
        tasks = {name: build_world(HISTORICAL, None, data / "fires" / name, FIRE_START).task for name in PAPER_CROPS}
        return table_by_ground(agents, tasks, a_fire, real_fires=True)

    tables = {
        "generated": lambda: full_table(agents, build_world(SUPPRESSION, split="test").task, generated),
        "landscapes": landscapes,
        "fires": fires,
        "curves": lambda: draw_curves(ROOT / "envs/learning_curves.png"),
    }
    for name in wanted:
        print_table(name, tables[name]())


if __name__ == "__main__":
    main()
