"""Compares two blueprints: `align` pairs their nodes, `findings` says what differs, `blame` finds the lines."""

import sys

from tlbook.blueprint.comparison import batches, evaluation, findings, training, weights
from tlbook.blueprint.comparison.pairing import Comparison, Pairing, Remark
from tlbook.blueprint.model import Blueprint

__all__ = ["Comparison", "Remark", "compare"]


def compare(mine: Blueprint, theirs: Blueprint) -> Comparison:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))  # an unrolled network is a long chain
    pairing = Pairing(mine, theirs)
    for part in (training, evaluation, weights, batches):
        part.compare(pairing)
    findings.spare_shared_settings(pairing.found, pairing.matches)
    result = pairing.result
    result.findings = findings.one_for_each_slip(pairing.found, mine)
    result.shared_nodes = len({id(edit.mine) for edit in pairing.matches})
    if not mine.phases:
        result.unreached.insert(0, Remark("diff.empty"))
    return result
