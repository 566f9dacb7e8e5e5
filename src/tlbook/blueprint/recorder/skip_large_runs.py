"""Spares a recording the work of a large network, whose results would not change its blueprint."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge.tensorflow import graphs

MOST_PRODUCTS = 2e10  # in the convolutions of one run: about a second on two cores
SLOW_SECONDS = 0.2

slow_results: dict[Any, Any] = {}


def batch_size(feed: dict[tf.Tensor, Any]) -> int:
    return next((len(value) for value in feed.values() if np.ndim(value) > 1), 1)


def is_too_large(tensors: list[Any], feed: dict[tf.Tensor, Any]) -> bool:
    products = 0
    for op in graphs.ancestors(getattr(tensor, "op", tensor) for tensor in tensors):
        if op.type in ("Conv2D", "Conv2DBackpropInput") and op.outputs[0].shape.ndims:
            places = math.prod(shape_of(op.outputs[0], feed)[:3])
            products += places * (op.inputs[1].shape.num_elements() or 0)
    return products > MOST_PRODUCTS


def shape_of(tensor: tf.Tensor, feed: dict[tf.Tensor, Any]) -> list[int]:
    """Its declared shape, with the fed batch's size where that is left open."""
    return [size or batch_size(feed) for size in tensor.shape.as_list()]


def run_or_skip(fetched: list[Any], feed: dict[tf.Tensor, Any], run: Callable[[], list[Any]]) -> list[Any]:
    """A slow run is made once and its values are repeated. One that is too large is not made, and gives zeros."""
    key = (tuple(fetched), tuple(map(np.shape, feed.values())))
    if key not in slow_results and is_too_large(fetched, feed):
        slow_results[key] = [
            np.zeros(shape_of(one, feed), one.dtype.as_numpy_dtype)[()] if tf.is_tensor(one) else None
            for one in fetched
        ]
    if key in slow_results:
        return slow_results[key]
    started, values = time.perf_counter(), run()
    if time.perf_counter() - started > SLOW_SECONDS and is_plain_step(fetched):
        slow_results[key] = values
    return values


def is_plain_step(fetched: list[Any]) -> bool:
    """A training step that advances no counter, on which a loop or a learning rate could depend."""
    trained = [variable for one in fetched for variable in graphs.trained_variables(getattr(one, "op", one))]
    return bool(trained) and not any(variable.outputs[0].dtype.is_integer for variable in trained)
