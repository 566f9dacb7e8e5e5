"""The five kinds of field. `size` is a vector's length, or the number of different ids."""

import numbers
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tlbook.messages import TlbookError


@dataclass(frozen=True)
class Field:
    kind: str
    name: str
    size: int

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.size, numbers.Integral) and self.size > 0):
            raise TlbookError("slots.bad_field", field=self)

    def __str__(self) -> str:
        return f"{self.kind}({self.name!r}, {self.size!r})"

    @property
    def is_ragged(self) -> bool:
        """Whether a row has any number of ids in it."""
        return self.kind not in ("dense_vector", "integer_value")


def dense_vector(name: str, size: int) -> Field:
    """A row has `size` numbers."""
    return Field("dense_vector", name, size)


def sparse_binary_vector(name: str, size: int) -> Field:
    """A row has the ids of its ones."""
    return Field("sparse_binary_vector", name, size)


def sparse_float_vector(name: str, size: int) -> Field:
    """A row has (id, value) pairs."""
    return Field("sparse_float_vector", name, size)


def integer_value(name: str, size: int) -> Field:
    """A row has one id, such as a label."""
    return Field("integer_value", name, size)


def integer_sequence(name: str, size: int) -> Field:
    """A row has ids in an order."""
    return Field("integer_sequence", name, size)


def distinct(fields: Iterable[Field]) -> list[Field]:
    fields = list(fields)
    if twice := [name for name, count in Counter(field.name for field in fields).items() if count > 1]:
        raise TlbookError("slots.name_twice", names=twice)
    return fields


def first_slots(fields: Iterable[Field]) -> dict[str, int]:
    """Where each ragged field begins, if they share one numbering and follow each other in it."""
    firsts, total = {}, 0
    for field in fields:
        if field.is_ragged:
            firsts[field.name], total = total, total + field.size
    return firsts
