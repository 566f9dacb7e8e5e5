"""Restores the spellings of TensorLayer 1.7, which the book was printed against."""

import contextlib
import inspect
import io
import sys
import time
from collections.abc import Callable
from typing import Any

import tensorlayer as tl

from tlbook.bridge import internals
from tlbook.bridge.libraries import arrays
from tlbook.bridge.readers_code import is_readers
from tlbook.bridge.tensorflow.namespace import Namespace, tensorflow1
from tlbook.patching import TENSORFLOW, TENSORLAYER, change, patch, replace, wrap

# An argument's old name, and the names that it has in 1.8.3.
RENAMED = {
    "layer": ("prev_layer", "layers", "net"),
    "net": ("prev_layer", "layer"),
    "network": ("net",),
    "n_out_channel": ("n_filter",),
    "paddings": ("padding",),
}


def with_new_names(function: Callable[..., Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    names = inspect.signature(function).parameters if RENAMED.keys() & kwargs.keys() else {}
    new_names = {old: new for old, options in RENAMED.items() for new in options if new in names and old not in names}
    return {new_names.get(name, name): value for name, value in kwargs.items()}


def call_with_new_names(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return function(*args, **with_new_names(function, kwargs))


def create_layer(create: Any, layer: Any, prev_layer: Any = None, name: str | None = None, inputs: Any = None) -> None:
    """A layer of one's own began with `Layer.__init__(self, name=name)` or `Layer.__init__(self, inputs, name)`."""
    create(layer, prev_layer, name)
    if inputs is not None:
        layer.inputs = inputs


@patch(TENSORLAYER)
def spellings_of_1_7() -> None:
    """TensorLayer 1.7's `layer=`, `set_keep`, `tl.ops` and base layer."""
    for name, member in list(vars(tl.layers).items()):
        if inspect.isfunction(member):
            wrap(tl.layers, name, call_with_new_names)
        elif inspect.isclass(member) and issubclass(member, tl.layers.Layer):
            wrap(member, "__init__", create_layer if member is tl.layers.Layer else call_with_new_names)
    # `from tensorlayer.layers import *` used to bring these along.
    replace(tl.layers, set_keep=tl.layers.LayersConfig.set_keep, tf=tensorflow1, np=arrays.numpy, time=time)
    # 1.8.3 leaves naming to TensorFlow; these two only complain that they do nothing.
    replace(tl.layers, set_name_reuse=lambda enable=True: None, clear_layers_name=lambda: None)
    replace(tl, ops=Namespace("tensorlayer.ops", set_gpu_fraction=tl.utils.set_gpu_fraction))
    replace(tl.ops, suppress_stdout=lambda: contextlib.redirect_stdout(io.StringIO()))


@patch(TENSORFLOW, needs=[internals.tensor_shape])
def private_shape() -> None:
    """`tensor._shape`, which TensorLayer's documentation reads, is the tensor's shape for the reader's code."""
    internal = internals.tensor_shape.of(internals.tensor_shape.owner)

    def shape_for_caller(tensor: Any) -> Any:
        return tensor.shape if is_readers(sys._getframe(1).f_code.co_filename) else internal.__get__(tensor)

    change(*internals.tensor_shape.place, lambda _: property(shape_for_caller))
