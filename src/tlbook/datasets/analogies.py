"""Analogy questions: four words on a line, and headings that begin with a colon."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tlbook import datasets


def read_analogies(name: str, ids: Mapping[str, int]) -> tuple[np.ndarray, int]:
    """The questions whose words all have an id, and the number of the others."""
    path = Path(name)
    if path.name == "questions-words.txt" and not path.exists():
        [path] = datasets.files("analogies")
    lines = [line.replace(",", " ").split() for line in path.read_text(encoding="utf-8-sig").lower().splitlines()]
    asked = [words for words in lines if words and not words[0].startswith(":")]
    questions = [[ids[word] for word in words] for words in asked if len(words) == 4 and ids.keys() >= set(words)]
    return np.array(questions, np.int32).reshape(-1, 4), len(asked) - len(questions)
