"""Messages of two classes: the book's, or the reader's in a folder or a table."""

import re
import tarfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tlbook import current, datasets
from tlbook.datasets.columns import SPAM, Choice, Layout, find_layout
from tlbook.datasets.corpus import own_text
from tlbook.datasets.packed import LazyList, Texts
from tlbook.datasets.rows import Row, Table, open_table
from tlbook.messages import TlbookError, say
from tlbook.paths import is_hidden

LEAST = 20  # messages of each class
DENIAL = re.compile(
    r"(?<![a-z])(is)?(not?|non|un|anti|never|false)(?![a-z])|(not?|non|un)(spam|junk)|n't|free|[非不无没否]"
)
YES = {"yes", "y", "true", "是"}


class Corpus(NamedTuple):
    names: list[str]  # of class 0 and class 1
    messages: Sequence[tuple[str, int]]


def read_labelled(
    corpus: str | Path | None,
    encoding: str = "utf-8",
    label_column: Choice = None,
    text_column: Choice | Sequence[Choice] = None,
    sheet: str | None = None,
) -> Corpus:
    question = ""  # the header of the labels, such as is_spam
    if corpus is None:
        with tarfile.open(datasets.files("messages")[0]) as tar:
            files = {Path(member.name): tar.extractfile(member) for member in tar}
            texts = {path: file.read().decode() for path, file in files.items() if file and not is_hidden(path)}
        classes = {
            path.name.partition(".")[0].removeprefix("msg"): packed(text.split("\n")) for path, text in texts.items()
        }
    elif (path := current.path_of(corpus)).is_dir():
        classes = from_folder(path, encoding)
    else:
        with open_table(path, encoding, sheet) as table:
            layout = find_layout(table, label_column, text_column)
            classes, question = from_table(table, layout), layout.label.name.lower()
    # As in the book, spam is class 0. Labels that are 0 and 1 stay what they are.
    names = sorted(classes, key=lambda name: rank(question if name in YES and SPAM.search(question) else name))
    for name in names:
        if len(classes[name]) < LEAST:
            raise TlbookError("spam.too_few", path=corpus, name=name, count=len(classes[name]), least=LEAST)
    first, second = (classes[name] for name in names)
    split = len(first)
    return Corpus(
        names, LazyList(split + len(second), lambda n: (first[n], 0) if n < split else (second[n - split], 1))
    )


def rank(name: str) -> tuple[int, int, str]:
    """Spam comes first, and what denies being spam last. Of two names with the word, the longer qualifies it."""
    if not SPAM.search(name):
        return 1, 0, name
    return 2 if DENIAL.search(name) else 0, len(name), name


def packed(lines: Iterable[str]) -> Texts:
    texts = Texts()
    for line in filter(None, map(str.strip, lines)):
        texts.append(line)
    return texts


def from_folder(folder: Path, encoding: str) -> dict[str, Texts]:
    """Two files, each named after its class, with a message on each line."""
    files = [path for path in sorted(folder.iterdir()) if path.is_file() and not is_hidden(Path(path.name))]
    names = [Path(path.name.lower().removesuffix(".gz")).stem for path in files]
    if not len(files) == len(set(names)) == 2:
        raise TlbookError("spam.not_two_files", path=folder, names=", ".join(path.name for path in files[:6]))
    classes = {}
    for name, path in zip(names, files, strict=True):
        with own_text(path, encoding) as file:
            classes[name] = packed(file)
    return classes


def from_table(table: Table, layout: Layout) -> dict[str, Texts]:
    path, classes = table.path, {label: Texts() for label in layout.label.labels}
    for row in table.rows():
        if row.number < layout.first_line or (layout.header and row.cells == layout.header.cells):
            say("spam.heading", path=path, line=row.number)
            continue
        if has_swallowed_rows(row, layout):
            raise TlbookError("spam.stray_quote", path=path, line=row.number, last=row.number + len(row.lines) - 1)
        if (found := layout.label_and_message(row.cells)) is None:
            raise TlbookError("spam.long_row", path=path, line=row.number, count=len(row.cells), width=layout.width)
        label, message = found
        if label not in classes:
            raise TlbookError(
                "spam.other_label", path=path, line=row.number, label=label[:40], names=", ".join(classes)
            )
        if message.strip():
            classes[label].append(message.strip())
    if len(classes) < 2:
        raise TlbookError("spam.one_class", path=path, column=layout.label)
    say("spam.columns", label=layout.label, texts=", ".join(map(str, layout.texts)))
    return classes


def has_swallowed_rows(row: Row, layout: Layout) -> bool:
    """Two stray quotes make one message of all between them. Then most of its lines have a label of their own."""
    if len(row.lines) < 2:
        return False
    typed = [line.replace('"', "'") for line in row.lines if line.strip()]  # a word with a quote at it is no label
    lines = [layout.label_and_message(line.split(layout.separator)) for line in typed]
    labels = layout.label.labels
    return 2 * sum(bool(line and line[0] in labels and line[1].strip()) for line in lines) > len(lines)
