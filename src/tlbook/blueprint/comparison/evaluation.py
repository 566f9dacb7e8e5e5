"""Compares what is run without training, and what a half-typed file has built and not run.

Scripts evaluate different things. An expression that is more than one edit from any of the reference's is
therefore only noted, unless it takes the place of one of the reference's metrics. Its layers are still compared.
"""

from collections import Counter
from collections.abc import Iterable

from tlbook.blueprint.comparison import facts, findings
from tlbook.blueprint.comparison.findings import REWIRING, Finding, place_of
from tlbook.blueprint.comparison.pairing import UNMATCHED_PHASE_COST, Pairing, Remark
from tlbook.blueprint.model import Blueprint, Node, Phase

EXACT = 0.1  # less than any edit costs


def compare(pairing: Pairing) -> None:
    mine, theirs = pairing.mine.phases_of("evaluation"), pairing.theirs.phases_of("evaluation")
    # A reference that runs nothing has still built something to compare with.
    roots = [phase.root for phase in (pairing.theirs.phases if runs_nothing(pairing.theirs) else theirs)]
    losses = [pairing.theirs.loss_beneath(phase.root) for phase in pairing.theirs.phases_of("training")]
    exact = {b for b in roots for phase in mine if pairing.aligner.cost(phase.root, b) < EXACT}
    covered, others = set(exact), []
    is_rewired = any(finding.kind in REWIRING for finding in pairing.found)
    for phase in mine if roots else ():
        first_new, is_compared = len(pairing.found), shares_modeless_layers(pairing.mine, phase)
        if is_compared and not pairing.mine.expression(phase.root):  # such as an LSTM's state
            continue
        b = min(roots, key=lambda root: pairing.aligner.cost(phase.root, root))
        # A script that trains nothing is all evaluation, so there any edit counts.
        if is_counterpart(pairing, phase, b, most_edits=0 if b in exact else 1 if losses else 100):
            pairing.take(phase.root, b, is_evaluation=True)
            covered.add(b)
        else:
            if not is_compared:
                compare_layers(pairing, phase, pairing.theirs.beneath(*roots))
            others.append(phase)
        pairing.result.distance += 0 if losses else min(pairing.aligner.cost(phase.root, b), UNMATCHED_PHASE_COST)
        if is_rewired:  # evaluation runs through the same layers, and may pair equal ones the other way round
            pairing.found[first_new:] = [one for one in pairing.found[first_new:] if one.kind not in REWIRING]
        blame_the_training_network(pairing, phase, first_new)
    covered_sites = {pairing.theirs.nodes[b].site for b in covered}
    for phase in others:
        compare_metric(pairing, phase, [b for b in roots if pairing.theirs.nodes[b].site not in covered_sites])
    ends = roots + [phase.root for phase in pairing.theirs.phases_of("unrun")]
    for phase in pairing.mine.phases_of("unrun"):
        if pairing.mine.nodes[phase.root].kind != "optimizer":
            compare_loose_end(pairing, phase, losses + [b for b in ends if is_layers_output(pairing.theirs, b)])

    note_what_is_missing(pairing, [phase for phase in theirs if phase.root not in covered])


def compare_metric(pairing: Pairing, phase: Phase, uncovered: list[int]) -> None:
    meant = [b for b in uncovered if was_meant_as(pairing, phase, b)]
    b = min(meant, key=lambda root: pairing.aligner.cost(phase.root, root), default=None)
    is_other = b is not None and not facts.compute_the_same(pairing.mine.nodes[phase.root], pairing.theirs.nodes[b])
    edits = [] if b is None or not is_other else list(pairing.aligner.edits(phase.root, b))
    # What training uses as well has been compared with training.
    in_training = pairing.mine.beneath(*(one.root for one in pairing.mine.phases_of("training")))
    compared = {pairing.mine.nodes[index].site for index in in_training}
    own = {id(node) for node in pairing.mine.expression(phase.root) if node.site not in compared}
    for edit in (edit for edit in edits if findings.from_edit(edit, is_evaluation=True)):
        if blamed := next((node for node in (edit.mine, edit.my_consumer) if node and id(node) in own), None):
            places = place_of(blamed.site), place_of((edit.their_consumer or edit.theirs).site)
            has_weights = any(pairing.mine.nodes[index].variables for index in pairing.mine.beneath(phase.root))
            pairing.found.append(Finding("metric" if has_weights else "blind_metric", "", "", None, None, *places))
            return
    pairing.result.notes.append(Remark("diff.also_evaluates", place_of(phase.site)))


