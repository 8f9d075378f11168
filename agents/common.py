"""What every training script shares: its options, its output folder and the check on its progress."""

import argparse
import csv
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from neuralca_gym import SUPPRESSION
from neuralca_gym.adapters.worlds import build_world
from neuralca_gym.baselines.agents import Agent
from neuralca_gym.baselines.evaluation import evaluate
from neuralca_gym.errors import InputError, MissingExtraError
from neuralca_gym.files import replacing

# `neuralca evaluate` counts its seeds from 0, on the test landscapes. Training meets neither.
VALIDATION_SEED = 2_000_000
SEEDS_PER_RUN = 10_000_000
MAX_SEED = 400  # episodes' seeds then fit in 32 bits


class Run(NamedTuple):
    steps: int
    seed: int
    task: Path | None
    out: Path
    resume: bool
    checks: int
    check_episodes: int

    def episode_seed(self, steps_done: int) -> int:
        """Where training's episodes begin. A resumed run gets new ones."""
        return (1 + self.seed) * SEEDS_PER_RUN + steps_done

    def check_due(self, steps_before: int, steps_done: int) -> bool:
        return steps_done * self.checks // self.steps > steps_before * self.checks // self.steps

    def validate(self, agent: Agent, steps_done: int) -> float:
        """The agent's mean return on the validation seeds. It also goes into curve.csv."""
        seeds = range(VALIDATION_SEED, VALIDATION_SEED + self.check_episodes)
        episodes = evaluate(agent, build_world(SUPPRESSION, self.task).task, seeds)
        means = {name: round(values.mean().item(), 4) for name, values in episodes.items()}
        curve = self.out / "curve.csv"
        rows: list[dict[str, Any]] = list(csv.DictReader(curve.read_text().splitlines())) if curve.exists() else []
        rows = [row for row in rows if int(row["steps"]) < steps_done]
        rows.append({"steps": steps_done, "episodes": len(seeds), **means})
        with replacing(curve) as unfinished, unfinished.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[-1]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        print(f"{steps_done:,} steps: return {means['return']:.2f}, {means['contained']:.0%} contained", flush=True)
        return means["return"]


def launch(train: Callable[[Run], None], steps: int, checkpoint: str) -> None:
    """Read the command line and call `train`. `steps` is the default; `checkpoint` names the file to resume from."""
    script = sys.modules["__main__"]
    parser = argparse.ArgumentParser(description=script.__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=steps, help="in all, with any before a resume (%(default)s)")
    parser.add_argument("--seed", type=int, default=0, help=f"from 0 to {MAX_SEED} (%(default)s)")
    parser.add_argument("--task", type=Path, help="a TOML task file")
    parser.add_argument("--out", type=Path, help="the run's folder (runs/SCRIPT_SEED)")
    parser.add_argument("--resume", action="store_true", help="carry on from the checkpoint in that folder")
    parser.add_argument("--checks", type=int, default=8, help="how often to evaluate and save (%(default)s)")
    parser.add_argument("--check-episodes", type=int, default=128, help="played at each check (%(default)s)")
    options = parser.parse_args()
    options.out = options.out or Path("runs", f"{Path(parser.prog).stem}_{options.seed}")
    run = Run(**vars(options))

    if min(run.steps, run.checks, run.check_episodes) < 1 or not 0 <= run.seed <= MAX_SEED:
        parser.error(f"--steps, --checks and --check-episodes must be 1 or more, and --seed from 0 to {MAX_SEED}.")
    if run.resume and not (run.out / checkpoint).is_file():
        parser.error(f"there is no {run.out / checkpoint} to resume from. Leave out --resume, or give its --out.")
    if not run.resume and any(run.out.glob("*.*")):
        parser.error(f"{run.out} already holds files. Pass --resume to carry a run on, or another --out.")
    try:
        train(run)
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command with --resume carries on from the last check.")
