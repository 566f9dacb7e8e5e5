"""Sparse slot features, from rows or a log to a dumped table. docs/slots.md is the manual.

Nothing here imports TensorFlow. `tlbook.slots.layers` does, so import that after `tlbook.setup()`.
"""

from tlbook.slots.batches import Batch, Ragged
from tlbook.slots.click_log import ClickLog
from tlbook.slots.counts import Counts
from tlbook.slots.dump import Dump
from tlbook.slots.feeding import Feeder
from tlbook.slots.fields import (
    Field,
    dense_vector,
    integer_sequence,
    integer_value,
    sparse_binary_vector,
    sparse_float_vector,
)
from tlbook.slots.multislot import MultiSlotFiles

__all__ = [
    "Batch", "ClickLog", "Counts", "Dump", "Feeder", "Field", "MultiSlotFiles", "Ragged",
    "dense_vector", "integer_sequence", "integer_value", "sparse_binary_vector", "sparse_float_vector",
]  # fmt: skip
