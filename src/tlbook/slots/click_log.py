"""The tab-separated click log: views and the click in early columns, and `slot:value` items from a later one on."""

import contextlib
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from tlbook.messages import TlbookError, say, text
from tlbook.slots.batches import Batch, Ragged, offsets_of
from tlbook.slots.cells import Cells
from tlbook.slots.fields import Field, distinct, first_slots
from tlbook.slots.lines import BadRow, Block, LineReader, shown

# With each item on a line of its own, the items are a table of two columns, which Arrow parses.
ITEMS = {
    "read_options": csv.ReadOptions(column_names=["slot", "value"], use_threads=False),
    "parse_options": csv.ParseOptions(delimiter=":", quote_char=False, ignore_empty_lines=False),
    "convert_options": csv.ConvertOptions(column_types={"slot": pa.int64(), "value": pa.float32()}, null_values=[]),
}
BLOCKS_AHEAD = 4
MOST_VIEWS = 10**12
LIBSVM = re.compile(rb"[-+]?[01](\.0*)? +(qid:\d+ +)?\d+:")
TOTAL_NAMES = "(grand |sub)?totals?|sum|合计|总计|小计|汇总"
# A total has no slot:value. Chinese Windows saves its name as GBK.
TOTAL = re.compile(rb"(?i)[\s,;\"]*(%s|%s)(?![a-z]):?[^:]*" % (TOTAL_NAMES.encode(), TOTAL_NAMES.encode("gbk")))


class ClickLog(LineReader):
    """Iterate over it for batches of a megabyte of text each. Columns count from 0.

    `fields` are one integer value, which is the click, and ragged fields. Each of those takes `size` slots from its
    place in `starts`; left out, they follow each other from slot 0. A slot's id is counted from its field's start.
    With `views_column=None`, as for libsvm's form, each row is one view, and a click of -1 stands for 0.
    """

    def __init__(
        self,
        path: str | Path,
        fields: Iterable[Field],
        starts: Mapping[str, int] | None = None,
        views_column: int | None = 1,
        click_column: int = 2,
        items_column: int = 15,
        least_columns: int = 0,
        separator: str = "\t",
        n_header_lines: int = 0,
        skip_bad_rows: bool = False,
    ) -> None:
        super().__init__(path, skip_bad_rows, n_header_lines)
        self.fields = distinct(fields)
        labels = [field for field in self.fields if not field.is_ragged]
        if [field.kind for field in labels] != ["integer_value"]:
            raise TlbookError("slots.log_fields")
        self.label, starts = labels[0], first_slots(self.fields) if starts is None else starts
        ragged = [field for field in self.fields if field.is_ragged]
        self.ranges = {
            field: (starts[field.name], starts[field.name] + field.size) for field in ragged if field.name in starts
        }
        bounds = [bound for pair in sorted(self.ranges.values()) for bound in pair]
        if not len(ragged) == len(self.ranges) == len(starts) or bounds != sorted(bounds):
            raise TlbookError("slots.log_starts", starts=dict(starts), names=[field.name for field in ragged])
        if views_column == click_column:  # the clicks are not the views, so there is no column of views
            views_column = None
        if not all(0 <= column < items_column for column in (views_column or 0, click_column)):
            raise TlbookError("slots.log_columns")
        if len(separator.encode()) != 1 or separator in "\n\r:.-+" or separator.isalnum():
            raise TlbookError("slots.log_separator", separator=repr(separator))
        self.views_column, self.click_column, self.items_column = views_column, click_column, items_column
        self.least_columns, self.separator = least_columns, separator
        self.is_libsvm = (separator, items_column) == (" ", 1)
        self.totals: set[tuple[Path, int]] = set()  # the lines that were left out as such

    def batches(self, blocks: Iterator[Block]) -> Iterator[Batch]:
        spellings: set[int] = set()  # of a row that was not clicked
        for batch in self.parsed_blocks(blocks):
            clicks = batch[self.label.name]
            spellings |= {spelling for spelling in (-1, 0) if spelling in clicks}
            if len(spellings) > 1:
                raise TlbookError("slots.three_labels", path=self.path)
            batch.columns[self.label.name] = clicks.clip(0)
            yield batch

    def parsed_blocks(self, blocks: Iterator[Block]) -> Iterator[Batch]:
        with ThreadPoolExecutor(BLOCKS_AHEAD) as pool:  # NumPy and Arrow let other threads run
            started = ((block, pool.submit(self.parsed, block.text)) for block in blocks)
            ahead = deque(itertools.islice(started, BLOCKS_AHEAD))
            while ahead:
                block, parsing = ahead.popleft()
                ahead.extend(itertools.islice(started, 1))
                try:
                    yield parsing.result()
                except BadRow:  # or only a blank line
                    if good := self.good_lines(block.path, block.lines()):
                        yield self.parsed(b"".join(good))

    def good_lines(self, path: Path, lines: list[tuple[int, bytes]]) -> list[bytes]:
        """Finds the bad lines by halving, so that the one parser is also the judge."""
        texts = [line for _, line in lines]
        try:
            return texts if texts and self.parsed(b"".join(texts)) else []
        except BadRow as bad:
            if len(lines) == 1:
                self.leave_out(path, *lines[0], bad)
                return []
        half = len(lines) // 2
        return self.good_lines(path, lines[:half]) + self.good_lines(path, lines[half:])

    def leave_out(self, path: Path, number: int, line: bytes, bad: BadRow) -> None:
        """A comment and a spreadsheet's total are no faults."""
        if TOTAL.fullmatch(line):
            if (path, number) not in self.totals:
                say("slots.total_row", path=path, line=number)
            self.totals.add((path, number))
        elif not (self.is_libsvm and line.lstrip().startswith(b"#")):
            is_misread = LIBSVM.match(line) and not self.is_libsvm
            self.refuse(path, number, BadRow(0, text("slots.is_libsvm")) if is_misread else bad)

    def parsed(self, lines: bytes) -> Batch:
        """Raises BadRow, which is exact if there is only one line."""
        cells = Cells(unquoted(tidied(lines) if self.is_libsvm else lines), self.separator)
        self.require_columns(int((cells.last - cells.first).min()) + 1, self.items_column)
        items, counts = cells.from_column(self.items_column)
        self.require_columns(self.items_column + int(counts.min()), self.least_columns)
        if self.views_column is None:
            views, least = np.ones(len(counts), np.int64), -1 if self.label.size == 2 else 0
        else:
            views, least = whole_numbers(cells, self.views_column, MOST_VIEWS, "slots.bad_views"), 0
        columns = {self.label.name: whole_numbers(cells, self.click_column, self.label.size, "slots.bad_click", least)}
        return Batch(columns | self.ragged_columns(items, offsets_of(counts)), views)

    def require_columns(self, count: int, least: int) -> None:
        if count < least:
            key = "slots.no_separator" if count == 1 else "slots.short_row"
            raise BadRow(count, text(key, count=count, least=least, separator=repr(self.separator)))

    def ragged_columns(self, items: np.ndarray, offsets: np.ndarray) -> dict[str, Ragged]:
        if (parsed := slots_and_values(items)) is None:
            cells = items.tobytes().splitlines() if len(offsets) == 2 else [b""]
            index = next(index for index, cell in enumerate(cells) if not (cell and slots_and_values(cell)))
            raise BadRow(self.items_column + index, text("slots.bad_item", item=shown(cells[index])))
        slots, values = parsed
        columns = {}
        for field, (start, end) in self.ranges.items():
            places = np.flatnonzero((slots >= start) & (slots < end))
            kept = values[places] if field.kind == "sparse_float_vector" else None
            columns[field.name] = Ragged(np.searchsorted(places, offsets), slots[places] - start, kept)
        if sum(len(column.ids) for column in columns.values()) < len(slots):
            is_known = np.any([(slots >= start) & (slots < end) for start, end in self.ranges.values()], axis=0)
            ranges = ", ".join(f"{field.name!r} {start}-{end - 1}" for field, (start, end) in self.ranges.items())
            index = int(is_known.argmin())
            raise BadRow(self.items_column + index, text("slots.unknown_slot", slot=slots[index], ranges=ranges))
        return columns


