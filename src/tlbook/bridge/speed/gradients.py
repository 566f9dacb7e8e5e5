"""Leaves out of backpropagation what no variable needs, and adds up an unrolled network's gradients in one product.

`minimize` makes an op's gradients wait for each other. So TensorFlow also computes those of the input pictures, of
keep probabilities, and of every weight that is not being trained, such as the discriminator's in a generator's step.
"""

import contextvars
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.ops import gradients_util

# Ops whose gradients can be computed one without the other.
SEPARABLE = {"MatMul", "Conv2D", "Conv2DBackpropInput", "BiasAdd", "Add", "AddV2", "Sub", "Mul", "RealDiv"}
SEPARABLE |= {"SquaredDifference", "Maximum", "Minimum", "Pow", "Select", "SelectV2"}
LEAST_STEPS = 4

count_pending = gradients_util._PendingCount
differentiate_op = gradients_util._MaybeCompile
add_up = gradients_util._MultiDeviceAddN
after_the_variables: contextvars.ContextVar[set[tf.Operation]] = contextvars.ContextVar("after_the_variables")


def remembering_count(to_ops: Any, from_ops: Any, colocate: bool, func_graphs: Any, xs: Any) -> Any:
    """TensorFlow calls this as a backward pass begins."""
    reached: set[tf.Operation] = set()
    gradients_util._MarkReachedOps(from_ops, reached, func_graphs)
    after_the_variables.set(reached)
    return count_pending(to_ops, from_ops, colocate, func_graphs, xs)


def needed_gradients(scope: str, op: tf.Operation, function: Any, differentiate: Callable[[], Any]) -> Any:
    reached = after_the_variables.get()
    gradients = differentiate_op(scope, op, function, differentiate)
    after_the_variables.set(reached)  # an op's gradient may hold a backward pass of its own
    if op.type not in SEPARABLE:
        return gradients
    return [gradient if source.op in reached else None for source, gradient in zip(op.inputs, gradients, strict=True)]


def is_weight_gradient(tensor: tf.Tensor) -> bool:
    return tensor.op.type == "MatMul" and tensor.op.get_attr("transpose_a") and not tensor.op.get_attr("transpose_b")


def add_up_at_once(tensors: list[tf.Tensor], gradient_uid: str) -> tf.Tensor:
    """The sum of each step's xᵀd is the product of all steps' x and d."""
    if len(tensors) < LEAST_STEPS or not all(is_weight_gradient(one) and not one.device for one in tensors):
        return add_up(tensors, gradient_uid)
    inputs, deltas = (tf.concat([one.op.inputs[side] for one in tensors], axis=0) for side in (0, 1))
    return tf.matmul(inputs, deltas, transpose_a=True)


def install() -> None:
    gradients_util._PendingCount = remembering_count
    gradients_util._MaybeCompile = needed_gradients
    gradients_util._MultiDeviceAddN = add_up_at_once
