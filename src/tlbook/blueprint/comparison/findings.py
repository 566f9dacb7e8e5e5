"""Turns edits into findings, and keeps one for each slip."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tlbook.blueprint.comparison import blame, facts
from tlbook.blueprint.comparison.align import Edit
from tlbook.blueprint.model import Blueprint, CallSite, Node, TypedValue

REWIRING = ("extra", "missing", "type")  # the kinds of finding that change which nodes there are
# No other slip changes these, whether or not a typed value accounts for them.
INDEPENDENT = {"largest_value", "part", "state_fed", "shuffle", "learning_rate", "keep", "padding", "is_train"}
INDEPENDENT |= {"rule", "discount", "start", "explores", "prefers_the_best", "most_moves"}


class SourceLine(NamedTuple):
    file: str
    line: int


@dataclass(eq=False)
class Finding:
    kind: str  # each has its `found_` message in diff.toml
    subject: str  # the type of node, such as DenseLayer
    fact: str
    yours: Any
    reference: Any
    place: SourceLine
    reference_place: SourceLine
    typed: TypedValue | None = None
    is_derived: bool = False  # nothing typed here accounts for it, so it may follow from another finding
    loss_ratio: float | None = None
    nodes: list[Node] = field(default_factory=list)

    @property
    def signature(self) -> str:
        """The same in every language; manifests and errata refer to findings by it."""
        return " ".join(filter(None, (self.kind, self.subject, self.fact))) + f": {self.yours} / {self.reference}"


def place_of(site: CallSite, typed: TypedValue | None = None, fact: str = "") -> SourceLine:
    return SourceLine(typed.file, typed.line) if typed else SourceLine(site.file, blame.keyword_line(site, fact))


def value_finding(kind: str, mine: Node, theirs: Node, fact: str, yours: Any, reference: Any) -> Finding:
    typed = blame.culprit(mine.site, theirs.site, fact, yours, reference)
    their_typed = blame.culprit(theirs.site, mine.site, fact, reference, yours)
    spelt = [(typed, yours, reference)] + ([] if isinstance(yours, list) else [(their_typed, reference, yours)])
    is_typed = any(one and any(blame.gives(one, part) for part in blame.changed_parts(*pair)) for one, *pair in spelt)
    may_follow = kind != "type" and fact not in INDEPENDENT
    is_derived = may_follow and not is_typed and (typed is None or fact.endswith("shape"))
    if isinstance(yours, bool) and facts.is_number(reference):  # a flag in the wrong position: the call is at fault
        typed = None
    places = place_of(mine.site, typed, fact), place_of(theirs.site, their_typed, fact)
    return Finding(kind, theirs.type, fact, yours, reference, *places, typed, is_derived, nodes=[mine])


def from_match(edit: Edit, is_evaluation: bool) -> Iterator[Finding]:
    mine, theirs = edit.mine, edit.theirs
    if mine.type != theirs.type:
        yield value_finding("type", mine, theirs, "act", mine.type, theirs.type)
        rates = facts.differences(mine, theirs).get("learning_rate")  # the one setting that all optimizers have
        yield from [value_finding("fact", mine, theirs, "learning_rate", *rates)] if rates else []
        return
    differences = facts.differences(mine, theirs)
    for fact, (yours, reference) in differences.items():
        variable, _, detail = fact.rpartition(".")
        if detail not in ("initializer", "shape") and ".".join(filter(None, (variable, "initializer"))) in differences:
            continue  # another distribution has other settings
        if detail == "shape" and None in (yours, reference):
            continue
        if mine.type == "dropout" and (theirs.is_idle and is_evaluation):
            yield dropout_left_on(edit)
            continue
        finding = value_finding("fact", mine, theirs, fact, yours, reference)
        if mine.is_idle and (typed := blame.named(mine.site, "dict_to_one")):
            finding.place, finding.typed, finding.is_derived = place_of(mine.site, typed), typed, False
        yield finding


def dropout_left_on(edit: Edit) -> Finding:
    """The switch is the fed `all_drop` or number, or else the `is_train` that built the layer."""
    site, keep = edit.mine.site, edit.mine.facts["keep"]
    switches = [typed for typed in site.typed_values if typed.value is True and "is_train" in typed.keywords]
    typed = blame.named(site, "all_drop") or next(iter(switches), None)
    if not typed and not blame.named(site, "DropoutLayer", "dropout"):
        typed = blame.named(site, keep)
    place = place_of(site, typed, "is_train")
    return Finding("dropout", "dropout", "keep", keep, 1, place, place_of(edit.theirs.site), nodes=[edit.mine])


def from_extra(edit: Edit, is_evaluation: bool) -> Finding:
    mine = edit.mine
    if mine.type == "dropout" and is_evaluation:
        return dropout_left_on(edit)
    typed = None if mine.label else blame.culprit(mine.site, edit.theirs.site, "act", mine.type, None)
    place = place_of(mine.site, typed if typed and blame.gives(typed, mine.type) else None)
    subject = edit.my_consumer.type if edit.my_consumer else ""
    return Finding("extra", subject, "", mine.type, None, place, place_of(edit.theirs.site), nodes=[mine])


def from_missing(edit: Edit) -> Finding:
    """A missing layer is blamed on the line that follows the gap; a missing activation or term, on its own line."""
    theirs, consumer = edit.theirs, edit.their_consumer
    in_its_consumers_statement = consumer is not None and consumer.site.statement == theirs.site.statement
    is_own_line = bool(theirs.label) or theirs.kind == "call" or in_its_consumers_statement
    if is_own_line and edit.my_consumer:
        place = SourceLine(edit.my_consumer.site.file, edit.my_consumer.site.line)
    else:
        place = place_of(edit.mine.site, None, "act")
    subject = consumer.type if consumer else ""
    return Finding("missing", subject, "", None, theirs.type, place, place_of(theirs.site), nodes=[theirs, edit.mine])


def from_edit(edit: Edit, is_evaluation: bool) -> list[Finding]:
    if edit.action == "match":
        return list(from_match(edit, is_evaluation))
    if edit.action.startswith("extra") and not edit.mine.is_idle:
        return [from_extra(edit, is_evaluation)]
    if edit.action.startswith("missing") and not edit.theirs.is_idle:
        return [from_missing(edit)]
    return []


def is_off_in_reference(finding: Finding) -> bool:
    return finding.fact == "keep" and finding.reference == 1


def is_a_shape(finding: Finding) -> bool:
    """A constant that was computed from a tensor's shape, and not typed."""
    return finding.subject == "constant" and finding.is_derived and isinstance(finding.yours, list)


