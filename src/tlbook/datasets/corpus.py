"""Turns a reader's text file into words."""

import codecs
import contextlib
import functools
import gzip
import io
import itertools
import logging
import lzma
import re
import sys
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from tlbook import current, datasets, paths
from tlbook.messages import TlbookError, say

LIMIT_BYTES = 2_000_000_000  # twenty times text8
LEAST_DIFFERENT_WORDS = 10
LONGEST_WORD = 10_000  # characters; a longer run of letters may be cut
WORD = re.compile(r"\w+(?:'\w+)*")
TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s]")  # a word or a mark
MARKS_AS_SPACES = {code: " " for code in range(128) if not WORD.match(chr(code))}
HAN = re.compile("[\u4e00-\u9fff]")
LONGEST_MEAN_CHINESE_WORD = 4  # real words average under two characters; clauses, over six


@contextlib.contextmanager
def own_text(name: str | Path, encoding: str, is_streamed: bool = False) -> Iterator[TextIO]:
    """Opens a text file of the reader's, and explains what goes wrong while it is read."""
    path = current.path_of(name)
    if not path.is_file():
        raise TlbookError("data.no_corpus", path=name)
    with decoded(path, encoding) as file:
        if not is_streamed:
            is_gzipped = isinstance(file.buffer, gzip.GzipFile)
            require_size(name, file.buffer.seek(LIMIT_BYTES + 1) if is_gzipped else path.stat().st_size)
            file.seek(0)
        yield file
    record_own(path)


def require_size(name: str | Path, size: int) -> None:
    if size > LIMIT_BYTES:
        raise TlbookError("data.corpus_too_large", path=name, size=size, limit=LIMIT_BYTES)


def record_own(path: Path) -> None:
    say("data.using_own", path=path)
    current.note_data(path)


@contextlib.contextmanager
def decoded(path: Path, encoding: str, advice: str = "data.wrong_encoding") -> Iterator[TextIO]:
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise TlbookError("data.unknown_encoding", encoding=encoding) from None
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig" if codec == "utf-8" else codec) as file:
            yield file
    except UnicodeError:
        raise TlbookError(advice, path=path, encoding=encoding) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TlbookError("data.bad_gzip", path=path, cause=error) from None


def read_corpus(corpus: str | Path, encoding: str = "utf-8") -> list[str]:
    """The file's words, in lower case and without punctuation."""
    with own_text(corpus, encoding) as file:
        words = split_words(file)
    require_words(corpus, len(set(words)))
    return words


def require_words(corpus: str | Path | None, count: int) -> None:
    if count < LEAST_DIFFERENT_WORDS:
        raise TlbookError("data.corpus_too_small", path=corpus, count=count, least=LEAST_DIFFERENT_WORDS)


@contextlib.contextmanager
def open_text8(also_in: Iterable[Path] = ()) -> Iterator[TextIO]:
    [path] = datasets.files("text8", also_in)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield io.TextIOWrapper(zipped.open(zipped.namelist()[0]), "utf-8")
    else:
        opener: Any = lzma.open if path.suffix == ".xz" else open
        with opener(path, "rt", encoding="utf-8") as file:
            yield file


def read_tokens(corpus: str | Path | None, encoding: str = "utf-8", least: int = 1) -> list[str]:
    """The words and marks of the reader's file or, for None, of chapter 6's speeches."""
    opened = own_text(corpus, encoding) if corpus else datasets.files("speeches")[0].open(encoding="utf-8")
    with opened as file:
        tokens = [sys.intern(token) for piece in pieces(file) for token in split_tokens(piece)]
    if len(tokens) < least:
        raise TlbookError("data.text_too_short", path=corpus or "speeches", count=len(tokens), least=least)
    return tokens


def split_tokens(text: str) -> list[str]:
    """Words and marks, in lower case. "don't" stays one word, and Chinese is cut by jieba."""
    return segmented(TOKEN.findall(plain(text)))


def split_words(file: TextIO) -> list[str]:
    # Interning keeps one copy of each word, which makes text8 a seventh of the size in memory.
    return list(map(sys.intern, itertools.chain.from_iterable(words_by_piece(file))))


def words_by_piece(file: TextIO) -> Iterator[list[str]]:
    for piece in map(plain, pieces(file)):
        if piece.isascii() and "'" not in piece:  # the same words as below, three times as fast
            yield piece.translate(MARKS_AS_SPACES).split()
        else:
            words = WORD.findall(piece)
            chinese = [len(word) for word in words if HAN.match(word)]
            has_no_spaces = sum(chinese) > LONGEST_MEAN_CHINESE_WORD * len(chinese)
            yield segmented(words) if has_no_spaces else words


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'")


def segmented(words: list[str]) -> list[str]:
    return [part for word in words for part in (jieba().cut(word) if HAN.search(word) else [word])]


@functools.cache
def jieba() -> Any:
    import jieba  # slow to load, and English needs none of it

    jieba.setLogLevel(logging.WARNING)
    jieba.dt.tmp_dir = str(paths.cache())  # by default all users share one file, which it unmarshals
    paths.cache().mkdir(parents=True, exist_ok=True)
    return jieba


def pieces(file: TextIO, size: int = 1 << 20) -> Iterator[str]:
    """Pieces that end between words. Lines will not do, as text8 is one of 100 MB; nor will spaces, in Chinese."""
    while piece := file.read(size):
        rest: list[str] = []
        while len(rest) < LONGEST_WORD and (character := file.read(1)):
            rest.append(character)
            if character not in "'’_" and (character.isspace() or unicodedata.category(character)[0] == "P"):
                break
        yield piece + "".join(rest)
