"""Picks, among the clues of a call, the one that a difference comes from."""

import math
import re
from collections import Counter
from typing import Any

from tlbook.blueprint.comparison.facts import is_number, same
from tlbook.blueprint.model import Clue, Site

# Words of a fact's name, and what readers call the same thing.
SYNONYMS = {"embeddings": "e", "weights": "w", "biases": "b", "ksize": "filter", "rate": "lr", "shape": "filter"}


def words(name: str) -> set[str]:
    found = set(re.findall(r"[a-z]+", name.lower()))
    return (found | {SYNONYMS[word] for word in found if word in SYNONYMS}) - {"n", "size", "init", "num", "is"}


def relevance(clue: Clue, fact: str) -> int:
    """How many of the keywords around the clue belong to the fact: `W_init=...(stddev=...)` for `W.stddev`."""
    return 2 * (fact in clue.keywords) + sum(len(words(keyword) & words(fact)) for keyword in clue.keywords)


def gives(clue: Clue, value: Any) -> bool:
    if isinstance(clue.value, str) and isinstance(value, str):  # `reduce_mean` gives Mean; "adam", AdamOptimizer
        typed, name = (text.lower().replace("_", "").removesuffix("optimizer") for text in (clue.value, value))
        return typed == name or (len(name) > 2 and name in typed)
    return same(clue.value, value)


def changed_parts(value: Any, other: Any) -> list[Any]:
    if isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        return [part for part, other_part in zip(value, other, strict=True) if not same(part, other_part)]
    return value if isinstance(value, list) else [value]


def unshared(site: Site, other: Site) -> list[Clue]:
    """The clues whose value the other call has less often."""
    mine, theirs = (Counter(repr(clue.value) for clue in one.clues) for one in (site, other))
    return [clue for clue in site.clues if mine[repr(clue.value)] > theirs[repr(clue.value)]]


def culprit(site: Site, other: Site, fact: str, value: Any, other_value: Any) -> Clue | None:
    """The clue that is the differing value or, failing that, one that may have gone into it."""
    parts, suspects = changed_parts(value, other_value), unshared(site, other)
    if fact == "rate_schedule":  # its numbers are computed, so one that equals a clue does so by chance
        parts = [math.nan]
    pairs_there = {(repr(clue.value), clue.keywords) for clue in other.clues}
    other_numbers = [clue for clue in suspects if is_number(clue.value) and all(map(is_number, parts))]

    def strength(clue: Clue) -> tuple[int, int, bool, bool]:
        is_value, related = any(gives(clue, part) for part in parts), relevance(clue, fact)
        is_new = (repr(clue.value), clue.keywords) not in pairs_there
        is_suspect = clue in suspects or is_new
        if is_value and (is_suspect or isinstance(value, str)):
            rank = 3 + bool(related)
        else:
            rank = 2 * bool(related and clue in suspects) or int(
                len({one.value for one in other_numbers}) == 1 and clue in other_numbers
            )
        return rank, related, is_new, is_number(clue.value)

    best = max(site.clues, key=strength, default=None)
    return best if best and strength(best)[0] else None


def source_of(site: Site, fact: str, value: Any) -> Clue | None:
    """The clue that plainly gave a fact its value."""
    giving = [clue for clue in site.clues if gives(clue, value)]
    related = [clue for clue in giving if relevance(clue, fact)]
    candidates = related or (giving if value not in (0, 1) else [])
    return candidates[0] if len(candidates) == 1 else None


def keyword_line(site: Site, fact: str) -> int:
    """The line of the argument that a fact belongs to, in a call that takes several lines."""
    related = [clue for clue in site.clues if relevance(clue, fact) and (clue.route or clue.file == site.file)]
    best = max(related, key=lambda clue: relevance(clue, fact), default=None)
    return (*best.route, best.line)[0] if best else site.line


def named(site: Site, *values: Any) -> Clue | None:
    """The first clue with one of these values, in their order."""
    return next((clue for value in values for clue in site.clues if same(clue.value, value)), None)
