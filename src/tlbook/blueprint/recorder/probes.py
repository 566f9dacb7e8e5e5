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

from tlbook.blueprint.recorder import skip_large_runs, variables
from tlbook.blueprint.recorder.graph_nodes import LiveNode
from tlbook.bridge import internals
from tlbook.bridge.tensorflow import graphs, sessions
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.walking import in_order

PERIOD = 100_003  # a large tensor repeats its values; a prime, so that its rows do not
MOST_VALUES = 8_000_000
ELEMENTWISE = {"Relu", "LeakyRelu", "Maximum", "Minimum", "Mul", "Add", "Sub", "RealDiv", "Abs", "Tanh", "Sigmoid"}
CANNOT_RUN = (tf.errors.OpError, ValueError, TypeError)
GOLDEN_RATIO = 0.618033988749895
AS_WRITTEN = v1.ConfigProto()  # the graph optimizer fuses ops away, even ones that are fetched
AS_WRITTEN.graph_options.rewrite_options.disable_meta_optimizer = True


def by_distance(root: LiveNode) -> list[LiveNode]:
    """Each node once, nearest to the root first, as far as probes can go."""
    found = {root: None}
    for live in (queue := [root]):
        new = [one for one in dict.fromkeys(live.inputs) if one not in found and not follows_the_unfeedable(live)]
        found |= dict.fromkeys(new)
        queue += new
    return queue


def probe(session: Any, root: LiveNode, feed: dict[tf.Tensor, Any]) -> None:
    """Fills in sizes, digests, and the constants that come from shapes. A graph that cannot run is left without."""
    live_nodes = [live for live in by_distance(root) if live.tensor is not None and live.can_be_probed]
    live_nodes = [live for live in live_nodes if not follows_a_gradient(live) and can_be_run(live)]
    sources = [live for live in live_nodes if not live.node.is_computed or follows_the_unfeedable(live)]
    computed = [live for live in live_nodes if live not in sources]
    try:
        shapes = shapes_of(sources, session, feed)
    except CANNOT_RUN:
        return
    for live, shape in shapes.items():
        live.node.size = int(shape[0] if live.is_one_hot else np.prod(shape))
    large = {live for live in sources if (live.node.size or 0) > MOST_VALUES}
    from_large = computed_from(large, computed)
    # A constant that such an op takes may be a large tensor's shape.
    left_out = from_large | {one for live in from_large for one in live.inputs if one.node.kind == "constant"}
    small = {live: shape for live, shape in shapes.items() if live not in large}
    evaluate([live for live in computed if live not in left_out], small, feed)
    probe_corners([live for live in live_nodes if live in from_large])


def probe_corners(large: list[LiveNode]) -> None:
    """Of a large tensor only a corner is probed, and only by ops that take one value at a time: its activation."""
    ops = [live for live in large if live.node.type in ELEMENTWISE]
    operands = dict.fromkeys(one for op in ops for one in op.inputs if one not in ops and one.node.kind != "constant")
    shapes = {one: one.tensor.shape.as_list() for one in operands if one in large and one.tensor.shape.ndims}
    corners = {one: [1] * (len(shape) - 1) + shape[-1:] for one, shape in shapes.items() if shape[-1]}
    left_out = computed_from(operands.keys() - corners.keys(), ops)
    evaluate([op for op in ops if op not in left_out], corners, {})


def computed_from(starts: set[LiveNode], computed: list[LiveNode]) -> set[LiveNode]:
    """These nodes, and all that need one of them."""
    while more := {live for live in computed if starts.intersection(live.inputs)} - starts:
        starts = starts | more
    return starts


