"""CSV files as people and spreadsheets save them: any usual separator, decimal commas, titles and blank rows."""

import csv
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_TABLE_BYTES, check_limit

_HEADER_WITHIN_ROWS = 100
_SUMMARIES = {"total", "totals", "sum", "average", "mean"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "m", "mm", "-", "--"}


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]  # as `plain` gives them
    rows: list[list[str]]
    lines: list[int]  # of each row in the file, from 1

    def texts(self, name: str) -> list[str]:
        if self.header.count(name) > 1:
            raise InputError(f"{self.path}: two columns are called {name!r}. Remove one.")
        index = self.header.index(name)
        return [row[index] for row in self.rows]

    def numbers(self, name: str, words: dict[str, float] | None = None, unit: str = "°") -> NDArray[np.float64]:
        """A column of numbers, NaN where empty. `words` gives the values of any words allowed in it.

        `unit` may follow a number. A comma is a decimal mark: no speed or angle has thousands to separate.
        """
        known = dict.fromkeys(_MISSING, math.nan) | (words or {})
        numbers = np.empty(len(self.rows))
        for index, text in enumerate(self.texts(name)):
            tidy = text.lower().removesuffix(unit).replace(",", ".").replace("\N{MINUS SIGN}", "-")
            try:
                numbers[index] = known[tidy] if tidy in known else float(tidy)
            except ValueError as error:
                raise InputError(
                    f"{self.path}, line {self.lines[index]}: {text[:40]!r} under {name!r} is not a number. "
                    "Correct it or leave it empty."
                ) from error
        return numbers


def plain(name: str) -> str:
    """Lower-case words between single spaces: "WindSpeed (km/h)" gives "wind speed km h"."""
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower()))


def read_text(path: Path) -> str:
    check_limit(f"{path}: bytes", path.stat().st_size, MAX_TABLE_BYTES)
    return path.read_text("utf-8-sig", errors="replace")


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Table:
    """Read the table under the first row whose plain names satisfy `is_header`. `expected` describes that row."""
    text = read_text(path)
    try:
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            for cells in islice(reader, _HEADER_WITHIN_ROWS):
                header = [plain(cell) for cell in cells]
                if is_header(header):
                    return _table(path, header, [(reader.line_num, [cell.strip() for cell in row]) for row in reader])
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file ({error}). Save it again as CSV UTF-8.") from error
    raise InputError(f"{path}: found no header row with {expected}. Add one, and save the file as CSV UTF-8.")


def _table(path: Path, header: list[str], numbered: list[tuple[int, list[str]]]) -> Table:
    rows: list[list[str]] = []
    lines = []
    names = header
    for line, row in numbered:
        if not any(row) or row[0].startswith("#"):
            continue
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more values than the header has names. "
                "With decimal commas, separate the columns by semicolons."
            )
        row = (row + [""] * len(header))[: len(header)]
        if plain(row[0]) == header[0] and [plain(cell) for cell in row] == header:
            continue  # files joined end to end repeat their header
        if not rows and not any(re.match(r"[-+]?\d|.*\d{4}", cell) for cell in row):  # a row of units
            names = [f"{name} {plain(unit)}".strip() for name, unit in zip(names, row, strict=True)]
        elif plain(row[0]) in _SUMMARIES:
            continue
        elif sum(map(bool, row)) > 1 or re.match(r"\d", "".join(row)):  # not a remark on a line of its own
            rows.append(row)
            lines.append(line)
    if not rows:
        raise InputError(f"{path}: there are no rows under the header.")
    return Table(path, names, rows, lines)
