"""Compares two blueprints phase by phase."""

import itertools
import sys
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tlbook.blueprint.comparison import blame, facts, findings
from tlbook.blueprint.comparison.align import Aligner, Edit
from tlbook.blueprint.comparison.findings import Finding, Place, place_of
from tlbook.blueprint.model import Blueprint, Node, Phase

PART_OF_THE_COMPUTATION = ("prepro.", "rein.")
UNMATCHED_PHASE_COST = 3


class Remark(NamedTuple):
    key: str  # of a message
    place: Place | None = None
    reference_place: Place | None = None
    values: dict[str, Any] = {}


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    lengths: list[Finding] = field(default_factory=list)  # epoch counts: a note to a reader, a fact for a listing
    unreached: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    distance: float = 0
    shared_nodes: int = 0


def compare(mine: Blueprint, theirs: Blueprint) -> Comparison:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 20_000))  # an unrolled network is a long chain
    return Comparer(mine, theirs).run()


class Comparer:
    def __init__(self, mine: Blueprint, theirs: Blueprint) -> None:
        self.mine, self.theirs = mine, theirs
        self.aligner = Aligner(mine, theirs)
        self.result = Comparison()
        self.found: list[Finding] = []
        self.matches: list[Edit] = []

    def run(self) -> Comparison:
        self.compare_training()
        self.compare_evaluation()
        self.compare_variables()
        self.compare_counts()
        self.clear_shared_settings()
        self.result.findings = findings.one_for_each_slip(self.found)
        self.result.shared_nodes = len({id(edit.mine) for edit in self.matches if edit.mine.type == edit.theirs.type})
        if not self.mine.phases:
            self.result.unreached.insert(0, Remark("diff.empty"))
        return self.result

    def take(self, a: int, b: int, is_evaluation: bool = False) -> list[Finding]:
        """Counts the alignment of `a` with `b` into the result."""
        edits = list(self.aligner.edits(a, b))
        found = [finding for edit in edits for finding in findings.from_edit(edit, is_evaluation)]
        self.matches += [edit for edit in edits if edit.action == "match"]
        self.found += found + [finding for edit in edits for finding in self.broadcasting(edit)]
        return found

    def broadcasting(self, edit: Edit) -> list[Finding]:
        """The same op on operands of the same sizes, with a result of another size: [n, 1] - [n] is [n, n]."""
        mine, theirs = edit.mine, edit.theirs
        if edit.action != "match" or mine.kind != "op" or mine.type != theirs.type or None in (mine.size, theirs.size):
            return []
        my_sizes = sorted(self.mine.nodes[index].size or 0 for index in mine.inputs)
        their_sizes = sorted(self.theirs.nodes[index].size or 0 for index in theirs.inputs)
        if mine.size == theirs.size or my_sizes != their_sizes:
            return []
        places = place_of(mine.site), place_of(theirs.site)
        return [Finding("shape", mine.type, "", mine.size, theirs.size, *places, is_derived=True)]

    def compare_training(self) -> None:
        mine = [phase for phase in self.mine.phases if self.mine.nodes[phase.root].kind == "optimizer"]
        theirs = [phase for phase in self.theirs.phases if self.theirs.nodes[phase.root].kind == "optimizer"]
        step = self.aligner.pair_up("match", [phase.root for phase in mine], [phase.root for phase in theirs])
        my_phase, their_phase = ({phase.root: phase for phase in side} for side in (mine, theirs))
        for a, b in step.pairs:
            self.result.distance += self.aligner.cost(a, b)
            self.note_loss_ratio(a, b, self.take(a, b))
            self.compare_feeding(my_phase[a], their_phase[b])
            if my_phase[a].kind == "unrun" and their_phase[b].kind != "unrun":
                self.result.unreached.append(Remark("diff.optimizer_not_run", place_of(my_phase[a].site)))
        for a in step.extra_terms:
            node = self.mine.nodes[a]
            self.result.distance += UNMATCHED_PHASE_COST
            if my_phase[a].kind == "unrun":
                self.result.unreached.append(Remark("diff.optimizer_not_run", place_of(node.site)))
            else:
                self.found.append(Finding("extra", "", "", node.type, None, place_of(node.site), Place("", 0)))
        for b in step.missing_terms:
            self.result.distance += UNMATCHED_PHASE_COST
            if their_phase[b].kind != "unrun":
                self.result.unreached.append(Remark("diff.no_optimizer", None, place_of(self.theirs.nodes[b].site)))

    def note_loss_ratio(self, a: int, b: int, found: list[Finding]) -> None:
        """For a slip in the loss's own expression: both losses were evaluated on the same probe values."""
        (my_index, mine), (_, theirs) = loss_beneath(self.mine, a), loss_beneath(self.theirs, b)
        in_the_loss = self.mine.beneath(my_index) - self.mine.beneath(*self.aligner.mine.frontier(my_index))
        lines = {self.mine.nodes[index].site.line for index in in_the_loss}
        slips = [one for one in found if any(node.kind in ("op", "constant") for node in one.nodes)]
        if mine.digest and theirs.digest and theirs.digest[0] and len(slips) == len(found):
            for finding in slips:
                if finding.nodes[-1].site.line in lines:
                    finding.loss_ratio = mine.digest[0] / theirs.digest[0]

    def compare_feeding(self, mine: Phase, theirs: Phase) -> None:
        my_calls = {self.mine.nodes[index].type: index for index in mine.feeding}
        their_calls = {self.theirs.nodes[index].type: index for index in theirs.feeding}
        for name in my_calls | their_calls if my_calls and their_calls else ():
            if name in my_calls and name in their_calls:
                self.result.distance += self.aligner.cost(my_calls[name], their_calls[name])
                self.take(my_calls[name], their_calls[name])
            elif name.startswith(PART_OF_THE_COMPUTATION) and name in my_calls:
                site = self.mine.nodes[my_calls[name]].site
                self.found.append(Finding("extra", "", "", name, None, place_of(site), place_of(theirs.site)))
            elif name.startswith(PART_OF_THE_COMPUTATION):
                node = self.theirs.nodes[their_calls[name]]
                alike = [index for other, index in my_calls.items() if other.startswith(PART_OF_THE_COMPUTATION)]
                site = self.mine.nodes[alike[0]].site if alike else mine.site
                places = place_of(site), place_of(node.site)
                self.found.append(Finding("missing", "", "", None, name, *places, nodes=[node, node]))

    def compare_evaluation(self) -> None:
        """Scripts evaluate different things, so an expression with no near counterpart is only noted."""
        mine, theirs = self.mine.phases_of("evaluation"), self.theirs.phases_of("evaluation")
        their_roots, trains = [phase.root for phase in theirs], bool(self.theirs.phases_of("training"))
        exact = {b for b in their_roots for phase in mine if self.aligner.cost(phase.root, b) < 0.1}
        covered = set(exact)
        for phase in mine:
            covered |= self.compare_loosely(phase, their_roots, exact, is_strict=not trains)
        for phase in self.mine.phases_of("unrun"):
            if self.mine.nodes[phase.root].kind != "optimizer":
                roots = [loss_beneath(self.theirs, one.root)[0] for one in self.theirs.phases_of("training")]
                self.compare_loosely(phase, roots or their_roots, set(), is_strict=False)
        missing = [phase for phase in theirs if phase.root not in covered]
        if trains:
            evaluates = any(runs_a_network(self.mine, phase) for phase in mine)
            missing = [] if evaluates else [phase for phase in theirs if runs_a_network(self.theirs, phase)][:1]
        for phase in missing:
            self.result.distance += 1
            self.result.unreached.append(Remark("diff.no_evaluation", None, place_of(phase.site)))

    def compare_loosely(self, phase: Phase, roots: list[int], taken: set[int], is_strict: bool) -> set[int]:
        """Against the nearest root if it is at most one edit away; otherwise only the layers beneath."""
        a, is_evaluation = phase.root, phase.kind == "evaluation"
        if not roots:
            return set()
        b = min(roots, key=lambda root: self.aligner.cost(a, root))
        expression = self.mine.beneath(a) - self.mine.beneath(*self.aligner.mine.frontier(a))
        own_nodes = {id(self.mine.nodes[index]) for index in expression | {a}}
        edits = [edit for edit in self.aligner.edits(a, b) if id(edit.mine) in own_nodes]
        changes = [edit for edit in edits if edit.mine.kind != "layer" and findings.from_edit(edit, is_evaluation)]
        is_other_output = self.mine.nodes[a].facts.get("output") != self.theirs.nodes[b].facts.get("output")
        is_near = len(changes) == 1 and b not in taken and edits[0].action == "match" and len(expression) > 1
        is_near = is_near or (is_strict and b not in taken)
        if (not changes or is_near) and edits[0].action != "missing" and not is_other_output:
            self.result.distance += self.aligner.cost(a, b) * is_strict
            self.take(a, b, is_evaluation)
            return {b}
        their_nodes = self.theirs.beneath(*roots)
        for layer in self.aligner.mine.frontier(a):
            node = self.mine.nodes[layer]
            alike = [index for index in their_nodes if is_alike(node, self.theirs.nodes[index])]
            if alike and node.kind in ("layer", "call"):
                self.take(layer, min(sorted(alike), key=lambda index: self.aligner.cost(layer, index)), is_evaluation)
        if changes and is_evaluation:
            self.result.distance += is_strict * UNMATCHED_PHASE_COST
            self.result.notes.append(Remark("diff.also_evaluates", place_of(phase.site)))
        return set()

    def compare_variables(self) -> None:
        """Which weights are updated, penalised, or used without ever being trained."""
        owners = [edit for edit in self.matches if edit.mine.kind == edit.theirs.kind and edit.mine.type == edit.theirs.type]
        counterpart = {}
        for edit in reversed([edit for edit in owners if edit.mine.kind in ("layer", "variable")]):
            counterpart |= dict(zip(edit.mine.variables, edit.theirs.variables, strict=False))

        def sets_differ(kind: str, mine: list[Node], theirs: list[Node], blamed: Node, reference: Node) -> None:
            my_names = {name for node in mine for name in node.variables if name in counterpart}
            their_names = {name for node in theirs for name in node.variables if name in counterpart.values()}
            too_many = sorted(name for name in my_names if counterpart[name] not in their_names)
            too_few = sorted(their_names - {counterpart[name] for name in my_names})
            if too_many or too_few:
                clue = next((clue for clue in blame.unshared(blamed.site, reference.site) if "var_list" in clue.keywords), None)
                places = place_of(blamed.site, clue, "var_list"), place_of(reference.site, None, "var_list")
                self.found.append(Finding(kind, "", "", too_many, too_few, *places, is_derived=is_rewired))

        is_rewired = any(finding.kind in ("extra", "missing", "type") for finding in self.found)
        for edit in [edit for edit in self.matches if edit.mine.kind == edit.theirs.kind == "optimizer"]:
            sets_differ("updates", [edit.mine], [edit.theirs], edit.mine, edit.theirs)
        if penalised := [edit for edit in owners if edit.mine.kind == "weights" and edit.my_consumer and edit.their_consumer]:
            odd = [edit for edit in penalised if counterpart.get(edit.mine.variables[0]) != edit.theirs.variables[0]]
            first = (odd or penalised)[-1]
            assert first.my_consumer and first.their_consumer
            sides = [edit.mine for edit in penalised], [edit.theirs for edit in penalised]
            sets_differ("penalised", *sides, first.my_consumer, first.their_consumer)

        has_run = self.mine.phases_of("training") or not self.theirs.phases_of("training")
        has_run = has_run and self.mine.phases_of("evaluation") and not self.result.unreached
        for edit in reversed(owners if has_run and not any(one.kind == "updates" for one in self.found) else []):
            is_trained_there = set(edit.theirs.variables) & set(self.theirs.changed)
            if edit.mine.kind == "layer" and is_trained_there and not set(edit.mine.variables) & set(self.mine.changed):
                places = place_of(edit.mine.site), place_of(edit.theirs.site)
                self.found.append(Finding("untrained", edit.mine.type, "", "untrained", "trained", *places))
                break

    def compare_counts(self) -> None:
        for kind in ("length", "interval"):
            sides = ([count for count in side.counts if count.kind == kind] for side in (self.mine, self.theirs))
            for mine, theirs in itertools.islice(zip(*sides, strict=False), 1 if kind == "interval" else None):
                if not facts.same(mine.value, theirs.value):
                    place = place_of(mine.site, blame.culprit(mine.site, theirs.site, "", mine.value, theirs.value))
                    values = {"yours": mine.value, "reference": theirs.value}
                    self.result.notes.append(Remark(f"diff.other_{kind}", place, None, values))
                    if kind == "length":
                        self.result.lengths.append(Finding(kind, "", "", *values.values(), place, place_of(theirs.site)))

    def clear_shared_settings(self) -> None:
        """If `n_hidden = 800` is right where else it is used, the slip is in using it here."""
        agreeing = (
            blame.source_of(edit.mine.site, fact, value)
            for edit in self.matches
            if edit.mine.type == edit.theirs.type
            for fact, value in edit.mine.facts.items()
            if facts.is_number(value) and facts.same(value, edit.theirs.facts.get(fact))
        )
        right = {(clue.file, clue.line, clue.value) for clue in agreeing if clue and clue.used_at}
        for finding in self.found:
            clue = finding.clue
            if clue and clue.used_at and (clue.file, clue.line, clue.value) in right and blame.gives(clue, finding.yours):
                finding.place = Place(finding.nodes[0].site.file, clue.used_at)


def loss_beneath(blueprint: Blueprint, index: int) -> tuple[int, Node]:
    while (node := blueprint.nodes[index]).inputs and (node.kind == "optimizer" or node.type.startswith("clip_by")):
        index = node.inputs[0]
    return index, node


def runs_a_network(blueprint: Blueprint, phase: Phase) -> bool:
    return any(blueprint.nodes[index].kind == "layer" and blueprint.nodes[index].inputs for index in blueprint.beneath(phase.root))


def is_alike(mine: Node, theirs: Node) -> bool:
    return mine.kind == theirs.kind and mine.facts.get("output") == theirs.facts.get("output")
