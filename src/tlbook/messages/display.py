"""Tables and durations for a terminal, in either language."""

import re
from collections.abc import Sequence

from tlbook.messages import text


def duration(seconds: float) -> str:
    if seconds < 100:
        return text("run.seconds", count=seconds)
    if seconds < 6000:
        return text("run.minutes", count=seconds / 60)
    return text("run.hours", count=seconds / 3600) if seconds < 200_000 else text("run.days", count=seconds / 86400)


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    from tabulate import tabulate  # with wcwidth, it gives a Chinese character two columns

    return tabulate(rows, "firstrow", "plain", disable_numparse=True)


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """Unpadded, so that one long cell does not widen every line."""
    header, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def escaped(cell: str) -> str:
    """Text that stays text in Markdown."""
    return re.sub(r"([\\|*_`<\[])", r"\\\1", " ".join(cell.split()))
