"""Differentiates the faster path, and leaves out of backpropagation what no variable needs.

`minimize` makes an op's gradients wait for each other. So TensorFlow also computes those of the input pictures, of
keep probabilities, and of every weight that is not being trained, such as the discriminator's in a generator's step.
"""

from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed.shortcuts import Shortcut, watch
from tlbook.bridge.tensorflow import graphs
from tlbook.patching import TENSORFLOW, patch

v1 = tf.compat.v1
BRANCHES_AND_LOOPS = {"Switch", "RefSwitch", "Merge", "RefMerge", "Enter", "RefEnter"}


def is_overridden(op: tf.Operation) -> bool:
    """By `gradient_override_map` or `custom_gradient`."""
    return "_gradient_op_type" in op.node_def.attr


def is_ordinary(op: tf.Operation) -> bool:
    """Whether a copy has the same gradient. That of a branch, a loop or a function is kept outside the op."""
    is_function = any(attr.type in ("func", "list(func)") for attr in op.op_def.attr)
    return not (op.type in BRANCHES_AND_LOOPS or is_function or op.type not in vars(tf.raw_ops) or is_overridden(op))


def backward_pass(call: Any, gradients: list[Any]) -> Shortcut | None:
    losses, sources = tf.nest.flatten(call.ys), tf.nest.flatten(call.xs)
    is_usual = call.grad_ys is None and call.stop_gradients is None and not call.colocate_gradients_with_ops
    if not is_usual or call.unconnected_gradients != tf.UnconnectedGradients.NONE:
        return None
    if not all(isinstance(one, tf.Variable | tf.Tensor) and one.op.type in graphs.VARIABLE_TYPES for one in sources):
        return None
    found = [(one.op.outputs[0], slope) for one, slope in zip(sources, gradients, strict=True) if slope is not None]
    if not found:
        return None
    variables, slopes = zip(*found, strict=True)
    n_losses, aggregation = len(losses), call.aggregation_method

    def build(*inputs: tf.Tensor) -> list[tf.Tensor]:
        again = v1.gradients(list(inputs[:n_losses]), list(inputs[n_losses:]), aggregation_method=aggregation)
        # One wait for all keeps a weight from being updated while a gradient still reads it.
        return tf.nest.flatten(v1.tuple(again), expand_composites=True)

    return Shortcut([*losses, *variables], tf.nest.flatten(slopes, expand_composites=True), build, is_backward=True)


@patch(TENSORFLOW, needs=[*internals.FOR_TWINS, internals.differentiate])
def needed_gradients() -> None:
    """Speed: only the gradients that a trained variable needs are computed."""
    watch(*internals.differentiate.place, backward_pass)
