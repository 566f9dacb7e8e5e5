"""Messages of two classes: the book's, or the reader's in a folder or a table."""

import csv
import io
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tlbook import current, datasets
from tlbook.datasets.corpus import own_text, plain
from tlbook.messages import TlbookError, say
from tlbook.paths import is_hidden

LEAST = 20  # messages of each class
HEADING_ROWS = 3  # a title and a header may come first
# Separator and quoting. People type quotes freely between tabs, and spreadsheets double them.
DIALECTS = [("\t", csv.QUOTE_NONE), (",", csv.QUOTE_MINIMAL), (";", csv.QUOTE_MINIMAL)]


class Corpus(NamedTuple):
    names: list[str]  # of class 0 and class 1
    messages: list[tuple[str, int]]


def read_labelled(corpus: str | None, encoding: str = "utf-8") -> Corpus:
    if corpus is None:
        with tarfile.open(datasets.files("messages")[0]) as tar:
            files = {Path(member.name): tar.extractfile(member) for member in tar}
            texts = {path: file.read().decode() for path, file in files.items() if file and not is_hidden(path)}
        lines = {path.name.partition(".")[0].removeprefix("msg"): text.split("\n") for path, text in texts.items()}
    else:
        path = current.run.launch_folder / corpus
        lines = from_folder(path, encoding) if path.is_dir() else from_table(path, encoding)
    # As in the book, spam is class 0. Labels that are 0 and 1 stay what they are.
    names = sorted(lines, key=lambda name: ("spam" not in name and "垃圾" not in name, name))
    messages = [(line.strip(), label) for label, name in enumerate(names) for line in lines[name] if line.strip()]
    counts = Counter(label for _, label in messages)
    for label, name in enumerate(names):
        if counts[label] < LEAST:
            raise TlbookError("spam.too_few", path=corpus, name=name, count=counts[label], least=LEAST)
    return Corpus(names, messages)


def from_folder(folder: Path, encoding: str) -> dict[str, list[str]]:
    """Two files, each named after its class, with a message on each line."""
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not is_hidden(Path(path.name))]
    if len(files) != 2 or files[0].stem.lower() == files[1].stem.lower():
        raise TlbookError("spam.not_two_files", path=folder, names=", ".join(path.name for path in files[:6]))
    lines = {}
    for path in files:
        with own_text(path, encoding) as file:
            lines[path.stem.lower()] = list(file)
    return lines


def from_table(path: Path, encoding: str) -> dict[str, list[str]]:
    """The label is the first or the last column: the one that has just two values. The rest is the message."""
    with own_text(path, encoding) as file:
        text = file.read()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    readings = [list(rows(text, *dialect, column)) for dialect in DIALECTS for column in (0, -1)]

    def commonest(reading: list[tuple[int, str, str]]) -> dict[str, int]:
        return dict(Counter(label for _, label, _ in reading if label).most_common(2))

    def labelled_rows(reading: list[tuple[int, str, str]]) -> int:
        counts = commonest(reading).values()
        return sum(counts) if len(counts) == 2 and min(counts) > HEADING_ROWS else 0

    best = max(readings, key=labelled_rows)
    if 2 * labelled_rows(best) <= len(best):
        raise TlbookError("spam.no_labels", path=path)
    lines: dict[str, list[str]] = {label: [] for label in commonest(best)}
    for index, (number, label, message) in enumerate(best):
        if label in lines:
            lines[label].append(message)
        elif index >= HEADING_ROWS or any(lines.values()):
            raise TlbookError("spam.other_label", path=path, line=number, label=label[:40], names=", ".join(lines))
        else:
            say("spam.heading", path=path, line=number)
    return lines


def rows(text: str, separator: str, quoting: int, label_column: int) -> Iterator[tuple[int, str, str]]:
    """Line number, label and message of each row that is not empty. A row that is not well formed has no label."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, quoting=quoting, strict=True)  # type: ignore[arg-type]
    while True:
        number = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield number, "", ""
            continue
        if cells := [cell for cell in row if cell.strip()]:
            label = plain(cells.pop(label_column)).strip(" .") if len(row) > 1 else ""
            yield number, label, separator.join(cells)
