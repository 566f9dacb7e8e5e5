"""The cleaned and split messages, which chapter 14's first listing hands to the second with its word vectors."""

from pathlib import Path
from typing import NamedTuple

from tlbook import current, storage
from tlbook.datasets.labelled import read_labelled
from tlbook.lessons.antispam.cleaning import clean, is_for_testing
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.messages import TlbookError, say


class Message(NamedTuple):
    text: str
    label: int
    words: list[str]


class Messages(NamedTuple):
    names: list[str]  # of the two classes
    training: list[Message]
    test: list[Message]


def prepare(corpus: str | None, encoding: str) -> Messages:
    names, labelled = read_labelled(corpus, encoding)
    messages = [Message(text, label, words) for text, label in labelled if (words := clean(text))]
    if len(messages) < len(labelled):
        say("spam.no_words", count=len(labelled) - len(messages))
    test = [message for message in messages if is_for_testing(message.words)]
    training = [message for message in messages if not is_for_testing(message.words)]
    if not test or len({message.label for message in training}) < 2:
        raise TlbookError("spam.too_alike", path=corpus)
    return Messages(names, training, test)


def save(path: str, messages: Messages, vectors: Vectors) -> None:
    parts = [[list(one) for one in part] for part in (messages.training, messages.test)]
    saved = {"names": messages.names, "parts": parts, "words": vectors.words, "vectors": vectors.table}
    storage.save(path, saved | {"datasets": current.run.datasets})


def load(path: str | Path) -> tuple[Messages, Vectors]:
    saved = storage.load(path)
    if not isinstance(saved, dict) or "parts" not in saved:
        raise TlbookError("spam.not_prepared", path=path)
    current.run.datasets |= saved["datasets"]
    training, test = ([Message(*one) for one in part] for part in saved["parts"])
    return Messages(saved["names"], training, test), Vectors(saved["words"], saved["vectors"])
