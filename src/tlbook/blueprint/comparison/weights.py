"""Compares which weights are updated, penalised, or used without ever having been trained."""

import itertools

from tlbook.blueprint.comparison import blame
from tlbook.blueprint.comparison.align import Edit
from tlbook.blueprint.comparison.findings import REWIRING, Finding, place_of
from tlbook.blueprint.comparison.pairing import Pairing
from tlbook.blueprint.model import Node


def compare(pairing: Pairing) -> None:
    counterpart: dict[str, str] = {}  # their variable for each of mine; training's pairing wins
    for edit in reversed(pairing.matches):
        if edit.mine.kind in ("layer", "variable"):
            counterpart |= counterparts(edit.mine.variables, edit.theirs.variables)

    for edit in pairing.matches:
        if edit.mine.kind == "optimizer":
            compare_sets(pairing, "updates", [edit], counterpart, edit.mine, edit.theirs)
    penalised = [edit for edit in pairing.matches if edit.mine.kind == "weights"]
    odd = [edit for edit in penalised if counterpart.get(edit.mine.variables[0]) != edit.theirs.variables[0]]
    if odd and odd[-1].my_consumer and odd[-1].their_consumer:
        compare_sets(pairing, "penalised", penalised, counterpart, odd[-1].my_consumer, odd[-1].their_consumer)
    if not pairing.result.unreached and not any(finding.kind == "updates" for finding in pairing.found):
        find_untrained_layer(pairing)


def counterparts(mine: list[str], theirs: list[str]) -> dict[str, str]:
    """By their roles or, where the reader has named them, in the order of their use."""
    by_role = {a: b for a, b in itertools.product(mine, theirs) if role(a) == role(b)}
    return dict(zip(mine, theirs, strict=True)) if len(by_role) < len(mine) == len(theirs) else by_role


def role(variable: str) -> str:
    """`W` or `b`: the part of its name that TensorLayer chose."""
    return variable.rpartition("/")[2].partition(" ")[0]


def compare_sets(
    pairing: Pairing, kind: str, edits: list[Edit], counterpart: dict[str, str], blamed: Node, reference: Node
) -> None:
    mine = {name for edit in edits for name in edit.mine.variables if name in counterpart}
    theirs = {name for edit in edits for name in edit.theirs.variables if name in counterpart.values()}
    too_many = sorted(name for name in mine if counterpart[name] not in theirs)
    too_few = sorted(theirs - {counterpart[name] for name in mine})
    if too_many or too_few:
        typed_values = [typed for typed in blame.unshared(blamed.site, reference.site) if "var_list" in typed.keywords]
        places = (
            place_of(blamed.site, next(iter(typed_values), None), "var_list"),
            place_of(reference.site, None, "var_list"),
        )
        is_rewired = any(finding.kind in REWIRING for finding in pairing.found)
        pairing.found.append(Finding(kind, "", "", too_many, too_few, *places, is_derived=is_rewired))


def find_untrained_layer(pairing: Pairing) -> None:
    """The first such layer only: a network that forgot `reuse=True` is one slip."""
    for edit in reversed(pairing.matches):
        is_trained_there = set(edit.theirs.variables) & set(pairing.theirs.changed)
        if edit.mine.kind == "layer" and is_trained_there and not set(edit.mine.variables) & set(pairing.mine.changed):
            places = place_of(edit.mine.site), place_of(edit.theirs.site)
            pairing.found.append(Finding("untrained", edit.mine.type, "", "untrained", "trained", *places))
            return
