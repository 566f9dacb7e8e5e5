"""Refuses settings that a network cannot be built with, by their names."""

from tlbook.messages import TlbookError


def require_multiple(name: str, value: int, factor: int) -> None:
    if value % factor:
        raise TlbookError("run.needs_multiple", name=name, value=value, factor=factor)
