"""Tables and durations for a terminal, in either language."""

import unicodedata
from collections.abc import Sequence

from tlbook.messages import text


def duration(seconds: float) -> str:
    if seconds < 100:
        return text("run.seconds", count=seconds)
    if seconds < 6000:
        return text("run.minutes", count=seconds / 60)
    return text("run.hours", count=seconds / 3600) if seconds < 200_000 else text("run.days", count=seconds / 86400)


def width(cell: str) -> int:
    """A Chinese character takes two columns."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in cell)


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    padded = [[cell + " " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)] for row in rows]
    return "\n".join("  ".join(row).rstrip() for row in padded)
