"""What both file readers share: finding the files, streaming their lines, and what becomes of a bad one."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tlbook import current
from tlbook.messages import TlbookError, say, text
from tlbook.paths import visible_files
from tlbook.slots.batches import Batch

BLOCK_BYTES = 1 << 20
LONGEST_LINE = 1 << 24
HEADING_LINES = 3  # a bad row this early may be a title or a header
SHOWN = 3  # of the skipped rows


class Block(NamedTuple):
    path: Path
    first_line: int
    text: bytes  # whole lines, each ending in LF

    def lines(self) -> list[tuple[int, bytes]]:
        """Those that are not blank, with their numbers."""
        numbered = enumerate(self.text.splitlines(keepends=True), self.first_line)
        return [(number, line) for number, line in numbered if not line.isspace()]


class BadRow(Exception):
    def __init__(self, column: int, cause: str) -> None:
        self.column, self.cause = column, cause


class LineReader:
    """Reads a file, or all in a folder and its subfolders, plain or gzipped. `skipped` counts the last pass's."""

    def __init__(self, path: str | Path, skip_bad_rows: bool, n_header_lines: int) -> None:
        root = current.path_of(path)
        found = visible_files(root) if root.is_dir() else [root]
        # Hadoop leaves _SUCCESS among its parts.
        self.files = [file for file in found if not any(part[0] == "_" for part in file.relative_to(root).parts)]
        if not (self.files and root.exists()):
            raise TlbookError("slots.no_files", path=path)
        self.path, self.skip_bad_rows, self.n_header_lines = path, skip_bad_rows, n_header_lines
        self.skipped = 0

    def __iter__(self) -> Iterator[Batch]:
        self.skipped = n_rows = 0
        for batch in self.batches(block for path in self.files for block in self.blocks(path)):
            n_rows += len(batch)
            yield batch
        if self.skipped:
            say("slots.skipped", count=self.skipped, total=n_rows + self.skipped)
        if not n_rows:
            raise TlbookError("slots.no_rows", path=self.path)

    def batches(self, blocks: Iterator[Block]) -> Iterator[Batch]:
        raise NotImplementedError

    def blocks(self, path: Path) -> Iterator[Block]:
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                if file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    raise TlbookError("slots.utf16", path=path)
                first = 1 + len([file.readline(LONGEST_LINE) for _ in range(self.n_header_lines)])
                while chunk := file.read(BLOCK_BYTES):
                    rest = file.readline(LONGEST_LINE)
                    chunk = with_plain_line_ends((chunk + rest).removeprefix(codecs.BOM_UTF8))
                    count = int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
                    if len(rest) == LONGEST_LINE:
                        raise TlbookError("slots.line_too_long", path=path, line=first + count - 1, limit=LONGEST_LINE)
                    yield Block(path, first, chunk)
                    first += count
        except (OSError, EOFError, zlib.error) as error:
            raise TlbookError("slots.unreadable", path=path, cause=error) from None

    def refuse(self, path: Path, line: int, bad: BadRow) -> None:
        """Raises, unless bad rows are to be skipped."""
        where = text("slots.at", path=path, line=line, column=bad.column, cause=bad.cause)
        if not self.skip_bad_rows:
            raise TlbookError(
                "slots.bad_first_line" if line <= HEADING_LINES else "slots.bad_line", where=where
            ) from None
        self.skipped += 1
        if self.skipped <= SHOWN:
            say("slots.skipping", where=where)


def with_plain_line_ends(chunk: bytes) -> bytes:
    if b"\r" in chunk:
        chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return chunk if chunk.endswith(b"\n") else chunk + b"\n"


def shown(cell: bytes) -> str:
    return repr(cell[:40].decode(errors="replace"))
