"""Questions about a TensorFlow graph: what a `sess.run` would execute, and what it would train."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

VARIABLE_TYPES = {"Variable", "VariableV2", "VarHandleOp"}
UPDATE_WORDS = ("Apply", "Assign", "Scatter")


def operation(graph: tf.Graph, fetch: Any) -> tf.Operation | None:
    """The op behind one thing that `sess.run` accepts. None for the rest, which TensorFlow will refuse itself."""
    if isinstance(fetch, str):
        fetch = graph.as_graph_element(fetch)
    return fetch if isinstance(fetch, tf.Operation) else getattr(fetch, "op", None)


def ancestors(ops: Iterable[tf.Operation]) -> set[tf.Operation]:
    """These ops and all that they depend on."""
    found, waiting = set(), list(ops)
    while waiting:
        op = waiting.pop()
        if op not in found:
            found.add(op)
            waiting += [tensor.op for tensor in op.inputs] + op.control_inputs
    return found


def is_gradient(op: tf.Operation) -> bool:
    return any(scope.startswith("gradients") for scope in op.name.split("/")[:-1])


def updated_variables(ops: Iterable[tf.Operation]) -> list[tf.Operation]:
    updates = [op for op in ops if op.inputs and any(word in op.type for word in UPDATE_WORDS)]
    return sorted({op.inputs[0].op for op in updates if op.inputs[0].op.type in VARIABLE_TYPES}, key=lambda op: op.name)


def trained_variables(op: tf.Operation) -> list[tf.Operation]:
    """What running `op` updates, provided that it computes a gradient: so by an optimizer, or by hand."""
    executed = ancestors([op])
    return updated_variables(executed) if any(map(is_gradient, executed)) else []
