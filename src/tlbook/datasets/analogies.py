"""Analogy questions: four words on a line, and headings that begin with a colon."""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tlbook import datasets
from tlbook.datasets.corpus import decoded, plain
from tlbook.messages import TlbookError

LIMIT_BYTES = 100_000_000  # 160 times word2vec's
WORD = re.compile(r"""[^\s,;"、]+""")


def read_analogies(name: str, ids: Mapping[str, int], encoding: str = "utf-8") -> tuple[np.ndarray, int]:
    """The questions whose words all have an id, and the number of the others."""
    path = Path(name)
    if path.name == "questions-words.txt" and not path.exists():
        [path] = datasets.files("analogies")
    if not path.is_file():
        raise TlbookError("data.no_corpus", path=name)
    if path.stat().st_size > LIMIT_BYTES:
        raise TlbookError("data.too_large", path=name, size=path.stat().st_size, limit=LIMIT_BYTES)
    with decoded(path, encoding, advice="data.wrong_encoding_in_call") as file:
        lines = map(WORD.findall, plain(file.read()).splitlines())
    asked = [words for words in lines if words and not words[0].startswith(":")]
    questions = [[ids[word] for word in words] for words in asked if len(words) == 4 and ids.keys() >= set(words)]
    return np.array(questions, np.int32).reshape(-1, 4), len(asked) - len(questions)
