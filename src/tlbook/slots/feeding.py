"""Turns the tuples of any Python generator into batches, and refuses a wrong one by its field and row."""

import itertools
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tlbook.messages import TlbookError, text
from tlbook.slots import checks
from tlbook.slots.batches import Batch, Ragged, offsets_of
from tlbook.slots.fields import Field, distinct, first_slots


class Feeder:
    """`feeding` gives each field's position in a row. Left out, a row has just the fields, in their order."""

    def __init__(self, fields: Iterable[Field], feeding: Mapping[str, int] | None = None) -> None:
        self.fields = distinct(fields)
        names = [field.name for field in self.fields]
        self.may_have_more = feeding is not None
        self.feeding = {name: position for position, name in enumerate(names)} if feeding is None else dict(feeding)
        self.first_slots = first_slots(self.fields)
        missing = [name for name in names if name not in self.feeding]
        unknown = [name for name in self.feeding if name not in names]
        if missing or unknown:
            raise TlbookError("slots.feeding_names", missing=missing, unknown=unknown)
        positions = list(self.feeding.values())
        if not all(isinstance(one, int) and one >= 0 and positions.count(one) == 1 for one in positions):
            raise TlbookError("slots.feeding_positions", feeding=self.feeding)

    def batches(self, reader: Iterable[Any] | Callable[[], Iterable[Any]], batch_size: int) -> Iterator[Batch]:
        """`reader` is the rows, or a function that yields them. The last batch may be short."""
        rows = enumerate(reader() if callable(reader) else reader, 1)
        while numbered := list(itertools.islice(rows, batch_size)):
            yield as_batch(self.fields, [self.checked(row, number) for number, row in numbered])

    def checked(self, row: Any, number: int) -> list[Any]:
        """The row's values, in the order of the fields."""
        needed = max(self.feeding.values()) + 1
        if not checks.is_list(row) or len(row) < needed or (len(row) > needed and not self.may_have_more):
            raise TlbookError(
                "slots.row_length", row=number, came=reprlib.repr(row), needed=needed, feeding=self.feeding
            )
        values = [row[self.feeding[field.name]] for field in self.fields]
        for field, value in zip(self.fields, values, strict=True):
            if cause := checks.fault(field, value, self.first_slots.get(field.name, 0)):
                raise TlbookError("slots.bad_row", row=number, field=field, cause=cause + self.swap_hint(field, row))
        return values

    def swap_hint(self, field: Field, row: Sequence[Any]) -> str:
        own = row[self.feeding[field.name]]
        for other in self.fields:
            its = row[self.feeding[other.name]]
            if checks.fault(other, its) and not checks.fault(other, own) and not checks.fault(field, its):
                return " " + text("slots.swapped", first=field.name, second=other.name)
        return ""


def as_batch(fields: list[Field], rows: list[list[Any]]) -> Batch:
    """From values that have been checked."""
    columns = zip(fields, zip(*rows, strict=True), strict=True)
    return Batch({field.name: as_column(field, values) for field, values in columns}, np.ones(len(rows), np.int64))


def as_column(field: Field, values: Sequence[Any]) -> np.ndarray | Ragged:
    if not field.is_ragged:
        return np.array(values, np.float32 if field.kind == "dense_vector" else np.int64)
    offsets, items = offsets_of(list(map(len, values))), list(itertools.chain.from_iterable(values))
    if field.kind != "sparse_float_vector":
        return Ragged(offsets, np.array(items, np.int64))
    return Ragged(offsets, np.array([id for id, _ in items], np.int64), np.array([v for _, v in items], np.float32))
