"""Chooses the rows to score on by their content, so that a log's order plays no part."""

import contextlib
import tempfile
from collections.abc import Iterable

import numpy as np

from tlbook.slots.batches import Batch, Ragged

PILES = 16  # for each label. The rows' fingerprints wait on disk, and one pile at a time is sorted
ENTRY = np.dtype([("fingerprint", np.uint64), ("row", np.int64)])


def held_out_rows(blocks: Iterable[Batch], label: str, every: int) -> np.ndarray:
    """For each row, whether it is held out: one in `every` of each label, in the order of their fingerprints.

    Identical rows stand together in that order, so each group of them is shared out in the same proportion.
    """
    with contextlib.ExitStack() as stack:
        piles, n_rows = {}, 0
        for block in blocks:
            entries = np.empty(len(block), ENTRY)
            entries["fingerprint"], entries["row"] = fingerprints(block), n_rows + np.arange(len(block))
            places = block[label] * PILES + (entries["fingerprint"] % PILES).astype(np.int64)
            for place in np.unique(places).tolist():
                if place not in piles:  # the system's own temporary folder may be in memory
                    piles[place] = stack.enter_context(tempfile.TemporaryFile(dir="."))
                piles[place].write(entries[places == place].tobytes())
            n_rows += len(block)
        is_held_out = np.zeros(n_rows, bool)
        next_turn: dict[int, int] = {}
        for place, pile in sorted(piles.items()):
            pile.seek(0)
            entries = np.frombuffer(pile.read(), ENTRY)
            rows = entries["row"][np.argsort(entries["fingerprint"], kind="stable")]
            turn = next_turn.get(place // PILES, 1)  # a label's only row is trained on
            is_held_out[rows[turn::every]] = True
            next_turn[place // PILES] = (turn - len(rows)) % every
    return is_held_out


def fingerprints(block: Batch) -> np.ndarray:
    """A number for each row, which is the same for the same content on every computer."""
    total = block.views.astype(np.uint64)
    for column in block.columns.values():
        total = scrambled(total) + (row_sums(column) if isinstance(column, Ragged) else column.astype(np.uint64))
    return scrambled(total)


def row_sums(column: Ragged) -> np.ndarray:
    items = scrambled(column.ids.astype(np.uint64))
    if column.values is not None:
        items = scrambled(items + column.values.view(np.uint32))
    return np.diff(np.concatenate([np.zeros(1, np.uint64), items.cumsum()])[column.offsets])


def scrambled(numbers: np.ndarray) -> np.ndarray:
    """SplitMix64's mixing step. It relies on overflow."""
    numbers = numbers + np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ numbers >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> 27) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> 31
