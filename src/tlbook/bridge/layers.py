"""Mends layers of TensorLayer 1.8.3 that cannot run as they are."""

import functools
import inspect
from typing import Any

import tensorflow as tf
import tensorlayer as tl

from tlbook.bridge.namespace import Namespace, tensorflow1


def register_dropconnect_keep() -> None:
    """1.8.1 to 1.8.3 forget the layer's keep probability and its weights (erratum dropconnect)."""
    create = tl.layers.DropconnectDenseLayer.__init__

    @functools.wraps(create)
    def create_registered(*args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(create).bind(*args, **kwargs)
        bound.apply_defaults()
        layer, name = bound.arguments["self"], bound.arguments["name"]
        create(*args, **kwargs)
        layer.all_drop[tl.layers.LayersConfig.set_keep[name]] = bound.arguments["keep"]
        with tf.compat.v1.variable_scope(name, reuse=True):
            layer.all_params += [tf.compat.v1.get_variable("W"), tf.compat.v1.get_variable("b")]

    tl.layers.DropconnectDenseLayer.__init__ = create_registered


def get_variable(name: str, shape: Any = None, *args: Any, **kwargs: Any) -> tf.Variable:
    """Written for Python 2, GroupConv2d divides its channels with `/`."""
    whole = [int(size) if isinstance(size, float) else size for size in shape] if isinstance(shape, list) else shape
    return tf.compat.v1.get_variable(name, whole, *args, **kwargs)


def install() -> None:
    tl.layers.convolution.tf = Namespace("tensorflow", tensorflow1, get_variable=get_variable)
    register_dropconnect_keep()
    # Python 3.11 removed getargspec, which the recurrent layers call.
    tl.layers.recurrent.inspect = Namespace("inspect", inspect, getargspec=inspect.getfullargspec)
