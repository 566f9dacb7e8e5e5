"""Picks, among the typed values of a call, the one that a difference comes from."""

import math
import re
from collections import Counter
from typing import Any

from tlbook.blueprint.comparison.facts import is_number, same
from tlbook.blueprint.model import CallSite, TypedValue

# Words of a fact's name, and what readers call the same thing.
SYNONYMS = {"embeddings": "e", "weights": "w", "biases": "b", "ksize": "filter", "rate": "lr", "shape": "filter"}


def words(name: str) -> set[str]:
    found = set(re.findall(r"[a-z]+", name.lower()))
    return (found | {SYNONYMS[word] for word in found if word in SYNONYMS}) - {"n", "size", "init", "num", "is"}


def relevance(typed: TypedValue, fact: str) -> int:
    """How many of the keywords around the typed value belong to the fact: `W_init=...(stddev=...)` for `W.stddev`."""
    return 2 * (fact in typed.keywords) + sum(len(words(keyword) & words(fact)) for keyword in typed.keywords)


def gives(typed: TypedValue, value: Any) -> bool:
    if isinstance(typed.value, str) and isinstance(value, str):  # `reduce_mean` gives Mean; "adam", AdamOptimizer
        spelt, name = (text.lower().replace("_", "").removesuffix("optimizer") for text in (typed.value, value))
        return spelt == name or (len(name) > 2 and name in spelt)
    return same(typed.value, value)


def changed_parts(value: Any, other: Any) -> list[Any]:
    if isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        return [part for part, other_part in zip(value, other, strict=True) if not same(part, other_part)]
    return value if isinstance(value, list) else [value]


def unshared(site: CallSite, other: CallSite) -> list[TypedValue]:
    """The typed values whose value the other call has less often."""
    mine, theirs = (Counter(repr(typed.value) for typed in one.typed_values) for one in (site, other))
    return [typed for typed in site.typed_values if mine[repr(typed.value)] > theirs[repr(typed.value)]]


def culprit(site: CallSite, other: CallSite, fact: str, value: Any, other_value: Any) -> TypedValue | None:
    """The typed value that is the differing value or, failing that, one that may have gone into it."""
    parts, suspects = changed_parts(value, other_value), unshared(site, other)
    if fact == "rate_schedule":  # its numbers are computed, so one that equals a typed value does so by chance
        parts = [math.nan]
    pairs_there = {(repr(typed.value), typed.keywords) for typed in other.typed_values}
    other_numbers = [typed for typed in suspects if is_number(typed.value) and all(map(is_number, parts))]

    def strength(typed: TypedValue) -> tuple[int, int, bool, bool]:
        is_value, related = any(gives(typed, part) for part in parts), relevance(typed, fact)
        is_new = (repr(typed.value), typed.keywords) not in pairs_there
        is_suspect = typed in suspects or is_new
        if is_value and (is_suspect or isinstance(value, str)):
            rank = 3 + bool(related)
        else:
            rank = 2 * bool(related and typed in suspects) or int(
                len({one.value for one in other_numbers}) == 1 and typed in other_numbers
            )
        return rank, related, is_new, is_number(typed.value)

    best = max(site.typed_values, key=strength, default=None)
    return best if best and strength(best)[0] else None


def source_of(site: CallSite, fact: str, value: Any) -> TypedValue | None:
    """The typed value that plainly gave a fact its value."""
    giving = [typed for typed in site.typed_values if gives(typed, value)]
    related = [typed for typed in giving if relevance(typed, fact)]
    candidates = related or (giving if value not in (0, 1) else [])
    return candidates[0] if len(candidates) == 1 else None


def keyword_line(site: CallSite, fact: str) -> int:
    """The line of the argument that a fact belongs to, in a call that takes several lines."""
    related = [
        typed for typed in site.typed_values if relevance(typed, fact) and (typed.route or typed.file == site.file)
    ]
    best = max(related, key=lambda typed: relevance(typed, fact), default=None)
    return (*best.route, best.line)[0] if best else site.line


def named(site: CallSite, *values: Any) -> TypedValue | None:
    """The first typed value with one of these values, in their order."""
    return next((typed for value in values for typed in site.typed_values if same(typed.value, value)), None)