def evaluate(computed: list[LiveNode], shapes: dict[LiveNode, Any], feed: dict[tf.Tensor, Any]) -> None:
    if not computed:
        return
    probes = {live.tensor: values(live, shapes[live], seed) for live, seed in seeds(list(shapes), computed).items()}
    try:
        results = run_as_written([live.tensor for live in computed], feed | probes)
    except CANNOT_RUN:
        return
    for live, result in zip(computed, results, strict=True):
        live.node.size = int(np.size(result))
        if live.node.kind == "constant":
            live.node.facts["value"] = variables.summary(result)
        elif np.asarray(result).dtype.kind in "biuf" and np.isfinite(flat := np.ravel(result).astype(float)).all():
            pattern = 0.5 + np.arange(flat.size) * GOLDEN_RATIO % 1  # tells a permutation from the original
            live.node.digest = [float(f"{total:.7g}") for total in (flat @ pattern, np.abs(flat) @ pattern)]


def run_as_written(tensors: list[tf.Tensor], feed: dict[tf.Tensor, Any]) -> list[Any]:
    with v1.Session(graph=tensors[0].graph, config=AS_WRITTEN) as session:
        if all(tensor.shape.is_compatible_with(np.shape(value)) for tensor, value in feed.items()):
            return sessions.plain_run(session, tensors, feed)
        # A corner has another shape than its tensor, which only a callable accepts.
        options = internals.callable_options(feed=[one.name for one in feed], fetch=[one.name for one in tensors])
        return internals.make_callable(session, options)(*feed.values())


def shapes_of(sources: list[LiveNode], session: Any, feed: dict[tf.Tensor, Any]) -> dict[LiveNode, Any]:
    """As they are in this run; or, for what never ran, with a made-up batch size."""
    unknown = [live.tensor for live in sources if session and not live.tensor.shape.is_fully_defined()]
    if skip_large_runs.is_too_large(unknown, feed):
        return {live: skip_large_runs.shape_of(live.tensor, feed) for live in sources}
    real = dict(zip(unknown, sessions.plain_run(session, unknown, feed), strict=True)) if unknown else {}
    declared = {
        live: [size or 2 for size in live.tensor.shape.as_list()] for live in sources if live.tensor not in real
    }
    return {live: declared[live] if live in declared else np.shape(real[live.tensor]) for live in sources}


def follows_a_gradient(live: LiveNode) -> bool:
    is_applied = live.node.type.startswith("clip_by") or live.node.kind == "op"
    return is_applied and any(map(graphs.is_gradient, graphs.ancestors([live.tensor.op])))


def follows_the_unfeedable(live: LiveNode) -> bool:
    """A `cond` and a resource variable, which Keras's layers use, cannot be fed. The op after them is fed instead."""
    return live.node.is_computed and any(
        one.node.type == "Merge" or (one.tensor is not None and one.tensor.dtype == tf.resource) for one in live.inputs
    )


def can_be_run(live: LiveNode) -> bool:
    is_harmless = not (live.node.is_computed and any(word in live.node.type for word in graphs.UPDATE_WORDS))
    return is_harmless and live.tensor.graph.is_fetchable(live.tensor.op)


def seeds(sources: list[LiveNode], computed: list[LiveNode]) -> dict[LiveNode, int]:
    """A seed that another script's matching tensor gets too, and no other tensor of the same expression."""
    neighbours = defaultdict(list)
    for live in computed:
        for operand in live.inputs:
            neighbours[live].append(operand)
            neighbours[operand].append(live)
    expression_of: dict[LiveNode, LiveNode] = {}
    seen: Counter[Any] = Counter()
    found = {}
    for source in sources:
        if source not in expression_of:
            expression_of |= dict.fromkeys(in_order([source], neighbours.__getitem__), source)
        likeness = (source.node.kind, source.node.size)
        seen[expression_of[source], likeness] += 1
        found[source] = zlib.crc32(repr((likeness, seen[expression_of[source], likeness])).encode())
    return found


def values(live: LiveNode, shape: Any, seed: int) -> np.ndarray:
    random = np.random.RandomState(seed)
    if live.is_one_hot:
        return np.eye(shape[1])[random.randint(2, size=shape[0])]
    if not live.tensor.dtype.is_floating:
        return random.randint(2, size=shape)  # valid as labels and as ids
    if live.node.kind == "input":
        return random.uniform(0.05, 0.95, shape)  # valid as pixels and as probabilities
    return np.resize(random.normal(0, 3, min(math.prod(shape), PERIOD)).astype(np.float32), shape)