def is_swap(first: Finding, second: Finding) -> bool:
    """One node is missing here and extra there, or two layers have each other's settings."""
    if not first.nodes:  # an optimizer or a data call, which has no place in the order
        return False
    if (first.kind, second.kind) == ("extra", "missing"):
        extra, missing = first.nodes[0], second.nodes[0]
        is_alike = extra.type == missing.type and extra.facts.get("keep") == missing.facts.get("keep")
        return is_alike and bool(extra.label)
    is_exchange = (first.yours, first.reference, first.fact) == (second.reference, second.yours, second.fact)
    return is_exchange and first.kind in ("fact", "type") and first.place < second.place and not first.is_derived


def are_neighbours(first: Finding, second: Finding, mine: Blueprint) -> bool:
    """Two slips far apart are two slips, even if one has what the other lacks."""
    positions = {id(node): index for index, node in enumerate(mine.nodes)}
    one, other = (mine.beneath(positions[id(finding.nodes[-1])]) for finding in (first, second))
    between = {mine.nodes[index].label for index in one ^ other} - {""}
    return len(between) <= 2


def is_missing_layer(finding: Finding) -> bool:
    return finding.kind == "missing" and bool(finding.nodes and finding.nodes[0].label)


def one_for_each_slip(findings: list[Finding], mine: Blueprint) -> list[Finding]:
    findings = [finding for finding in findings if not finding.is_derived] or findings[-1:]
    if any(one.kind in ("extra", "missing") and one.nodes and one.nodes[0].kind == "layer" for one in findings):
        # A layer's term in the weight penalty comes and goes with the layer.
        findings = [one for one in findings if not (one.subject == "Add" and one.kind in ("extra", "missing"))]
    findings = with_swaps_joined(findings, mine)
    # A layer speaks for its activation.
    findings.sort(key=lambda one: (one.kind != "order", not (one.nodes and one.nodes[0].label)))
    kept = [
        one for index, one in enumerate(findings) if not any(is_same_slip(one, other) for other in findings[:index])
    ]
    return sorted(kept, key=lambda finding: finding.place)


def with_swaps_joined(findings: list[Finding], mine: Blueprint) -> list[Finding]:
    """A node that is extra here and missing there has only changed its place."""
    for first, second in [(first, second) for first in findings for second in findings if is_swap(first, second)]:
        if first in findings and second in findings and are_neighbours(first, second, mine):
            moved = first.nodes[0].type
            order = Finding("order", moved, "", moved, moved, first.place, second.reference_place)
            findings = [one for one in findings if one.place != first.place and not is_same_slip(one, second)] + [order]
    return findings


def is_same_slip(finding: Finding, other: Finding) -> bool:
    if finding.kind == other.kind == "missing" and finding.reference_place == other.reference_place:
        return True
    if is_missing_layer(finding) and is_missing_layer(other):
        return finding.nodes[0].label == other.nodes[0].label
    if finding.kind == other.kind == "missing" and finding.nodes[-1] is other.nodes[-1]:
        return True  # one gap
    if {finding.kind, other.kind} in ({"fact", "missing"}, {"fact", "extra"}) and is_about_layers(finding, other):
        return False  # the line that is blamed for a gap or an activation may have a slip of its own
    are_two_values = finding.typed and other.typed and finding.typed.value != other.typed.value
    is_own_argument = (
        are_two_values and finding.typed and other.typed and finding.typed.keywords != other.typed.keywords
    )
    return finding.place == other.place and not is_own_argument


def is_about_layers(*pair: Finding) -> bool:
    return all(one.nodes and one.nodes[0].label for one in pair if one.kind == "fact")


def spare_shared_settings(findings: list[Finding], matches: list[Edit]) -> None:
    """If `n_hidden = 800` is right where else it is used, the slip is in using it here."""
    agreeing = (
        blame.source_of(edit.mine.site, fact, value)
        for edit in matches
        for fact, value in edit.mine.facts.items()
        if facts.is_number(value) and facts.same(value, edit.theirs.facts.get(fact))
    )
    right = {(typed.file, typed.line, typed.value) for typed in agreeing if typed}
    for finding in findings:
        typed = finding.typed
        if typed and typed.route and (typed.file, typed.line, typed.value) in right:
            finding.place = SourceLine(typed.file, typed.route[-1])
