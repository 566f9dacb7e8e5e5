"""Refuses settings that a network cannot be built with, by their names."""

from tlbook.book.parameters import require_multiple

__all__ = ["require_multiple"]
