"""Turns a reader's text file into words."""

import codecs
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from tlbook import current
from tlbook.messages import TlbookError, say

LIMIT_BYTES = 2_000_000_000  # twenty times text8
LEAST_DIFFERENT_WORDS = 10
WORD = re.compile(r"\w+(?:'\w+)*")
HAN = re.compile("[\u4e00-\u9fff]")
LONGEST_MEAN_CHINESE_WORD = 4  # real words average under two characters; clauses, over six


def read_corpus(corpus: str | Path, encoding: str = "utf-8") -> list[str]:
    """The file's words, in lower case and without punctuation."""
    path = current.run.launch_folder / str(corpus)
    if not path.is_file():
        raise TlbookError("data.no_corpus", path=corpus)
    if path.stat().st_size > LIMIT_BYTES:
        raise TlbookError("data.corpus_too_large", path=corpus, size=path.stat().st_size, limit=LIMIT_BYTES)
    try:
        with path.open(encoding=codecs.lookup(encoding).name) as file:
            words = split_words(file)
    except UnicodeError:
        raise TlbookError("data.wrong_encoding", path=corpus, encoding=encoding) from None
    except LookupError:
        raise TlbookError("data.unknown_encoding", encoding=encoding) from None

    chinese = [len(word) for word in words[:100_000] if HAN.match(word)]
    if 2 * len(chinese) > len(words[:100_000]) and sum(chinese) > LONGEST_MEAN_CHINESE_WORD * len(chinese):
        raise TlbookError("data.not_segmented", path=corpus)
    if (count := len(set(words))) < LEAST_DIFFERENT_WORDS:
        raise TlbookError("data.corpus_too_small", path=corpus, count=count, least=LEAST_DIFFERENT_WORDS)
    say("data.using_own", path=path)
    current.run.datasets[str(path)] = "own"
    return words


def split_words(file: TextIO) -> list[str]:
    words: list[str] = []
    for piece in pieces(file):
        # Interning keeps one copy of each word, which makes text8 a seventh of the size in memory.
        words += map(sys.intern, WORD.findall(unicodedata.normalize("NFKC", piece).lower().replace("’", "'")))
    return words


def pieces(file: TextIO, size: int = 1 << 20) -> Iterator[str]:
    """The text in pieces that end between words. Lines will not do: text8 is one line of 100 MB."""
    while piece := file.read(size):
        rest = []
        while (character := file.read(1)) and not character.isspace():
            rest.append(character)
        yield piece + "".join(rest)
