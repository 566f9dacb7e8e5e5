"""Evaluates the ops between layers on fixed probe values.

Two expressions that give the same numbers are the same, however they are spelt: `reduce_mean(x)` and
`reduce_sum(x) / n`, or `square(a - b)` and `(b - a) ** 2`. It also tells how much smaller a wrong loss is.
"""

import math
import zlib
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import config_pb2

from tlbook.blueprint.recorder import sparing, variables
from tlbook.blueprint.recorder.drafts import Draft
from tlbook.bridge import graphs, sessions
from tlbook.bridge.namespace import v1

PERIOD = 100_003  # a large tensor repeats its values; a prime, so that its rows do not
MOST_VALUES = 8_000_000
ELEMENTWISE = {"Relu", "LeakyRelu", "Maximum", "Minimum", "Mul", "Add", "Sub", "RealDiv", "Abs", "Tanh", "Sigmoid"}
CANNOT_RUN = (tf.errors.OpError, ValueError, TypeError)
GOLDEN_RATIO = 0.618033988749895
AS_WRITTEN = v1.ConfigProto()  # the graph optimizer fuses ops away, even ones that are fetched
AS_WRITTEN.graph_options.rewrite_options.disable_meta_optimizer = True


def by_distance(root: Draft) -> list[Draft]:
    """Each draft once, nearest to the root first, as far as probes can go."""
    found = {root: None}
    for draft in (queue := [root]):
        new = [one for one in dict.fromkeys(draft.inputs) if one not in found and not follows_the_unfeedable(draft)]
        found |= dict.fromkeys(new)
        queue += new
    return queue


def probe(session: Any, root: Draft, feed: dict[tf.Tensor, Any]) -> None:
    """Fills in sizes, digests, and the constants that come from shapes. A graph that cannot run is left without."""
    drafts = [draft for draft in by_distance(root) if draft.tensor is not None and draft.can_be_probed]
    drafts = [draft for draft in drafts if not follows_a_gradient(draft) and can_be_run(draft)]
    sources = [draft for draft in drafts if not draft.node.is_computed or follows_the_unfeedable(draft)]
    computed = [draft for draft in drafts if draft not in sources]
    try:
        shapes = shapes_of(sources, session, feed)
    except CANNOT_RUN:
        return
    for draft, shape in shapes.items():
        draft.node.size = int(np.prod(shape))
    large = {draft for draft in sources if (draft.node.size or 0) > MOST_VALUES}
    from_large = computed_from(large, computed)
    # A constant that such an op takes may be a large tensor's shape.
    left_out = from_large | {one for draft in from_large for one in draft.inputs if one.node.kind == "constant"}
    small = {draft: shape for draft, shape in shapes.items() if draft not in large}
    evaluate([draft for draft in computed if draft not in left_out], small, feed)
    probe_corners([draft for draft in drafts if draft in from_large])


def probe_corners(large: list[Draft]) -> None:
    """Of a large tensor only a corner is probed, and only by ops that take one value at a time: its activation."""
    ops = [draft for draft in large if draft.node.type in ELEMENTWISE]
    operands = dict.fromkeys(one for op in ops for one in op.inputs if one not in ops and one.node.kind != "constant")
    shapes = {one: one.tensor.shape.as_list() for one in operands if one in large and one.tensor.shape.ndims}
    corners = {one: [1] * (len(shape) - 1) + shape[-1:] for one, shape in shapes.items() if shape[-1]}
    left_out = computed_from(operands.keys() - corners.keys(), ops)
    evaluate([op for op in ops if op not in left_out], corners, {})


def computed_from(starts: set[Draft], computed: list[Draft]) -> set[Draft]:
    """These drafts, and all that need one of them."""
    while more := {draft for draft in computed if starts.intersection(draft.inputs)} - starts:
        starts = starts | more
    return starts


