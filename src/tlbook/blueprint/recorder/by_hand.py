"""Recognises a dense or convolutional layer that is written out in ops, and labels that are one-hot."""

from typing import Any, NamedTuple

import tensorflow as tf

from tlbook.blueprint.recorder import known_data

RESHAPING = {"Identity", "Cast", "Reshape", "StopGradient"}
ADDITIONS = ("Add", "AddV2", "BiasAdd")


class Layer(NamedTuple):
    """In the terms of the TensorLayer layer that it equals."""

    type: str
    facts: dict[str, Any]
    inputs: tf.Tensor
    weights: dict[str, tf.Operation]


def variable_read_by(tensor: tf.Tensor) -> tf.Operation | None:
    source = tensor.op.inputs[0].op if tensor.op.type == "Identity" else tensor.op
    return source if source.type == "VariableV2" else None


def layer_ending_in(op: tf.Operation) -> Layer | None:
    """`tf.matmul(x, W) + b`, or the same with `tf.nn.conv2d`."""
    for product, bias in (op.inputs, op.inputs[::-1]) if op.type in ADDITIONS else ():
        if product.op.type not in ("MatMul", "Conv2D"):
            continue
        inputs, weights = product.op.inputs
        if not ((w := variable_read_by(weights)) and (b := variable_read_by(bias))):
            continue
        shape, setting = weights.shape.as_list(), product.op.get_attr
        if product.op.type == "Conv2D":
            facts = {"shape": shape, "strides": setting("strides"), "padding": setting("padding").decode()}
            return Layer("Conv2dLayer", facts | {"data_format": None}, inputs, {"W_conv2d": w, "b_conv2d": b})
        if not (setting("transpose_a") or setting("transpose_b")):
            return Layer("DenseLayer", {"n_units": shape[1]}, inputs, {"W": w, "b": b})
    return None


def is_of_a_layer(variable: tf.Operation) -> bool:
    """Its layer ends at most three ops after it: the read, the product and the sum."""
    near = [variable]
    for _ in range(3):
        near += [user for op in near for output in op.outputs for user in output.consumers()]
    return any(variable in layer.weights.values() for layer in map(layer_ending_in, set(near)) if layer)


def uses_of(tensor: tf.Tensor) -> list[tuple[tf.Operation, int]]:
    """The ops that take its values, each with the position at which it does."""
    uses = [(op, at) for op in tensor.consumers() for at, one in enumerate(op.inputs) if one is tensor]
    return [use for op, at in uses for use in (uses_of(op.outputs[0]) if op.type in RESHAPING else [(op, at)])]


def holds_one_hot_labels(placeholder: tf.Tensor, value: Any) -> bool:
    """A one-hot array that goes into a layer, as an agent's square does, is an input like any other."""
    if placeholder.shape.ndims != 2:
        return False
    uses = {(op.type, at) for op, at in uses_of(placeholder)}
    if value is None:
        return ("SoftmaxCrossEntropyWithLogits", 1) in uses
    return known_data.is_one_hot(value) and not uses & {("MatMul", 0), ("ConcatV2", 0), ("ConcatV2", 1)}
