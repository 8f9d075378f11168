"""Markdown tables, printed as their rows are measured."""

from collections.abc import Iterator

Rows = Iterator[list[str]]  # the heading, then a row for each measurement


def print_table(title: str, rows: Rows) -> None:
    print(f"\n## {title}\n", flush=True)
    for index, row in enumerate(rows):
        print("| " + " | ".join(row) + " |" + ("" if index else "\n|" + " --- |" * len(row)), flush=True)
