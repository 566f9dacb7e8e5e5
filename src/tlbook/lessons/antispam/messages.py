"""The cleaned and split messages, which chapter 14's first listing hands to the second with its word vectors."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from tlbook import current, storage
from tlbook.datasets.labelled import read_labelled
from tlbook.datasets.packed import LazyList
from tlbook.lessons.antispam.cleaning import clean, is_for_testing
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.messages import TlbookError, say
from tlbook.storage.streamed import save_streamed


class Message(NamedTuple):
    text: str
    label: int
    words: list[str]


Rows = TypeVar("Rows", bound=Sequence[Message], covariant=True)


class Messages(NamedTuple, Generic[Rows]):
    names: list[str]  # of the two classes
    training: Rows
    test: Rows


class Words:
    """The words of some messages, one after another. They are counted and gone through, but never listed."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(message.words for message in self.messages)

    def __len__(self) -> int:
        return sum(len(message.words) for message in self.messages)


class Part:
    """Some rows of the corpus, with their words as numbers."""

    def __init__(self, labelled: Sequence[tuple[str, int]]) -> None:
        self.labelled = labelled
        self.rows, self.ids, self.bounds = array("I"), array("I"), array("I", [0])

    def add(self, row: int, ids: Iterator[int]) -> None:
        self.rows.append(row)
        self.ids.extend(ids)
        self.bounds.append(len(self.ids))

    def messages(self, vocabulary: list[str]) -> Sequence[Message]:
        def message(n: int) -> Message:
            ids = self.ids[self.bounds[n] : self.bounds[n + 1]]
            return Message(*self.labelled[self.rows[n]], [vocabulary[one] for one in ids])

        return LazyList(len(self.rows), message)


def prepare(corpus: str | None, encoding: str, **table_settings: Any) -> Messages:
    """`table_settings` are `read_labelled`'s."""
    names, labelled = read_labelled(corpus, encoding, **table_settings)
    ids: dict[str, int] = defaultdict(itertools.count().__next__)
    parts = Part(labelled), Part(labelled)
    for row in reading_order(names, labelled):
        if words := clean(labelled[row][0]):
            parts[is_for_testing(words)].add(row, map(ids.__getitem__, words))
    vocabulary = list(ids)
    training, test = (part.messages(vocabulary) for part in parts)
    if n_left_out := len(labelled) - len(training) - len(test):
        say("spam.no_words", count=n_left_out)
    if not test or not training or training[0].label == training[-1].label:
        raise TlbookError("spam.too_alike", path=corpus)
    return Messages(names, training, test)


def reading_order(names: list[str], labelled: Sequence[tuple[str, int]]) -> Iterator[int]:
    """One class and then the other. This order numbers the words in stored checkpoints, so it must never change."""
    first = min(names, key=lambda name: ("spam" not in name and "垃圾" not in name, name))
    split = 0 if first == names[0] else sum(label == 0 for _, label in labelled)
    return itertools.chain(range(split, len(labelled)), range(split))


def save(path: str, messages: Messages, vectors: Vectors) -> None:
    saved = {"names": messages.names, "words": vectors.words, "vectors": vectors.table}
    save_streamed(
        path, saved | {"datasets": current.run.observed.datasets}, "parts", [messages.training, messages.test]
    )


def load(path: str | Path) -> tuple[Messages[list[Message]], Vectors]:
    saved = storage.load(path)
    if not isinstance(saved, dict) or "parts" not in saved:
        raise TlbookError("spam.not_prepared", path=path)
    current.run.observed.datasets |= saved["datasets"]
    current.run.observed.prepared_data = Path(path).absolute()
    training, test = ([Message(*one) for one in part] for part in saved["parts"])
    return Messages(saved["names"], training, test), Vectors(saved["words"], saved["vectors"])
