"""Paddle's MultiSlot text: for each slot in turn, a count and then that many numbers, all on one line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tlbook.messages import text
from tlbook.slots import checks
from tlbook.slots.batches import Batch
from tlbook.slots.feeding import as_batch
from tlbook.slots.fields import Field, distinct
from tlbook.slots.lines import BadRow, Block, LineReader, shown


class MultiSlotFiles(LineReader):
    """Iterate over it for batches. A line has the `fields` in their order, and a column is one of its words, from 0.

    The format has no pairs, so a sparse float vector takes two slots: its ids, and then its values.
    """

    def __init__(
        self, path: str | Path, fields: Iterable[Field], n_header_lines: int = 0, skip_bad_rows: bool = False
    ) -> None:
        super().__init__(path, skip_bad_rows, n_header_lines)
        self.fields = distinct(fields)

    def batches(self, blocks: Iterator[Block]) -> Iterator[Batch]:
        for block in blocks:
            rows = []
            for number, line in block.lines():
                try:
                    rows.append(self.row(line.split()))
                except BadRow as bad:
                    self.refuse(block.path, number, bad)
            if rows:
                yield as_batch(self.fields, rows)

    def row(self, words: list[bytes]) -> list[Any]:
        row, column = [], 0
        for field in self.fields:
            start = column
            value: Any = slot(words, column, field)
            column += 1 + len(value)
            if field.kind == "sparse_float_vector":
                values = slot(words, column, field)
                if len(values) != len(value):
                    raise BadRow(column, text("slots.unpaired", field=field, ids=len(value), values=len(values)))
                value, column = list(zip(value, values, strict=True)), column + 1 + len(values)
            row.append(value[0] if field.kind == "integer_value" and len(value) == 1 else value)
            if cause := checks.fault(field, row[-1]):
                raise BadRow(start, f"{field}: {cause}")
        if column < len(words):
            raise BadRow(column, text("slots.left_over", count=len(words) - column))
        return row


def slot(words: list[bytes], column: int, field: Field) -> list[int | float]:
    count = number(words, column, field)
    if not isinstance(count, int):
        raise BadRow(column, text("slots.bad_count", field=field, item=shown(words[column])))
    return [number(words, place, field) for place in range(column + 1, column + 1 + count)]


def number(words: list[bytes], column: int, field: Field) -> int | float:
    if column >= len(words):
        raise BadRow(column, text("slots.ends_early", field=field))
    try:
        return int(words[column]) if words[column].isdigit() else float(words[column])
    except ValueError:
        raise BadRow(column, f"{field}: {text('slots.not_a_number', item=shown(words[column]))}") from None
