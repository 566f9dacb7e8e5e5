"""Results as a table for a spreadsheet."""

import csv
from collections.abc import Iterable
from typing import Any


def write_table(name: str, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    with open(name, "w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to show Chinese
        csv.writer(file).writerows([header, *([as_cell(value) for value in row] for row in rows)])


def as_cell(value: Any) -> Any:
    """A spreadsheet would take a name that begins like a formula for one."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value