def tidied(lines: bytes) -> bytes:
    """libsvm's form allows any white space, a query's id, and a comment at the end of a line."""
    if any(sign in lines for sign in (b"#", b"qid:", b"\t", b"  ", b"\n ")) or lines.startswith(b" "):
        bare = re.sub(rb"#.*|qid:\d+", b"", lines)
        return b"".join(b" ".join(line.split()) + b"\n" for line in bare.splitlines())
    return lines


def unquoted(lines: bytes) -> bytes:
    """Some exports quote every cell."""
    return re.sub(rb'(?m)^".*', lambda line: line[0].replace(b'"', b""), lines) if b'"' in lines else lines


def whole_numbers(cells: Cells, column: int, limit: int, key: str, least: int = 0) -> np.ndarray:
    texts = cells.column(column)
    with contextlib.suppress(pa.ArrowInvalid):
        numbers = texts.cast(pa.float64()).to_numpy()  # a table's export may write 1.0
        if ((numbers >= least) & (numbers < limit) & (numbers == numbers.round())).all():
            return numbers.astype(np.int64)
    raise BadRow(column, text(key, item=shown(texts.view(pa.binary())[0].as_py()), last=limit - 1))


def slots_and_values(items: bytes | np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """None unless every line is a whole number, a colon and a finite number."""
    if not len(items):
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
    try:
        slots, values = (column.to_numpy() for column in csv.read_csv(pa.py_buffer(items), **ITEMS).columns)
    except pa.ArrowInvalid:
        return None
    return (slots, values) if np.isfinite(values).all() else None
