"""Rows by their columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Ragged:
    """Row n has `ids[offsets[n] : offsets[n + 1]]`. Only a sparse float vector has `values`."""

    offsets: np.ndarray
    ids: np.ndarray
    values: np.ndarray | None = None

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def rows(self) -> np.ndarray:
        """Each id's row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: np.ndarray) -> "Ragged":
        lengths = self.lengths[rows]
        offsets = offsets_of(lengths)
        places = np.repeat(self.offsets[rows] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return Ragged(offsets, self.ids[places], None if self.values is None else self.values[places])


def offsets_of(lengths: Any) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass
class Batch:
    columns: dict[str, Any]  # by field: an array with a row for each example, or a Ragged
    views: np.ndarray  # how often each row was shown

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def take(self, rows: np.ndarray) -> "Batch":
        return Batch({name: column[rows] for name, column in self.columns.items()}, self.views[rows])

    def minibatches(self, size: int) -> Iterator["Batch"]:
        """Every row once, in a random order."""
        order = np.random.permutation(len(self))
        return (self.take(order[start : start + size]) for start in range(0, len(self), size))