def was_meant_as(pairing: Pairing, phase: Phase, b: int) -> bool:
    """One number that ends in the same op as theirs, and is made mostly of the same ones."""
    root, theirs = pairing.mine.nodes[phase.root], pairing.theirs.nodes[b]
    my_ops = Counter(node.type for node in pairing.mine.expression(phase.root))
    their_ops = Counter(node.type for node in pairing.theirs.expression(b))
    is_alike = (my_ops & their_ops).total() > max(1, min(my_ops.total(), their_ops.total()) / 2)
    is_metric = root.type == theirs.type and is_one_number(root) and is_one_number(theirs)
    return is_alike and is_metric


def is_one_number(node: Node) -> bool:
    return node.size == 1 or node.facts.get("axis") == "all"


def note_what_is_missing(pairing: Pairing, missing: list[Phase]) -> None:
    """Of a reference that trains, any evaluation will do; of one that runs nothing, every layer has to be there."""
    mine, theirs = pairing.mine.phases_of("evaluation"), pairing.theirs.phases_of("evaluation")
    if runs_nothing(pairing.theirs):
        built = {id(edit.theirs) for edit in pairing.matches}
        absent = [node for node in pairing.theirs.nodes if not node.is_computed and id(node) not in built]
        pairing.result.distance += len(absent)
        pairing.result.unreached += [Remark("diff.not_built", None, place_of(node.site)) for node in absent[:1]]
    if pairing.theirs.phases_of("training"):
        evaluates = any(runs_a_network(pairing.mine, phase) for phase in mine)
        missing = [] if evaluates else [phase for phase in theirs if runs_a_network(pairing.theirs, phase)][:1]
    pairing.result.distance += len(missing)
    pairing.result.unreached += [Remark("diff.no_evaluation", None, place_of(phase.site)) for phase in missing]


def is_counterpart(pairing: Pairing, phase: Phase, b: int, most_edits: int) -> bool:
    """Whether their node `b` is the same quantity, give or take a few edits in the expression above the layers."""
    root, theirs = pairing.mine.nodes[phase.root], pairing.theirs.nodes[b]
    expression = pairing.mine.expression(phase.root)
    first, *others = pairing.aligner.edits(phase.root, b)
    if is_layers_output(pairing.mine, phase.root) and is_layers_output(pairing.theirs, b) and most_edits:
        return True
    if first.action not in ("match", "equivalent") or root.facts.get("output") != theirs.facts.get("output"):
        return False
    if not expression and root.kind != theirs.kind:
        return False
    own = {id(node) for node in expression}
    edits = [edit for edit in (first, *others) if id(edit.mine) in own or id(edit.my_consumer) in own]
    changes = [edit for edit in edits if edit.mine.kind != "layer" or edit.action != "match"]
    count = sum(bool(findings.from_edit(edit, is_evaluation=True)) for edit in changes)
    # One op that differs from one op is another question (argmax, softmax), not a slip.
    return count == 0 or (count <= most_edits and (len(expression) > 1 or most_edits > 1))


def is_layers_output(blueprint: Blueprint, index: int) -> bool:
    """A layer's `outputs`, with its activation if it has one."""
    node = blueprint.nodes[index]
    layer = blueprint.nodes[node.inputs[0]] if node.kind == "op" else node
    return layer.facts.get("output") == "outputs" and layer.site.statement == node.site.statement


