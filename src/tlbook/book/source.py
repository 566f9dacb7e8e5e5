"""Reads a script or a notebook as one piece of Python that remembers its cells."""

import ast
import contextlib
import importlib.util
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tlbook.messages import TlbookError, text

GENERATED_TAG = "generated"  # cells that the notebook generator adds; the runner does their work itself
QUICK_VALUES = "tlbook_quick"  # in the metadata of a notebook's parameters cell, as they were generated
CELL_NUMBER = "tlbook_number"  # in a cell's metadata, where it is not known by its position
LIMIT_BYTES = {".py": 5_000_000, ".ipynb": 500_000_000}  # a notebook holds its pictures
TIMED_STATEMENT = re.compile(r"^([ \t]*)%(?:time|timeit|prun)[ \t]+(?=\w)", re.MULTILINE)
IPYTHON_ONLY = re.compile(r"^([ \t]*)(?:%%?[a-zA-Z]|![^=]|\?|[\w.]+\?+$).*", re.MULTILINE)
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


@dataclass(frozen=True)
class Cell:
    number: int
    lines: range  # in Source.code, from 1
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Source:
    path: Path
    code: str
    cells: tuple[Cell, ...]

    @property
    def parameters_cell(self) -> Cell | None:
        return next((cell for cell in self.cells if "parameters" in cell.tags), None)

    def line(self, number: int) -> str:
        lines = self.code.split("\n")
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def position(self, line: int) -> tuple[int | None, int]:
        """A line of `code` as the reader sees it: (cell, line in the cell), or (None, line) in a script."""
        if self.path.suffix.lower() == ".ipynb":
            for cell in self.cells:
                if line in cell.lines:
                    return cell.number, line - cell.lines.start + 1
        return None, line

    def place(self, line: int) -> str:
        cell, line = self.position(line)
        key = "run.place_in_script" if cell is None else "run.place_in_notebook"
        return text(key, name=self.path.name, cell=cell, line=line)


def read(path: Path) -> Source:
    readers = {".py": read_script, ".ipynb": read_notebook}
    if path.suffix.lower() not in readers:
        raise TlbookError("run.not_python", path=path)
    if (size := path.stat().st_size) > (limit := LIMIT_BYTES[path.suffix.lower()]):
        raise TlbookError("data.too_large", path=path, size=size, limit=limit)
    return readers[path.suffix.lower()](path)


def code_of(path: Path) -> str:
    """Empty for a file that cannot be read."""
    with contextlib.suppress(TlbookError, OSError):
        return read(path).code
    return ""


def read_script(path: Path) -> Source:
    try:
        code = importlib.util.decode_source(path.read_bytes())
    except (SyntaxError, UnicodeDecodeError):
        raise TlbookError("run.source_not_utf8", path=path) from None
    if "\0" in code:
        raise TlbookError("run.source_not_utf8", path=path)
    lines = code.split("\n")
    starts = [number for number, line in enumerate(lines, 1) if line.startswith("# %%")]
    cells = [
        Cell(number, range(start, end), tuple(re.findall(r'"([\w-]+)"', lines[start - 1])))
        for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines) + 1], strict=False), 1)
    ]
    return Source(path, code, tuple(cells))


def read_notebook(path: Path) -> Source:
    lines: list[str] = []
    cells = []
    try:
        for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1):
            tags = tuple(cell.get("metadata", {}).get("tags", ()))
            if cell["cell_type"] == "code" and GENERATED_TAG not in tags:
                code = plain_python(re.sub(r"\r\n?", "\n", "".join(cell["source"])))
                if (quick_values := cell.get("metadata", {}).get(QUICK_VALUES)) is not None:
                    code = without_quick_mode(code, quick_values)
                cell_lines = code.split("\n")
                span = range(len(lines) + 1, len(lines) + len(cell_lines) + 1)
                cells.append(Cell(cell.get("metadata", {}).get(CELL_NUMBER, number), span, tags))
                lines += cell_lines
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TlbookError("run.broken_notebook", path=path, cause=f"{type(error).__name__}: {error}") from None
    return Source(path, "\n".join(lines) + "\n", tuple(cells))


def without_quick_mode(cell: str, quick_values: dict[str, Any]) -> str:
    """`n = 3 if quick else 100` becomes the book's value, or a quick value that is edited and in force."""
    lines, is_quick = cell.split("\n"), True
    with contextlib.suppress(SyntaxError):  # it is reported with the other cells' slips
        for statement in ast.parse(cell).body:
            match statement:
                case ast.Assign(targets=[ast.Name(id="quick")], value=ast.Constant(value=chosen)):
                    is_quick, new = bool(chosen), ""
                case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="tlbook"), attr="begin"))):
                    new = ""
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.IfExp(test=ast.Name(id="quick")) as choice):
                    is_edited = ast.unparse(choice.body) != repr(quick_values.get(name))
                    new = f"{name} = {ast.unparse(choice.body if is_quick and is_edited else choice.orelse)}"
                case _:
                    continue
            lines[statement.lineno - 1 : statement.end_lineno] = [new] + [""] * (
                (statement.end_lineno or 0) - statement.lineno
            )
    return "\n".join(lines)


def plain_python(cell: str) -> str:
    """The cell without its magics and shell commands, line for line."""
    if OTHER_LANGUAGE.match(cell):
        return ""
    try:
        ast.parse(cell)
    except (SyntaxError, ValueError):
        return IPYTHON_ONLY.sub(r"\1pass", TIMED_STATEMENT.sub(r"\1", cell))
    return cell
