"""A listing's book cells alone, as the plain script that a reader would have typed."""

import ast
import json
from typing import Any

from tlbook.book import parameters
from tlbook.book.source import Source

OURS = {"setup", "addition"}  # tags of cells that are not the book's


def numbered_lines(source: Source, values: dict[str, Any]) -> list[tuple[int | None, str]]:
    """Each with its number in the listing's file. The empty lines between cells have none."""
    lines = dict(enumerate(source.code.split("\n"), 1))
    for _, statement, name, _ in parameters.assignments(ast.parse(source.code).body):
        if name in values and source.parameters_cell and statement.lineno in source.parameters_cell.lines:
            comment = lines[statement.lineno].encode()[statement.end_col_offset :].decode()  # columns count bytes
            lines[statement.lineno] = f"{name} = {literal(values[name])}{comment}"
    shown: list[tuple[int | None, str]] = []
    for cell in source.cells:
        numbers = [number for number in cell.lines[1:] if lines[number].strip()]
        if numbers and not OURS & set(cell.tags) and "[markdown]" not in lines[cell.lines.start]:
            shown += [(None, ""), *((number, lines[number]) for number in range(numbers[0], numbers[-1] + 1))]
    return shown[1:]


def literal(value: Any) -> str:
    """A string gets the listings' double quotes."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def script(source: Source, values: dict[str, Any]) -> str:
    return "".join(f"{line}\n" for _, line in numbered_lines(source, values))
