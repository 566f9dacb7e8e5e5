"""Says what a finding is and what it does, in the reader's language."""

from typing import Any

from tlbook.blueprint.comparison import blame
from tlbook.blueprint.comparison.facts import is_number
from tlbook.blueprint.comparison.findings import REWIRING, Finding
from tlbook.blueprint.model import Count, Node
from tlbook.messages import catalogue, text

# Ops that readers know by another name.
SPELLINGS = {
    "Mean": "reduce_mean",
    "Sum": "reduce_sum",
    "Max": "reduce_max",
    "Min": "reduce_min",
    "Add": "+",
    "Sub": "-",
    "Mul": "*",
    "RealDiv": "/",
    "SparseSoftmaxCrossEntropyWithLogits": "cross_entropy",
    "Pow": "**",
    "Neg": "-",
}
ACTIVATIONS = {"Relu", "Relu6", "Sigmoid", "Tanh", "Softplus", "Softmax", "Elu", "Selu", "LeakyRelu", "Softsign"}
EFFECT_BY_WORD = {
    "units": "size",
    "hidden": "size",
    "shape": "size",
    "embedding": "size",
    "vocabulary": "size",
    "initializer": "start",
    "stddev": "start",
    "minval": "start",
    "maxval": "start",
    "mean": "start",
    "padding": "geometry",
    "strides": "geometry",
    "ksize": "geometry",
    "train": "batch_norm",
    "row": "rhythm",
    "batch": "batch",
    "part": "part",
    "largest": "scale",
    "shuffle": "shuffle",
    "state": "state",
    "schedule": "schedule",
    "clip": "clipping",
    "rule": "q_rule",
    "discount": "discount",
    "explores": "exploring",
    "prefers": "exploring",
}


def shown(value: Any) -> str:
    if value is None or value == []:
        return text("diff.nothing")
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, str):
        return value.lower() if value in ACTIVATIONS else SPELLINGS.get(value, value)
    return f"{value:.7g}" if is_number(value) else str(value)


def described(node: Node) -> str:
    """A layer by its kind and size. An op that a library function made, by the function that the reader typed."""
    sizes = [node.facts[name] for name in ("n_units", "n_hidden", "embedding_size") if name in node.facts]
    if sizes:
        return text("diff.with_units", layer=node.type, count=sizes[0])
    if node.kind == "layer" and len(shape := node.facts.get("shape", ())) == 4:
        return text("diff.with_filters", layer=node.type, count=shape[3], height=shape[0], width=shape[1])
    if node.type == "dropout":
        return text("diff.with_keep", keep=shown(node.facts["keep"]))
    if "ksize" in node.facts:
        return "{} {}×{}".format(node.type, *node.facts["ksize"][1:3])
    called = [typed.value for typed in node.site.typed_values[:1] if isinstance(typed.value, str)]
    is_inner = node.kind == "op" and node.type not in {*SPELLINGS, *ACTIVATIONS}
    return called[0] if is_inner and called else shown(node.type)


def counted(count: Count) -> str:
    return text(f"diff.{count.unit or 'turns'}", count=count.value).removesuffix("s" * (count.value == 1))


def what(finding: Finding) -> str:
    values = {"subject": shown(finding.subject), "yours": shown(finding.yours), "reference": shown(finding.reference)}
    if finding.kind in REWIRING and finding.nodes and finding.nodes[0].kind != "optimizer":
        values["reference" if finding.kind == "missing" else "yours"] = described(finding.nodes[0])
    if finding.kind == "scored":
        values = {side: text(f"diff.{getattr(finding, side)}_set") for side in ("yours", "reference")}
    return text(f"diff.found_{finding.kind}", fact=finding.fact, **values)


def times(ratio: float) -> dict[str, str]:
    factor = max(ratio, 1 / ratio)
    return {
        "factor": f"{factor:,.0f}" if factor >= 100 else f"{factor:.3g}",
        "than": text("diff.larger" if ratio > 1 else "diff.smaller"),
    }


def effect(finding: Finding) -> str:
    yours, reference, ratio = finding.yours, finding.reference, finding.loss_ratio
    if finding.kind == "extra" and yours == "Softmax" and "CrossEntropy" in finding.subject:
        return text("effects.softmax_twice")
    if finding.kind in ("type", "extra", "missing") and {yours, reference} & ACTIVATIONS:
        return text("effects.no_activation" if finding.kind == "missing" else "effects.activation")
    if ratio and ratio < 0:
        return text("effects.loss_sign")
    if ratio and abs(ratio - 1) > 0.01:
        return text("effects.loss_ratio", **times(ratio))
    if finding.fact == "learning_rate" and is_number(yours) and yours > 0 and reference:
        return text("effects.learning_rate", **times(yours / reference))
    if finding.kind == "fact" and finding.fact == "keep":
        return text("effects.keep", yours=1 - yours, reference=1 - reference)
    topics = [topic for word, topic in EFFECT_BY_WORD.items() if word in blame.words(finding.fact)]
    if finding.subject.endswith("Optimizer") and finding.kind in ("fact", "type"):
        topics.append("optimizer")
    if reference == "dropout":
        topics.append("no_dropout")
    return text("effects." + next(key for key in [*topics, finding.kind, "other"] if key in catalogue("effects")))