def evaluate(computed: list[Draft], shapes: dict[Draft, Any], feed: dict[tf.Tensor, Any]) -> None:
    if not computed:
        return
    probes = {draft.tensor: values(draft, shapes[draft], seed) for draft, seed in seeds(list(shapes), computed).items()}
    try:
        results = run_as_written([draft.tensor for draft in computed], feed | probes)
    except CANNOT_RUN:
        return
    for draft, result in zip(computed, results, strict=True):
        draft.node.size = int(np.size(result))
        if draft.node.kind == "constant":
            draft.node.facts["value"] = variables.summary(result)
        elif np.asarray(result).dtype.kind in "biuf" and np.isfinite(flat := np.ravel(result).astype(float)).all():
            pattern = 0.5 + np.arange(flat.size) * GOLDEN_RATIO % 1  # tells a permutation from the original
            draft.node.digest = [float(f"{total:.7g}") for total in (flat @ pattern, np.abs(flat) @ pattern)]


def run_as_written(tensors: list[tf.Tensor], feed: dict[tf.Tensor, Any]) -> list[Any]:
    with v1.Session(graph=tensors[0].graph, config=AS_WRITTEN) as session:
        if all(tensor.shape.is_compatible_with(np.shape(value)) for tensor, value in feed.items()):
            return sessions.tensorflow_run(session, tensors, feed)
        # A corner has another shape than its tensor, which only a callable accepts.
        options = config_pb2.CallableOptions(feed=[one.name for one in feed], fetch=[one.name for one in tensors])
        return session._make_callable_from_options(options)(*feed.values())


def shapes_of(sources: list[Draft], session: Any, feed: dict[tf.Tensor, Any]) -> dict[Draft, Any]:
    """As they are in this run; or, for what never ran, with a made-up batch size."""
    unknown = [draft.tensor for draft in sources if session and not draft.tensor.shape.is_fully_defined()]
    if sparing.is_too_large(unknown, feed):
        return {draft: sparing.shape_of(draft.tensor, feed) for draft in sources}
    real = dict(zip(unknown, sessions.tensorflow_run(session, unknown, feed), strict=True)) if unknown else {}
    declared = {
        draft: [size or 2 for size in draft.tensor.shape.as_list()] for draft in sources if draft.tensor not in real
    }
    return {draft: declared[draft] if draft in declared else np.shape(real[draft.tensor]) for draft in sources}


def follows_a_gradient(draft: Draft) -> bool:
    is_applied = draft.node.type.startswith("clip_by") or draft.node.kind == "op"
    return is_applied and any(map(graphs.is_gradient, graphs.ancestors([draft.tensor.op])))


def follows_the_unfeedable(draft: Draft) -> bool:
    """A `cond` and a resource variable, which Keras's layers use, cannot be fed. The op after them is fed instead."""
    return draft.node.is_computed and any(
        one.node.type == "Merge" or (one.tensor is not None and one.tensor.dtype == tf.resource) for one in draft.inputs
    )


def can_be_run(draft: Draft) -> bool:
    is_harmless = not (draft.node.is_computed and any(word in draft.node.type for word in graphs.UPDATE_WORDS))
    return is_harmless and draft.tensor.graph.is_fetchable(draft.tensor.op)


def seeds(sources: list[Draft], computed: list[Draft]) -> dict[Draft, int]:
    """A seed that another script's matching tensor gets too, and no other tensor of the same expression."""
    neighbours = defaultdict(list)
    for draft in computed:
        for operand in draft.inputs:
            neighbours[draft].append(operand)
            neighbours[operand].append(draft)
    expression_of: dict[Draft, Draft] = {}
    seen: Counter[Any] = Counter()
    found = {}
    for source in sources:
        waiting = [source]
        while waiting:
            if (draft := waiting.pop()) not in expression_of:
                expression_of[draft] = source
                waiting += neighbours[draft]
        likeness = (source.node.kind, source.node.size)
        seen[expression_of[source], likeness] += 1
        found[source] = zlib.crc32(repr((likeness, seen[expression_of[source], likeness])).encode())
    return found


def values(draft: Draft, shape: Any, seed: int) -> np.ndarray:
    random = np.random.RandomState(seed)
    if not draft.tensor.dtype.is_floating:
        return random.randint(2, size=shape)  # valid as labels and as ids
    if draft.node.kind == "input":
        return random.uniform(0.05, 0.95, shape)  # valid as pixels and as probabilities
    return np.resize(random.normal(0, 3, min(math.prod(shape), PERIOD)).astype(np.float32), shape)
