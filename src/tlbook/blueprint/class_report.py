"""A class's outcomes: as a table in the terminal, and as a sheet with a feedback page for each submission."""

import csv
import html
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tlbook.blueprint import report
from tlbook.blueprint.diff import DIFFERENT, Outcome
from tlbook.messages import language, text
from tlbook.messages.display import table
from tlbook.paths import atomic_write

SHEET = "results.csv"
LONGEST_NAME = 60
PAGE = """<!doctype html>
<html lang="{language}"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{name}</title>
<body style="max-width: 60em; margin: 2em auto; padding: 0 1em; font-family: sans-serif">
<h1>{name}</h1>
<pre style="white-space: pre-wrap; line-height: 1.5">{feedback}</pre>
"""


class Entry(NamedTuple):
    name: str
    outcome: Outcome
    identical_to: list[str]


def one_line(cell: str) -> str:
    return "".join(mark if mark.isprintable() else " " for mark in cell)


def as_table(entries: list[Entry]) -> str:
    rows = [text("diff.table_header").split("\t")]
    for name, outcome, identical_to in entries:
        twins = "".join(identical_to[:1]) + (f" +{len(identical_to) - 1}" if identical_to[1:] else "")
        first = "".join(report.points(outcome)[:1])
        rows.append(list(map(one_line, [name, report.reference_name(outcome), report.verdict(outcome), twins, first])))
    verdicts = Counter(report.VERDICTS[entry.outcome.status] for entry in entries)
    counts = {verdict: verdicts[verdict] for verdict in report.VERDICTS}
    identical = sum(bool(entry.identical_to) for entry in entries)
    return table(rows) + "\n\n" + text("diff.totals", total=len(entries), identical=identical, **counts)


def as_list(left_out: dict[str, str]) -> str:
    return "\n".join([text("diff.left_out"), *(one_line(f"  {name}: {why}") for name, why in left_out.items())])


def as_text_for_excel(cell: str) -> str:
    """Excel would run a cell that begins like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write(folder: Path, entries: list[Entry], left_out: dict[str, str]) -> None:
    rows = [text("diff.sheet_header").split("\t")]
    for number, (name, outcome, identical_to) in enumerate(entries, 1):
        page = "{:03}-{}.html".format(number, re.sub(r"\W+", "-", name)[-LONGEST_NAME:])
        parts = {"name": name, "feedback": report.as_text(outcome), "language": language()}
        with atomic_write(folder / page) as file:
            file.write(PAGE.format(**{key: html.escape(part) for key, part in parts.items()}).encode(errors="replace"))
        result = text("diff.differs") if outcome.status == DIFFERENT else report.verdict(outcome)
        reference = report.reference_name(outcome) if outcome.reference else ""
        count, points = str(len(outcome.comparison.findings)), "\n".join(report.points(outcome))
        rows.append([name, reference, result, count, "\n".join(identical_to), points, page])
    rows += [[name, "", text("diff.left_out")[:-1], "", "", why, ""] for name, why in left_out.items()]
    csv.writer(sheet := io.StringIO()).writerows([map(as_text_for_excel, row) for row in rows])
    with atomic_write(folder / SHEET) as file:
        file.write(sheet.getvalue().encode("utf-8-sig", "replace"))  # without the mark, Excel takes it for GBK
