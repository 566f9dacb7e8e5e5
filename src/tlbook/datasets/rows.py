"""The rows of a table that is separated text, plain or gzipped, or a sheet of an .xlsx file."""

import contextlib
import csv
import itertools
import json
import tempfile
import warnings
import zipfile
from collections import Counter, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from tlbook.datasets import corpus
from tlbook.messages import TlbookError

SEPARATORS = "\t;,|，"  # where several fit, the first wins
SAMPLE_ROWS = 1000
LONGEST_QUOTE = 1 << 20  # characters; a quote that is still open after them was never meant to close
NOT_TEXT = {".xls", ".xlsb", ".ods", ".et", ".numbers", ".parquet"}
NOT_TEXT |= {".zip", ".7z", ".rar", ".xz", ".bz2", ".tar", ".tgz"}


class Row(NamedTuple):
    number: int  # of its first line
    cells: list[str]
    lines: list[str]  # as they were written


class Table(NamedTuple):
    path: Path
    rows: Callable[[], Iterator[Row]]  # each call begins a pass over those that are not empty
    separator: str  # none for a sheet


@contextlib.contextmanager
def open_table(path: Path, encoding: str, sheet: str | None = None) -> Iterator[Table]:
    if NOT_TEXT & {path.suffix.lower(), Path(path.name.lower().removesuffix(".gz")).suffix}:
        raise TlbookError("spam.not_a_table", path=path)
    if path.suffix.lower() in (".xlsx", ".xlsm") and path.is_file():
        # A workbook is slow to parse, so the passes go over a copy.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as copy:
            copy.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in sheet_rows(path, sheet))
            yield Table(path, lambda: (Row(*json.loads(line)) for line in rewound(copy)), "")
        corpus.record_own(path)
    else:
        csv.field_size_limit(max(csv.field_size_limit(), corpus.LIMIT_BYTES))
        with corpus.own_text(path, encoding) as file:
            separator = max(SEPARATORS, key=lambda separator: fitness(text_rows(file, separator)))
            yield Table(path, lambda: text_rows(file, separator), separator)


def rewound(file: TextIO) -> TextIO:
    file.seek(0)
    return file


def fitness(rows: Iterator[Row]) -> tuple[bool, bool, float]:
    """The right separator sets a column of labels apart, with no marks in them, and cuts nearly every row."""
    sample = [row.cells for row in itertools.islice(rows, SAMPLE_ROWS)]
    cut = [cells for cells in sample if len(cells) > 1]
    labels = []
    for column in [-1, *range(max(map(len, cut), default=0))][:100]:
        commonest = Counter(cells[column] for cells in cut if column < len(cells) and cells[column]).most_common(2)
        if sum(count for _, count in commonest) > 0.6 * len(sample):
            labels.append(commonest[0][0])
    is_bare = any(label == label.strip(' "') and not set(label) & set(SEPARATORS) for label in labels)
    return bool(labels), is_bare, round(len(cut) / max(len(sample), 1) * 2)


def text_rows(file: TextIO, separator: str) -> Iterator[Row]:
    """Quotes count as a spreadsheet writes them. Where they cannot be that, somebody typed them, and they are text."""
    source, number = rewound(file), 1
    ahead: deque[str] = deque()  # lines that were read in vain, in search of a closing quote

    def next_line() -> str:
        return ahead.popleft() if ahead else source.readline()

    def continued(lines: list[str]) -> Iterator[str]:
        yield lines[0]
        length = 0
        while length < LONGEST_QUOTE and (line := next_line()):
            lines.append(line)
            length += len(line)
            yield line

    while line := next_line():
        lines, cells = [line], None
        if '"' in line:
            with contextlib.suppress(csv.Error):
                cells = next(csv.reader(continued(lines), delimiter=separator, strict=True))
        if cells is None or (separator == "\t" and are_rows_of_their_own(lines, len(cells))):
            ahead.extendleft(reversed(lines[1:]))
            lines, cells = [line], line.rstrip("\n").split(separator)
        if any(map(str.strip, cells)):
            yield Row(number, cells, lines)
        number += len(lines)


def are_rows_of_their_own(lines: list[str], width: int) -> bool:
    """Messages hardly ever hold tabs, so lines that each have all of a row's are no message between two quotes."""
    return len(lines) > 1 and all(line.count("\t") >= max(width - 1, 1) for line in lines if line.strip())


def sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    import openpyxl  # slow to import, and few tables need it

    try:
        with zipfile.ZipFile(path) as zipped:
            corpus.require_size(path, sum(member.file_size for member in zipped.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles that it does not know
            sheet = chosen_sheet(path, openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets, name)
            yield from filled_rows(sheet)
    except (zipfile.BadZipFile, OSError, LookupError, ValueError, SyntaxError) as error:
        raise TlbookError("spam.bad_workbook", path=path, cause=error) from None


def chosen_sheet(path: Path, sheets: list[Any], name: str | None) -> Any:
    filled = [sheet for sheet in sheets if sheet.sheet_state == "visible" and any(filled_rows(sheet))]
    fitting = filled if name is None else [sheet for sheet in sheets if sheet.title.lower() == str(name).lower()]
    if len(fitting) != 1:
        raise TlbookError("spam.which_sheet", path=path, names=", ".join(sheet.title for sheet in filled) or "-")
    return fitting[0]


def filled_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly, and the rest would be left out
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value) for value in values]
        if any(map(str.strip, cells)):
            yield Row(number, cells, [])
