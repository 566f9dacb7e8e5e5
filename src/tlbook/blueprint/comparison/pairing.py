"""A comparison in progress, and its result."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tlbook.blueprint.comparison import findings
from tlbook.blueprint.comparison.align import Aligner, Edit
from tlbook.blueprint.comparison.findings import Finding, SourceLine, place_of
from tlbook.blueprint.model import Blueprint

UNMATCHED_PHASE_COST = 3


class Remark(NamedTuple):
    key: str  # of a message
    place: SourceLine | None = None
    reference_place: SourceLine | None = None
    values: dict[str, Any] = {}


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    lengths: list[Finding] = field(default_factory=list)  # epoch counts: a note to a reader, a fact for a listing
    unreached: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    distance: float = 0  # these two choose the closest listing
    shared_nodes: int = 0


class Pairing:
    def __init__(self, mine: Blueprint, theirs: Blueprint) -> None:
        self.mine, self.theirs = mine, theirs
        self.aligner = Aligner(mine, theirs)
        self.result = Comparison()
        self.found: list[Finding] = []  # one slip may be here several times
        self.matches: list[Edit] = []  # of nodes of the same type, from the top down

    def take(self, a: int, b: int, is_evaluation: bool = False) -> list[Finding]:
        """Counts the alignment of my node `a` with their node `b` into the result."""
        edits = list(self.aligner.edits(a, b))
        matches = [edit for edit in edits if edit.action == "match" and edit.mine.type == edit.theirs.type]
        found = [finding for edit in edits for finding in findings.from_edit(edit, is_evaluation)]
        found = [one for one in found if not (is_evaluation and findings.is_a_shape(one))]  # batches differ there
        for edit in filter(self.broadcasts_differently, matches):
            mine, theirs = edit.mine, edit.theirs
            places = place_of(mine.site), place_of(theirs.site)
            found.append(Finding("shape", mine.type, "", mine.size, theirs.size, *places, is_derived=True))
        self.matches += matches
        self.found += found
        return found

    def withdraw_unproven(self, found: list[Finding]) -> None:
        """Takes back, for something that never ran, the findings that only running it could prove."""
        # Nothing has been fed that could turn a dropout off.
        unproven = [one for one in found if findings.is_off_in_reference(one) or findings.is_a_shape(one)]
        unproven += [one for one in found if one.subject == "constant" and one.yours is False]  # Keras's learning phase
        unproven += [one for one in found if one.kind == "shape"]  # its sizes are made up
        self.found[:] = [one for one in self.found if one not in unproven]
        self.withdraw_spellings(found, "diff.unproven")  # it was probed with a made-up batch size

    def withdraw_spellings(self, found: list[Finding], remark: str) -> None:
        """Where the probes of both sides cannot agree, several edits to one formula may be just its spelling."""
        in_formulas = [one for one in found if one.nodes and one.nodes[0].is_computed and not one.nodes[0].label]
        for place in {finding.place for finding in in_formulas if finding.kind in findings.REWIRING}:
            edits = [one for one in in_formulas if one.place == place]
            if len({repr((one.yours, one.reference)) for one in edits}) > 1:
                self.found[:] = [one for one in self.found if one not in edits]
                self.result.unreached.append(Remark(remark, place))

    def broadcasts_differently(self, edit: Edit) -> bool:
        """The same op on operands of the same sizes, with a result of another size: [n, 1] - [n] is [n, n]."""
        if edit.mine.kind != "op" or None in (edit.mine.size, edit.theirs.size) or edit.mine.size == edit.theirs.size:
            return False
        my_sizes = sorted(self.mine.nodes[index].size or 0 for index in edit.mine.inputs)
        return my_sizes == sorted(self.theirs.nodes[index].size or 0 for index in edit.theirs.inputs)