def compare_loose_end(pairing: Pairing, phase: Phase, roots: list[int]) -> None:
    b = min(roots, key=lambda root: pairing.aligner.cost(phase.root, root), default=None)
    if b is not None and is_counterpart(pairing, phase, b, most_edits=1):
        first_new, own = len(pairing.found), {id(node) for node in pairing.mine.expression(phase.root)}
        pairing.found[first_new:] = [one for one in pairing.take(phase.root, b) if own & set(map(id, one.nodes))]
    # Its layers may be those of training or of evaluation; nothing has been fed to tell.
    compare_layers(pairing, phase, range(len(pairing.theirs.nodes)))


def compare_layers(pairing: Pairing, phase: Phase, candidates: Iterable[int]) -> None:
    is_evaluation = phase.kind == "evaluation"
    # An input that was never used may be what made the script crash.
    kinds = ("layer", "call") if is_evaluation or not pairing.mine.problems else ("layer", "call", "input")
    theirs = {b: pairing.theirs.nodes[b] for b in sorted(candidates)}
    for a in pairing.mine.frontier(phase.root):
        mine = pairing.mine.nodes[a]
        alike = [
            b
            for b, node in theirs.items()
            if (node.kind, node.facts.get("output")) == (mine.kind, mine.facts.get("output"))
        ]
        trained_as = [edit.theirs.variables for edit in pairing.matches if edit.mine.variables == mine.variables][:1]
        alike = [b for b in alike if theirs[b].variables in trained_as] or alike
        if alike and mine.kind in kinds:
            found = pairing.take(a, min(alike, key=lambda b: pairing.aligner.cost(a, b)), is_evaluation)
            if not is_evaluation:
                pairing.withdraw_unproven(found)


def blame_the_training_network(pairing: Pairing, phase: Phase, first_new: int) -> None:
    """Dropout and batch statistics are both wrong when `net_train` stands for `net_test`, but it is one slip."""
    mine, new = pairing.mine, pairing.found[first_new:]
    in_training = mine.beneath(*(phase.root for phase in mine.phases_of("training")))
    shared = [a for a in mine.frontier(phase.root) if a in in_training and mine.nodes[a].kind == "layer"]
    nodes = {id(mine.nodes[index]) for index in mine.beneath(*shared)}
    wrong_mode = [one for one in new if (one.kind == "dropout" or one.fact == "is_train") and id(one.nodes[0]) in nodes]
    if wrong_mode:
        users = [node.site for node in mine.expression(phase.root) if shared[0] in node.inputs]
        site = users[0] if users and phase.root not in in_training else phase.site
        finding = Finding("mode", "", "", "training", "evaluation", place_of(site), wrong_mode[0].reference_place)
        pairing.found[first_new:] = [one for one in new if one not in wrong_mode] + [finding]


def shares_modeless_layers(blueprint: Blueprint, phase: Phase) -> bool:
    """With no dropout or batch norm, training's own layers may be evaluated. They have been compared already."""
    in_training = blueprint.beneath(*(one.root for one in blueprint.phases_of("training")))
    nodes = [blueprint.nodes[index] for index in blueprint.beneath(phase.root)]
    has_mode = any(node.type == "dropout" or "is_train" in node.facts for node in nodes)
    calls = [(blueprint.nodes[index].site, blueprint.nodes[index].inputs) for index in in_training]
    used = [blueprint.nodes[index] for index in blueprint.frontier(phase.root)]
    layers = [node for node in used if node.kind == "layer"]
    return not has_mode and bool(layers) and all(one.inputs and (one.site, one.inputs) in calls for one in layers)


def runs_nothing(blueprint: Blueprint) -> bool:
    return all(phase.kind == "unrun" for phase in blueprint.phases)


def runs_a_network(blueprint: Blueprint, phase: Phase) -> bool:
    nodes = [blueprint.nodes[index] for index in blueprint.beneath(phase.root)]
    return any(node.kind == "layer" and node.inputs for node in nodes)
