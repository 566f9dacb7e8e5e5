"""Notes which ops a call made, and a faster way to their results. Nothing here changes the reader's graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.tensorlayer.spellings import with_new_names
from tlbook.patching import arguments_of, wrap

v1 = tf.compat.v1
REFUSAL = "a shortcut of tlbook does not fit these values"


@dataclass(eq=False)
class Shortcut:
    inputs: Sequence[Any]
    outputs: Sequence[tf.Tensor]
    build: Callable[..., Sequence[tf.Tensor]]  # takes the inputs' twins, and gives the outputs'
    relies_on: Sequence[tf.Operation] = ()  # earlier ops whose work it repeats, so that feeding them rules it out
    feed_checks: dict[tf.Tensor, Callable[[np.ndarray], bool]] = field(default_factory=dict)
    is_backward: bool = False  # a backward pass reads the whole forward pass, not only its inputs
    made_after: int = 0  # the graph's version before the call


def noted_in(graph: tf.Graph) -> list[Shortcut]:
    graph.tlbook_shortcuts = getattr(graph, "tlbook_shortcuts", [])
    return graph.tlbook_shortcuts


def watch(owner: Any, name: str, find: Callable[[Any, Any], Shortcut | None]) -> None:
    """The function works as ever. Then `find` gets its arguments by name and its result, and may give a shortcut."""

    def watched(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        graph = v1.get_default_graph()
        version, result = graph.version, function(*args, **kwargs)
        if graph.version > version and internals.branch_or_loop(graph) is None:
            given = arguments_of(function, args, with_new_names(function, kwargs))
            if shortcut := find(SimpleNamespace(**given, made_after=version), result):
                shortcut.inputs, shortcut.made_after = list(map(as_read, shortcut.inputs)), version
                if all(map(tf.is_symbolic_tensor, shortcut.inputs)):
                    noted_in(graph).append(shortcut)
        return result

    wrap(owner, name, watched)


def as_read(value: Any) -> Any:
    """The tensor that ops read a TensorFlow 1 variable through. For a resource variable that would be a new op."""
    return value.value() if isinstance(value, tf.Variable) and not hasattr(value, "handle") else value


def is_new(op: tf.Operation, made_after: int) -> bool:
    return internals.op_number.of(op) > made_after


def made_by(call: Any, *types: str) -> list[tf.Operation]:
    """The ops that a watched call made, in order: those of these types, or all."""
    return [op for op in v1.get_default_graph().get_operations()[call.made_after :] if op.type in types or not types]


def is_float32(x: Any, rank: int) -> bool:
    return tf.is_symbolic_tensor(x) and x.dtype == tf.float32 and x.shape.rank == rank


def provided(condition: tf.Tensor, *tensors: tf.Tensor) -> list[tf.Tensor]:
    """The same tensors. Where the condition fails, the reader's own ops do the run, and accept or refuse it."""
    with tf.control_dependencies([tf.raw_ops.Assert(condition=condition, data=[REFUSAL])]):
        return [tf.identity(tensor) for tensor in tensors]
