"""When two facts, or two probe results, are the same."""

import math
from typing import Any

from tlbook.blueprint.model import Node

# Known only when the script has run far enough, or has fed something that could be recognised.
OPTIONAL = {"values_per_example", "part", "largest_value", "value", "keep", "rate_formula", "steps_in_a_row"}
OPTIONAL |= {"games_per_update", "discount", "most_moves"}
SAME_SCALE = 4  # batches differ, so their largest values do too


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def same(mine: Any, theirs: Any) -> bool:
    if is_number(mine) and is_number(theirs):
        return math.isclose(mine, theirs, rel_tol=1e-5)
    if isinstance(mine, list) and isinstance(theirs, list):
        return len(mine) == len(theirs) and all(map(same, mine, theirs))
    return mine == theirs and is_number(mine) == is_number(theirs)


def differences(mine: Node, theirs: Node) -> dict[str, tuple[Any, Any]]:
    found = {}
    for name in mine.facts | theirs.facts:
        pair: Any = (mine.facts.get(name), theirs.facts.get(name))
        if name == "rate_schedule":  # as far as both went; a plain number is a rate that stays
            turns = min(len(schedule) for schedule in pair if schedule is not None)
            pair = tuple((schedule or [1] * turns)[:turns] for schedule in pair)
        is_unknown = None in pair and (name in OPTIONAL or mine.kind == "optimizer")
        if not (is_unknown or same(*pair) or (name == "largest_value" and max(pair) <= SAME_SCALE * min(pair))):
            found[name] = pair
    return found


def compute_the_same(mine: Node, theirs: Node) -> bool:
    if not (mine.digest and theirs.digest) or mine.size != theirs.size:
        return False
    return all(abs(a - b) <= 1e-5 * theirs.digest[1] for a, b in zip(mine.digest, theirs.digest, strict=True))
