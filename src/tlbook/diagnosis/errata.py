"""The errata of data/errata.toml."""

import functools
import re
import tomllib
from dataclasses import dataclass, field

from tlbook.paths import DATA


@dataclass(frozen=True)
class Erratum:
    id: str
    chapter: int
    status: str  # confirmed (by the authors), reported (by readers) or found (here)
    title: dict[str, str]
    text: dict[str, str]
    evidence: dict[str, str]
    page: int | None = None
    section: str = ""
    errors: list[str] = field(default_factory=list)  # what a reader sees on the screen
    finding: dict[str, str] = field(default_factory=dict)  # `signature`, a pattern; `with`, a node's type

    def answers(self, query: str) -> bool:
        query = " ".join(query.lower().split())
        if number := re.fullmatch(r"(ch|chapter|p\.?|page|第)? ?(\d+) ?(章|页)?", query):
            unit = (number[3] or number[1] or "")[:1]
            is_chapter = unit not in ("p", "页") and int(number[2]) == self.chapter
            return is_chapter or (unit not in ("c", "章") and int(number[2]) == self.page)
        if re.fullmatch(r"§?\d+(\.\d+)+", query):
            return f"{self.section}.".startswith(f"{query.lstrip('§')}.")
        prose = " ".join([self.id, *self.title.values(), *self.text.values(), *self.errors]).lower()
        # A reader may paste a whole error message.
        return query in " ".join(prose.split()) or any(error.lower() in query for error in self.errors)


@functools.cache
def errata() -> dict[str, Erratum]:
    entries = tomllib.loads((DATA / "errata.toml").read_text(encoding="utf-8"))
    return {name: Erratum(id=name, **entry) for name, entry in entries.items()}


def matching(signature: str, node_types: set[str]) -> Erratum | None:
    """The erratum that a diff's finding is a case of."""
    for erratum in errata().values():
        if (
            erratum.finding
            and erratum.finding["with"] in node_types
            and re.match(erratum.finding["signature"], signature)
        ):
            return erratum
    return None
