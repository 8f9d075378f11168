"""Time every interface beside PyTorchFire and the literal baseline, in one run. Prints Markdown tables.

    python benchmarks/speed.py                      # on whatever device JAX finds, a GPU included
    python benchmarks/speed.py --data ../shared     # also on real ground and a real fire
    python benchmarks/speed.py --only steps --sizes 128

Steps take random actions on live fires, and include resets, observations and the transfer to NumPy. Compilation is left
out, except in the start-up table and a real fire's first episode.
"""

import argparse
from pathlib import Path

import cases
import jax
from tables import print_table

SECTIONS = {
    "steps": cases.steps,
    "scaling": cases.scaling,
    "historical": cases.historical,
    "commands": cases.commands,
    "epoch": cases.epoch,
    "startup": cases.startup,
    "memory": cases.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[64, 128, 512, 2048], help="cells a side")
    parser.add_argument("--data", type=Path, help="a folder with landscapes/napa and the six fires in fires/")
    parser.add_argument("--only", choices=SECTIONS, nargs="+", default=list(SECTIONS))
    parser.add_argument("--seconds", type=float, default=3, help="the least that each figure is timed for")
    arguments = parser.parse_args()
    for name in arguments.only:
        print_table(name, SECTIONS[name](arguments))
    print(f"\nJAX {jax.__version__} on {jax.devices()[0].device_kind}")


if __name__ == "__main__":
    main()
