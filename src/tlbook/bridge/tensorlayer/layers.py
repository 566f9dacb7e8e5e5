"""Mends layers of TensorLayer 1.8.3 that cannot run as they are."""

import inspect
from typing import Any

import tensorflow as tf
import tensorlayer as tl

from tlbook.bridge import internals
from tlbook.bridge.tensorflow.namespace import Namespace, tensorflow1
from tlbook.patching import TENSORFLOW, TENSORLAYER, arguments_of, patch, replace, wrap


def create_dropconnect(create: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
    """1.8.1 to 1.8.3 forget the layer's keep probability and its weights (erratum dropconnect)."""
    create(layer, *args, **kwargs)
    given = arguments_of(create, (layer, *args), kwargs)
    layer.all_drop[tl.layers.LayersConfig.set_keep[given["name"]]] = given["keep"]
    with tf.compat.v1.variable_scope(given["name"], reuse=True):
        layer.all_params += [tf.compat.v1.get_variable("W"), tf.compat.v1.get_variable("b")]


def get_variable(name: str, shape: Any = None, *args: Any, **kwargs: Any) -> tf.Variable:
    """Written for Python 2, GroupConv2d divides its channels with `/`."""
    whole = [int(size) if isinstance(size, float) else size for size in shape] if isinstance(shape, list) else shape
    return tf.compat.v1.get_variable(name, whole, *args, **kwargs)


@patch(TENSORLAYER)
def mended_layers() -> None:
    """DropConnect, `GroupConv2d` and the recurrent layers run."""
    wrap(tl.layers.DropconnectDenseLayer, "__init__", create_dropconnect)
    replace(tl.layers.convolution, tf=Namespace("tensorflow", tensorflow1, get_variable=get_variable))
    replace(tl.layers.recurrent, inspect=Namespace("inspect", inspect, getargspec=inspect.getfullargspec))


@patch(TENSORFLOW, needs=[internals.ops_module])
def slim_layers() -> None:
    """tf-slim's layers find the class `Tensor` where they look for it."""
    replace(internals.ops_module.of(internals.ops_module.owner), Tensor=tf.Tensor)
