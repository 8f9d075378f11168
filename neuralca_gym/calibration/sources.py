"""Which fires to calibrate on, and how much of each."""

import re
from pathlib import Path

from neuralca_gym.data.fire import Fire
from neuralca_gym.data.folder import read_fire
from neuralca_gym.data.tables import plain, read_table
from neuralca_gym.errors import InputError

SPLITS = ("train", "validation", "test")


def read_cut_fire(name: str, until: int | None) -> Fire:
    """`name` may end in :N, for the first N observations. Otherwise `until` is the most that are taken."""
    if (match := re.fullmatch(r"(.+):([0-9]+)", name)) and not Path(name).expanduser().exists():
        name, until = match[1], int(match[2])
    fire = read_fire(name)
    return fire if until is None else fire.first(min(until, len(fire.dates)))


def training_fires(corpus: Path) -> list[str]:
    """The folders that the corpus's index.csv has in the split "train"."""
    index = corpus.expanduser() / "index.csv"
    if not index.is_file():
        raise InputError(f"{corpus} has no index.csv. It needs one with the columns fire and split.")
    table = read_table(index, lambda names: {"fire", "split"} <= set(names), "the columns fire and split", units=False)
    splits = [plain(split) for split in table.texts("split")]
    for line, split in zip(table.lines, splits, strict=True):
        if split not in SPLITS:
            raise InputError(f"{index}, line {line}: the split is {split!r}, not one of {', '.join(SPLITS)}.")
    return [
        str(index.parent / name) for name, split in zip(table.texts("fire"), splits, strict=True) if split == "train"
    ]
