"""CSV files as people and spreadsheets save them: any usual separator, decimal commas, titles and blank rows."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuralca_gym.errors import InputError
from neuralca_gym.limits import MAX_TABLE_BYTES, check_limit

_HEADER_WITHIN_ROWS = 100
_VALUE = r"[-+]?\d[\d.,:/ -]*°?|.*\d{4}.*|\d+[/.-]\w+[/.-]\d.*"  # a number or a date, which "0.1 m/s" is not
_SUMMARIES = {"total", "totals", "sum", "average", "mean"}
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "m", "mm", "-", "--"}


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]  # as `plain` gives them
    rows: list[list[str]]
    lines: list[int]  # of each row in the file, from 1
    headings: list[str]  # as written, with any row of units in brackets
    preamble: list[list[str]]  # the rows above the header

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
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unaccented).lower()))


def read_text(path: Path) -> str:
    check_limit(f"{path}: bytes", path.stat().st_size, MAX_TABLE_BYTES)
    return path.read_text("utf-8-sig", errors="replace")


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str, units: bool = True) -> Table:
    """Read the table under the first row whose plain names satisfy `is_header`. `expected` describes that row.

    With `units`, a first row that holds no number gives them. A table of words has none.
    """
    table, *others = read_tables(path, is_header, expected, units)
    if others:
        raise InputError(
            f"{path}: a second table, with another header, has its first row on line {others[0].lines[0]}. Keep one."
        )
    return table


def read_tables(
    path: Path, is_header: Callable[[list[str]], bool], expected: str, units: bool = True
) -> Iterator[Table]:
    """That table, and any that follow it after a blank row, under a header of their own."""
    preamble, header, rows = _split(path, is_header, expected)
    start = 0
    for index, (line, row) in enumerate(rows):
        after_blank = index > 0 and rows[index - 1][0] == line - 1 and not any(rows[index - 1][1])
        names = list(map(plain, row)) if after_blank and any(row[1:]) else []
        if names and names != list(map(plain, header)) and (names[0] == plain(header[0]) != "" or is_header(names)):
            yield _table(path, preamble, header, rows[start:index], units)
            header, start = row, index + 1
    yield _table(path, preamble, header, rows[start:], units)


def _split(
    path: Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[list[str]], list[str], list[tuple[int, list[str]]]]:
    """The rows above the header, the header, and the rows under it with their lines."""
    text = read_text(path)
    try:
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            rows = ([cell.strip() for cell in row] for row in reader)
            preamble: list[list[str]] = []
            for cells in islice(rows, _HEADER_WITHIN_ROWS):
                if is_header([plain(cell) for cell in cells]):
                    return preamble, cells, [(reader.line_num, row) for row in rows]
                preamble.append(cells)
    except csv.Error as error:
        raise InputError(f"{path}: not a readable CSV file ({error}). Save it again as CSV UTF-8.") from error
    raise InputError(f"{path}: found no header row with {expected}. Add one, and save the file as CSV UTF-8.")


def _table(
    path: Path, preamble: list[list[str]], headings: list[str], numbered: list[tuple[int, list[str]]], units: bool
) -> Table:
    rows: list[list[str]] = []
    lines = []
    header = [plain(heading) for heading in headings]
    for line, row in numbered:
        if not any(row) or row[0].startswith("#"):
            continue
        if any(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: more values than the header has names. "
                "With decimal commas, separate the columns by semicolons."
            )
        row = (row + [""] * len(header))[: len(header)]
        first = plain(row[0])
        if first == header[0] and [plain(cell) for cell in row] == header:
            continue  # files joined end to end repeat their header
        if units and not rows and not any(re.fullmatch(_VALUE, cell) for cell in row):  # a row of units
            headings = [f"{name} ({unit})" if unit else name for name, unit in zip(headings, row, strict=True)]
        elif first in _SUMMARIES:
            continue
        elif sum(map(bool, row)) > 1 or re.match(r"\d", "".join(row)):  # not a remark on a line of its own
            rows.append(row)
            lines.append(line)
    if not rows:
        raise InputError(f"{path}: there are no rows under the header.")
    return Table(path, [plain(heading) for heading in headings], rows, lines, headings, preamble)
