"""Questions about a TensorFlow graph: what a `sess.run` would execute, and what it would train."""

import contextlib
import re
from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tlbook.walking import in_order

VARIABLE_TYPES = {"Variable", "VariableV2", "VarHandleOp"}
UPDATE_WORDS = ("Apply", "Assign", "Scatter")
# Under any scope, `tf.gradients` starts from an op of the first name. A tape's ops are in a scope of the second.
GRADIENT_NAME = re.compile(r"/grad_ys_\d|/(gradient_tape|gradients[^/]*)/")


def operation(graph: tf.Graph, fetch: Any) -> tf.Operation | None:
    """The op behind one thing that `sess.run` accepts. None for the rest, which TensorFlow will refuse itself."""
    if isinstance(fetch, str):
        with contextlib.suppress(KeyError, ValueError):
            fetch = graph.as_graph_element(fetch)
    return fetch if isinstance(fetch, tf.Operation) else getattr(fetch, "op", None)


def sources(op: tf.Operation) -> list[tf.Operation]:
    return [tensor.op for tensor in op.inputs] + op.control_inputs


def ancestors(ops: Iterable[tf.Operation]) -> set[tf.Operation]:
    """These ops and all that they depend on."""
    return set(in_order(ops, sources))


def is_gradient(op: tf.Operation) -> bool:
    """True of at least one op behind every gradient. Names are all that an imported graph keeps."""
    return bool(GRADIENT_NAME.search(f"/{op.name}"))


def updated_variables(ops: Iterable[tf.Operation]) -> list[tf.Operation]:
    updates = [op for op in ops if op.inputs and any(word in op.type for word in UPDATE_WORDS)]
    return sorted({op.inputs[0].op for op in updates if op.inputs[0].op.type in VARIABLE_TYPES}, key=lambda op: op.name)


def trained_variables(op: tf.Operation) -> list[tf.Operation]:
    """What running `op` updates, provided that it runs an optimizer's op or computes a gradient."""
    executed = ancestors([op])
    is_training = any("Apply" in one.type or is_gradient(one) for one in executed)
    return updated_variables(executed) if is_training else []


def saved_name(variable: Any) -> str:
    """The name that it has on a first run. A graph never reuses one, so a rebuilt `relu1/W` is `relu1/W_1` there."""
    return getattr(variable, "tlbook_name", None) or variable.op.name
