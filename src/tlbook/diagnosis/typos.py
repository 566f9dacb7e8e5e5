"""Finds what keeps a typed file from parsing, all at once, and repairs what can be repaired."""

import dataclasses
import re
import unicodedata
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from tlbook.book.source import Source
from tlbook.messages import text

# What a Chinese input method types, beyond the full-width forms that Unicode maps back itself.
LOOKALIKES = str.maketrans("。、【】《》“”‘’—–−·", ".,[]<>\"\"''---`")
STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*|'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*"|"""
    r"""(?P<curly>[“”][^“”"\n]*[“”"]|[‘’][^‘’'\n]*[‘’']|"[^“”"\n]*[“”]|'[^‘’'\n]*[‘’])|(?P<mark>[^\x00-\x7f\w])""",
    re.DOTALL,
)
PRINT_STATEMENT = re.compile(r"(?P<start>^\s*|.*[:;]\s*)print\s+(?![\s=(])(?P<rest>[^#]*[^#\s,]),?\s*(#.*)?$")
MOST_ATTEMPTS = 200


class Typo(NamedTuple):
    line: int
    message: str


def syntax_error(code: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "script", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def repaired(source: Source) -> tuple[Source, list[Typo]]:
    """The source as it was meant, as far as that parses, with every line where it was."""
    if not syntax_error(source.code):
        return source, []
    code, typos = without_full_width(source.code)
    lines = code.split("\n")
    for _ in range(MOST_ATTEMPTS):
        error = syntax_error("\n".join(lines))
        number = min(error.lineno or 1, len(lines)) if error else 0
        statement = PRINT_STATEMENT.match(lines[number - 1]) if error else None
        if not statement:
            break
        lines[number - 1] = f"{statement['start']}print({statement['rest']})"
        typos.append(Typo(number, text("errors.python2_print", fixed=lines[number - 1].strip())))
    if error:
        typos.append(Typo(number, text("errors.syntax", cause=error.msg)))
        lines = next(prefix for prefix in prefixes(lines, number) if not syntax_error("\n".join(prefix)))
    return dataclasses.replace(source, code="\n".join(lines)), sorted(typos, key=lambda typo: typo.line)


def prefixes(lines: list[str], before: int) -> Iterator[list[str]]:
    yield from (lines[:end] for end in range(before - 1, max(before - MOST_ATTEMPTS, 0), -1))
    yield []


def without_full_width(code: str) -> tuple[str, list[Typo]]:
    """Marks inside strings and comments are the reader's own business."""
    typos = []

    def plain(mark: str, offset: int) -> str:
        meant = unicodedata.normalize("NFKC", mark).translate(LOOKALIKES)
        if meant == mark or not meant.isascii():
            return mark
        column = offset - code.rfind("\n", 0, offset)
        shown = mark if mark.strip() else f"U+{ord(mark):04X}"
        message = text("errors.full_width", mark=shown, column=column, meant=meant)
        typos.append(Typo(code.count("\n", 0, offset) + 1, message))
        return meant

    def replace(match: re.Match[str]) -> str:
        if match["curly"]:
            return plain(match[0][0], match.start()) + match[0][1:-1] + plain(match[0][-1], match.end() - 1)
        return plain(match[0], match.start()) if match["mark"] else match[0]

    return STRING_OR_COMMENT.sub(replace, code), typos
