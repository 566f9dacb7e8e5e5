"""Decides whether a run may take the twin's faster path."""

from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed.faster_path import FasterTwin, NoFasterPath
from tlbook.bridge.tensorflow import graphs
from tlbook.walking import in_order

ONLY_READ = {*graphs.VARIABLE_TYPES, "ReadVariableOp", "ResourceGather", "Placeholder", "Assert"}


@dataclass
class Route:
    """A run's targets, fetches and fed tensors as they are on the faster path, in the run's own order."""

    targets: list[Any]  # these three as TensorFlow's C interface takes them
    fetches: list[Any]
    fed: list[Any]
    feed_checks: list[tuple[int, Any]]  # a place among the fed tensors, and what its value has to pass


def find(twin: FasterTwin, targets: list[tf.Operation], fetches: list[tf.Tensor], fed: list[tf.Tensor]) -> Route | None:
    try:
        taken = twin.extend_faster_path(targets + [tensor.op for tensor in fetches])
        ends = twin.find(targets), twin.find(fetches)
    except (NoFasterPath, ValueError, TypeError, LookupError):  # the last three are TensorFlow declining to build it
        return None
    relied_on = {op for shortcut in taken for op in shortcut.relies_on}
    if any(tensor.op in relied_on or twin.shortcut_of.get(tensor.op) in taken for tensor in fed):
        return None
    checks = {tensor: check for shortcut in taken for tensor, check in shortcut.feed_checks.items()}
    fed_twins = [twin.same[one] if one.op in twin.shortcut_of else twin.faster.get(one, twin.same[one]) for one in fed]
    if not (set(checks) <= set(fed) and all(map(twin.graph.is_feedable, fed_twins))):
        return None

    plain, fast = executed(targets, fetches, fed), executed(*ends, fed_twins)
    effects = {op for op in plain if has_effect(op) and op not in twin.shortcut_of}
    if any(op.type == "Placeholder" and op.outputs[0] not in set(fed) for op in effects):
        return None  # the run is going to fail
    repeated = {twin.origin[op] for op in fast if op in twin.origin and has_effect(op)}
    if effects != repeated or not refuses_in_time(twin, fast):
        return None
    return of(*ends, fed_twins, [(place, checks[tensor]) for place, tensor in enumerate(fed) if tensor in checks])


def of(targets: list[tf.Operation], fetches: list[tf.Tensor], fed: list[tf.Tensor], feed_checks: Any) -> Route:
    outputs, inputs = ([*map(internals.c_tensor, tensors)] for tensors in (fetches, fed))
    return Route([*map(internals.c_op.of, targets)], outputs, inputs, feed_checks)


def executed(targets: list[tf.Operation], fetches: list[tf.Tensor], fed: list[tf.Tensor]) -> list[tf.Operation]:
    given = set(fed)

    def unfed(tensors: Any) -> list[tf.Operation]:
        return [tensor.op for tensor in tensors if tensor not in given]

    return in_order(targets + unfed(fetches), lambda op: unfed(op.inputs) + op.control_inputs)


def has_effect(op: tf.Operation) -> bool:
    """Whether running it can show, other than by its value: in state, or in an error that asks for a feed."""
    return op.op_def.is_stateful or op.type == "Placeholder" or any(word in op.type for word in graphs.UPDATE_WORDS)


def refuses_in_time(twin: FasterTwin, ops: list[tf.Operation]) -> bool:
    """A run that a shortcut refuses is done again, so by then it must have updated, drawn and dequeued nothing."""
    guards = {op for op in ops if op.type == "Assert" and op not in twin.origin}
    passed: dict[tf.Operation, set[tf.Operation]] = {}
    for op in ops if guards else []:
        passed[op] = guards.intersection([op]).union(*(passed.get(source, ()) for source in graphs.sources(op)))
        is_lasting = op in twin.origin and has_effect(op) and op.type not in ONLY_READ
        if is_lasting and passed[op] != guards:
            return False
    return True
