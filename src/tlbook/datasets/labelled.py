"""Messages of two classes: the book's, or the reader's in a folder or a table."""

import csv
import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from tlbook import current, datasets
from tlbook.datasets.corpus import own_text, plain
from tlbook.messages import TlbookError, say
from tlbook.paths import is_hidden

LEAST = 20  # messages of each class
MOST_LABELS = 1000  # slips included; a column with more holds something else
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
        csv.field_size_limit(max(csv.field_size_limit(), path.stat().st_size))
        layouts = [(*dialect, column) for dialect in DIALECTS for column in (0, -1)]
        labels = {layout: two_labels(rows(file, *layout)) for layout in layouts}
        best = max(layouts, key=lambda layout: sum(labels[layout].values()))
        table = list(rows(file, *best))
    if 2 * sum(labels[best].values()) <= len(table):
        raise TlbookError("spam.no_labels", path=path)
    lines: dict[str, list[str]] = {label: [] for label in labels[best]}
    for index, (number, label, message) in enumerate(table):
        if label in lines:
            lines[label].append(message)
        elif index >= HEADING_ROWS or any(lines.values()):
            raise TlbookError("spam.other_label", path=path, line=number, label=label[:40], names=", ".join(lines))
        else:
            say("spam.heading", path=path, line=number)
    return lines


def two_labels(table: Iterator[tuple[int, str, str]]) -> dict[str, int]:
    """The two commonest labels and their counts, or none if the column is not one of labels."""
    counts: Counter[str] = Counter()
    for _, label, _ in table:
        counts[label] += 1
        if len(counts) > MOST_LABELS:
            return {}
    del counts[""]
    commonest = dict(counts.most_common(2))
    return commonest if len(commonest) == 2 and min(commonest.values()) > HEADING_ROWS else {}


def rows(file: TextIO, separator: str, quoting: int, label_column: int) -> Iterator[tuple[int, str, str]]:
    """Line number, label and message of each row that is not empty. A row that is not well formed has no label."""
    file.seek(0)
    reader = csv.reader(file, delimiter=separator, quoting=quoting, strict=True)  # type: ignore[arg-type]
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
