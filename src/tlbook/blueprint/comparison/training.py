"""Compares each optimizer with its loss and network, what it is fed, and for how long it runs."""

from tlbook.blueprint.comparison import blame, facts
from tlbook.blueprint.comparison.findings import Finding, SourceLine, is_off_in_reference, place_of
from tlbook.blueprint.comparison.pairing import UNMATCHED_PHASE_COST, Pairing, Remark
from tlbook.blueprint.model import Blueprint, Count, Phase

# Batches and vocabularies can be made by hand just as well, so those calls are compared only if both scripts have them.
REQUIRED_CALLS = ("prepro.", "rein.")


def optimizers(blueprint: Blueprint) -> dict[int, Phase]:
    return {phase.root: phase for phase in blueprint.phases if blueprint.nodes[phase.root].kind == "optimizer"}


def compare(pairing: Pairing) -> None:
    result, mine, theirs = pairing.result, optimizers(pairing.mine), optimizers(pairing.theirs)
    step = pairing.aligner.pair_up("match", list(mine), list(theirs))
    for a, b in step.pairs:
        result.distance += pairing.aligner.cost(a, b)
        found = pairing.take(a, b)
        if mine[a].kind == "unrun":
            pairing.withdraw_unproven(found)
        else:
            if sizes_in_loss(pairing.mine, a) == sizes_in_loss(pairing.theirs, b):
                add_loss_ratio(pairing, a, b, found)
            elif differs_in_size(pairing, found, mine[a], theirs[b]):
                pairing.withdraw_spellings(found, "diff.other_sizes")
            blame_the_feed(found, mine[a], theirs[b], pairing.theirs)
        compare_feeding(pairing, mine[a], theirs[b])
    result.distance += UNMATCHED_PHASE_COST * (len(step.extra_terms) + len(step.missing_terms))

    counterpart = dict(step.pairs)
    for a, phase in mine.items():
        node = pairing.mine.nodes[a]
        if phase.kind == "unrun" and (a not in counterpart or theirs[counterpart[a]].kind != "unrun"):
            result.unreached.append(Remark("diff.optimizer_not_run", place_of(node.site)))
        elif a not in counterpart:
            pairing.found.append(Finding("extra", "", "", node.type, None, place_of(node.site), SourceLine("", 0)))
    for b in step.missing_terms:
        if theirs[b].kind != "unrun":
            result.unreached.append(Remark("diff.no_optimizer", None, place_of(pairing.theirs.nodes[b].site)))
    compare_counts(pairing)


def blame_the_feed(found: list[Finding], mine: Phase, theirs: Phase, reference: Blueprint) -> None:
    """Where the reference's feed turns a dropout off, as in pretraining, the layer itself is not at fault."""
    if any(node.is_idle and node.site.line == theirs.site.line for node in reference.nodes):
        for finding in filter(is_off_in_reference, found):
            finding.typed = blame.named(mine.site, "all_drop")
            finding.place = place_of(mine.site, finding.typed)


def sizes_in_loss(blueprint: Blueprint, optimizer: int) -> set[int | None]:
    return {blueprint.nodes[index].size for index in blueprint.frontier(blueprint.loss_beneath(optimizer))}


def differs_in_size(pairing: Pairing, found: list[Finding], mine: Phase, theirs: Phase) -> bool:
    """Of a layer or of the batch."""
    sides = (pairing.mine, mine), (pairing.theirs, theirs)
    batches = {side.nodes[index].facts.get("batch_size") for side, phase in sides for index in phase.feeding[:1]}
    return len(batches) > 1 or any(finding.fact.endswith(".shape") for finding in found)


def add_loss_ratio(pairing: Pairing, a: int, b: int, found: list[Finding]) -> None:
    """For a slip in the loss's own expression: both losses were evaluated on the same probe values."""
    loss = pairing.mine.loss_beneath(a)
    mine, theirs = pairing.mine.nodes[loss], pairing.theirs.nodes[pairing.theirs.loss_beneath(b)]
    lines = {node.site.line for node in pairing.mine.expression(loss)}
    is_in_loss = all(finding.nodes and finding.nodes[-1].site.line in lines for finding in found)
    is_formula = all(finding.nodes and finding.nodes[0].is_computed for finding in found)
    if is_in_loss and is_formula and mine.digest and theirs.digest and theirs.digest[0]:
        for finding in found:
            finding.loss_ratio = mine.digest[0] / theirs.digest[0]


def compare_feeding(pairing: Pairing, mine: Phase, theirs: Phase) -> None:
    if not (mine.feeding and theirs.feeding):
        return
    my_calls = {pairing.mine.nodes[index].type: index for index in mine.feeding}
    their_calls = {pairing.theirs.nodes[index].type: index for index in theirs.feeding}
    my_sites = [pairing.mine.nodes[index].site for name, index in my_calls.items() if name.startswith(REQUIRED_CALLS)]
    for name in my_calls | their_calls:
        if name in my_calls and name in their_calls:
            pairing.result.distance += pairing.aligner.cost(my_calls[name], their_calls[name])
            pairing.take(my_calls[name], their_calls[name])
        elif name in my_calls and name.startswith(REQUIRED_CALLS):
            places = place_of(pairing.mine.nodes[my_calls[name]].site), place_of(theirs.site)
            pairing.found.append(Finding("extra", "", "", name, None, *places))
        elif name.startswith(REQUIRED_CALLS) and mine.kind == "training":
            node = pairing.theirs.nodes[their_calls[name]]
            places = place_of(next(iter(my_sites), mine.site)), place_of(node.site)
            pairing.found.append(Finding("missing", "", "", None, name, *places, nodes=[node]))


def compare_counts(pairing: Pairing) -> None:
    def pairs(kind: str) -> list[tuple[Count, Count]]:
        sides = ([count for count in side.counts if count.kind == kind] for side in (pairing.mine, pairing.theirs))
        return list(zip(*sides, strict=False))

    # Scripts report different things at different intervals; the first is nearly always the loss.
    for mine, theirs in pairs("length") + pairs("interval")[:1]:
        if not facts.same(mine.value, theirs.value):
            place = place_of(mine.site, blame.culprit(mine.site, theirs.site, "", mine.value, theirs.value))
            values = {"yours": mine, "reference": theirs}
            pairing.result.notes.append(Remark(f"diff.other_{mine.kind}", place, None, values))
            if mine.kind == "length":
                finding = Finding("length", "", "", mine.value, theirs.value, place, place_of(theirs.site))
                pairing.result.lengths.append(finding)
