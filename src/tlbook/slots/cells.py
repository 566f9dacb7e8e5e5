"""Cuts a block of lines into cells with array operations: a Python loop over the lines would take most of the time."""

import numpy as np
import pyarrow as pa
from pyarrow import compute

LINE_END = ord("\n")


class Cells:
    def __init__(self, text: bytes, separator: str) -> None:
        self.bytes, self.separator = np.frombuffer(text, np.uint8), separator
        self.ends = np.flatnonzero((self.bytes == ord(separator)) | (self.bytes == LINE_END))  # of every cell
        self.last = np.flatnonzero(self.bytes[self.ends] == LINE_END)  # each line's last cell, and its first
        self.first = np.concatenate([[0], self.last[:-1] + 1])

    def start_of(self, cells: np.ndarray) -> np.ndarray:
        return np.where(cells > 0, self.ends[cells - 1] + 1, 0)

    def column(self, number: int) -> pa.Array:
        cells = self.first + number
        return compute.ascii_trim_whitespace(pieces(self.bytes, self.start_of(cells), self.ends[cells]))

    def from_column(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The cells from that column on, each on a line of its own; and how many each line has.

        Empty cells at the end of a line, which spreadsheets add, do not count.
        """
        first, line_ends = self.first + number, self.ends[self.last]
        starts = np.minimum(self.start_of(first), line_ends)
        trimmed = compute.ascii_rtrim(pieces(self.bytes, starts, line_ends), f"{self.separator} ")
        ends = starts + compute.binary_length(trimmed).to_numpy()
        counts = np.where(ends > starts, np.searchsorted(self.ends, ends) - first + 1, 0)
        starts, ends = starts[counts > 0], ends[counts > 0]
        if not len(starts):
            return self.bytes[:0], counts
        size = int((ends + 1 - starts).sum())
        cells = np.frombuffer(pieces(self.bytes, starts, ends + 1).buffers()[2], np.uint8, size).copy()
        cells += (cells == ord(self.separator)) * np.uint8((LINE_END - ord(self.separator)) % 256)
        cells[np.cumsum(ends + 1 - starts) - 1] = LINE_END
        return cells, counts


def pieces(text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    """Arrow sees the pieces and the gaps between them as one array of strings, and copies out every second."""
    offsets = np.column_stack([starts, ends]).astype(np.int32)
    with_gaps = pa.Array.from_buffers(pa.string(), offsets.size - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text)])
    return with_gaps.take(np.arange(0, offsets.size, 2))
