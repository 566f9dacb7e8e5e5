"""Which column of a table holds the labels, and which the messages. The header decides, and else the content."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tlbook.datasets.corpus import plain
from tlbook.datasets.rows import SAMPLE_ROWS, Row, Table
from tlbook.messages import TlbookError, text

Choice = str | int | None  # a column's name, or its number from 0

HEADING_ROWS = 10  # titles and a header may come first
MOST_LABELS = 200  # slips included; a column with more holds something else
# Names in a header, the surest first.
LABEL_NAMES = [
    re.compile("labels?|标签|标注"),
    re.compile("(.* )?(label|class|category|target|spam)( .*)?|isspam|.*(标签|类别|分类|垃圾).*"),
]
TEXT_NAMES = re.compile(
    "((sms|message|msg|e?mail|review|comment) )?(text|message|msg|sms|content|body|sentence|review|comment)s?"
    "|(短信|消息|邮件|评论)?(文本|内容|正文)|短信|消息|评论|句子"
)
ID_NAMES = re.compile("(.* )?(id|index)|unnamed 0|序号|编号")
SPAM = re.compile("spam|junk|垃圾")
LETTERS = re.compile(r"[^\W\d_]{2}|[\u4e00-\u9fff]")


def as_label(cell: str) -> str:
    return plain(cell[:100]).strip().strip(' ."')


def as_name(cell: object) -> str:
    return " ".join(re.findall(r"[^\W_]+", plain(str(cell)[:100])))


@dataclass
class Column:
    number: int
    name: str = ""
    example: str = ""
    n_with_letters: int = 0
    values: Counter[str] = field(default_factory=Counter)  # the first MOST_LABELS different ones

    def add(self, cell: str) -> None:
        if cell.strip():
            self.example = cell[:20]
            self.n_with_letters += bool(LETTERS.search(cell))
            if (label := as_label(cell)) in self.values or len(self.values) < MOST_LABELS:
                self.values[label] += 1

    @property
    def labels(self) -> list[str]:
        return [label for label, _ in self.values.most_common(2)]

    def has_two_values(self, n_rows: int) -> bool:
        """Apart from headings and slips."""
        counts = [self.values[label] for label in self.labels]
        return len(counts) == 2 and counts[1] > 3 and sum(counts) >= 0.9 * (n_rows - HEADING_ROWS)

    def __str__(self) -> str:
        return f"{self.number} {self.name}".strip() + f" ({self.example.strip()!r})"


@dataclass
class Layout:
    header: Row | None
    first_line: int  # of the messages
    width: int
    label: Column
    texts: list[Column]
    separator: str

    def label_and_message(self, cells: list[str]) -> tuple[str, str] | None:
        """A row with too many cells has separators in its message. None if they could be in another column."""
        if len(cells) > self.width and self.separator:
            start, end = self.texts[-1].number, self.texts[-1].number + len(cells) - self.width + 1
            if not any(map(str.strip, cells[self.width :])):
                cells = cells[: self.width]
            elif set(range(start + 1, self.width)) <= {self.label.number}:
                cells = [*cells[:start], self.separator.join(cells[start:end]), *cells[end:]]
            else:
                return None
        cells = cells + [""] * (self.width - len(cells))
        return as_label(cells[self.label.number]), " ".join(cells[column.number] for column in self.texts)


def find_layout(table: Table, label_column: Choice, text_column: Choice | Sequence[Choice]) -> Layout:
    text_choices: Sequence[Any] = (
        [] if text_column is None else text_column if isinstance(text_column, list | tuple) else [text_column]
    )
    sample = list(itertools.islice(table.rows(), SAMPLE_ROWS))
    header = next((row for row in sample[:HEADING_ROWS] if is_header(row.cells, [label_column, *text_choices])), None)
    first_line = header.number + 1 if header else 0
    body = [row for row in sample if row.number >= first_line]
    columns, n_rows = survey(table, first_line, width_of(table, body, header))
    if header is None:  # one of unknown names is known by having no label
        two_valued = [column for column in columns if column.has_two_values(n_rows)]
        headings = list(itertools.takewhile(lambda row: not has_label(row, two_valued), sample[:HEADING_ROWS]))
        if two_valued and headings:
            first_line = headings[-1].number + 1
            header = next((row for row in reversed(headings) if sum(map(bool, row.cells)) > 1), None)
            columns, n_rows = survey(table, first_line, width_of(table, body[len(headings) :], header))
    for column, name in zip(columns, header.cells if header else [], strict=False):
        column.name = name.strip()[:100]

    def settled(setting: str, choices: Sequence[Choice], candidates: list[Column]) -> list[Column]:
        found = [named(columns, choice) for choice in choices] or [candidates]
        if any(len(fitting) != 1 for fitting in found):
            listed = ", ".join(map(str, columns[:30])) or "-"
            problem = text(f"spam.unclear_{setting}") if not choices else text("spam.no_column", choices=choices)
            raise TlbookError("spam.which_column", path=table.path, problem=problem, columns=listed, setting=setting)
        return [fitting[0] for fitting in found]

    if len(columns) < 2:
        raise TlbookError("spam.no_labels", path=table.path)
    [label] = settled("label_column", [] if label_column is None else [label_column], label_candidates(columns, n_rows))
    columns_left = [column for column in columns if column is not label]
    texts = settled("text_column", text_choices, text_candidates(columns_left, n_rows))
    if label in texts:
        raise TlbookError("spam.same_column", path=table.path, column=label)
    return Layout(header, first_line, len(columns), label, texts, table.separator)


def is_header(cells: list[str], choices: list[Choice]) -> bool:
    names = [as_name(cell) for cell in cells]
    numbers = list(map(str, range(len(names) - 1)))
    if len(names) > 2 and names == ["", *numbers]:  # pandas' names for columns that have none
        return True
    chosen = {as_name(choice) for choice in choices if isinstance(choice, str) and not choice.isdigit()}
    # "spam" may be a label and "text" a message, but hardly both in one row.
    known = [name for name in names if any(pattern.fullmatch(name) for pattern in LABEL_NAMES)]
    has_both = bool(known) and any(map(TEXT_NAMES.fullmatch, names))
    return sum(map(bool, cells)) > 1 and (
        has_both or any(map(LABEL_NAMES[0].fullmatch, known)) or bool(chosen and chosen <= set(names))
    )


def has_label(row: Row, columns: list[Column]) -> bool:
    cells = row.cells
    return any(
        as_label(cell) in column.labels for column in columns for cell in (*cells[column.number :][:1], cells[-1])
    )


def width_of(table: Table, body: list[Row], header: Row | None) -> int:
    """Typed messages have separators in them, so some rows are longer. Cells that nearly all rows have are columns."""
    widths = sorted(len(row.cells) for row in body if len(row.cells) > 1) or [0]
    named_width = len(header.cells) if header else 0
    if not table.separator:
        return max(widths[-1], named_width)
    width = named_width or widths[len(widths) // 20]
    usual, count = Counter(widths).most_common(1)[0]
    if header and usual > width and count > 0.9 * len(widths):
        raise TlbookError("spam.short_header", path=table.path, line=header.number, named=width, count=usual)
    if table.separator == "\t":  # messages hardly ever hold tabs, so even a few rows' further cells are a column
        return max(width, widths[len(widths) * 99 // 100])
    return width


def survey(table: Table, first_line: int, width: int) -> tuple[list[Column], int]:
    """Of the whole table, as it may be sorted by label."""
    columns, n_rows = [Column(number) for number in range(width)], 0
    for number, cells, _ in table.rows():
        if number >= first_line:
            n_rows += 1
            if len(cells) > width > 1 and cells[-1].strip() and as_label(cells[-1]) in columns[-1].labels:
                cells = [*cells[: width - 1], cells[-1]]  # a label that follows a message with separators in it
            for column, cell in zip(columns, cells, strict=False):
                column.add(cell)
    return columns, n_rows


def named(columns: list[Column], choice: Choice) -> list[Column]:
    by_name = [column for column in columns if isinstance(choice, str) and as_name(column.name) == as_name(choice)]
    return by_name or [column for column in columns if str(column.number) == str(choice)]


def label_candidates(columns: list[Column], n_rows: int) -> list[Column]:
    two_valued = [column for column in columns if column.has_two_values(n_rows)]
    sure, likely = ([one for one in columns if names.fullmatch(as_name(one.name))] for names in LABEL_NAMES)
    if likely and not sure:  # a "category" may be something else, if another column says spam
        likely += [column for column in two_valued if column not in likely and any(map(SPAM.search, column.labels))]
    fitting = sure or likely or two_valued
    return [column for column in fitting if column in two_valued] or fitting


def text_candidates(columns: list[Column], n_rows: int) -> list[Column]:
    """Numbers, dates and a few remarks are no messages."""
    worded = [column for column in columns if column.n_with_letters > n_rows / 10]
    by_name = [column for column in columns if TEXT_NAMES.fullmatch(as_name(column.name))]
    if by_name:
        return [column for column in by_name if column in worded] or by_name
    return [
        column
        for column in worded
        if not (column.name and (ID_NAMES.fullmatch(as_name(column.name)) or len(column.values) <= 2))
    ]
