"""A text of any size as word ids in a temporary file. Only its vocabulary is held in memory."""

import itertools
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from tlbook.datasets.corpus import open_text8, own_text, require_words, words_by_piece


class NumberedText:
    """Words go by falling frequency from id 1. Those seen under `min_count` times are left out, as if unwritten."""

    def __init__(self, corpus: str | None, encoding: str, min_count: int) -> None:
        self.file = tempfile.TemporaryFile(dir=".")  # noqa: SIM115 - the system's own folder may be in memory
        weakref.finalize(self, self.file.close)
        arrival: dict[str, int] = defaultdict(itertools.count().__next__)
        counts = np.zeros(0, np.int64)
        with open_text8() if corpus is None else own_text(corpus, encoding, is_streamed=True) as text:
            for words in words_by_piece(text):
                numbers = np.fromiter(map(arrival.__getitem__, words), np.int32, len(words))
                self.file.write(numbers.tobytes())
                counts = np.pad(counts, (0, len(arrival) - len(counts))) + np.bincount(numbers, minlength=len(arrival))
        kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
        require_words(corpus, len(kept))
        by_arrival = list(arrival)
        self.words = ["_UNK", *(by_arrival[number] for number in kept)]  # id 0, as in the book's listing
        self.counts = np.concatenate([[0], counts[kept]])
        self.id_of = np.zeros(len(counts), np.int32)
        self.id_of[kept] = np.arange(1, len(self.words))

    def blocks(self, size: int) -> Iterator[np.ndarray]:
        """One pass over the ids."""
        self.file.seek(0)
        while content := self.file.read(4 * size):
            ids = self.id_of[np.frombuffer(content, np.int32)]
            yield ids[ids > 0]
