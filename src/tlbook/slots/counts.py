"""How often each id was shown and clicked."""

from collections.abc import Iterable

import numpy as np

from tlbook.slots.batches import Batch
from tlbook.slots.fields import Field


class Counts:
    """For each of the `fields`, an array by id of its rows, its shows and its clicks."""

    def __init__(self, fields: Iterable[Field], label: str) -> None:
        self.label = label
        self.by_field = {field: np.zeros((3, field.size), np.int64) for field in fields}

    def add(self, batch: Batch) -> None:
        for field, counts in self.by_field.items():
            column = batch[field.name]
            ids, rows = (column.ids, column.rows) if field.is_ragged else (column, np.arange(len(batch)))
            for totals, amounts in zip(counts, (1, batch.views[rows], batch[self.label][rows]), strict=True):
                np.add.at(totals, ids, amounts)
