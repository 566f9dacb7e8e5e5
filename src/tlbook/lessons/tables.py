"""Results as a table for a spreadsheet."""

import csv
from collections.abc import Iterable
from typing import Any

from tlbook.paths import atomic_path


def write_table(name: str, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    # Excel needs the mark to show Chinese.
    with atomic_path(name) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header, *([as_cell(value) for value in row] for row in rows)])


def as_cell(value: Any) -> Any:
    """A spreadsheet would take a name that begins like a formula for one."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value
