"""Restores the spellings of TensorLayer 1.7, which the book was printed against, and of 2018's NumPy."""

import contextlib
import functools
import inspect
import io
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorlayer as tl
from tensorflow.python.framework.ops import SymbolicTensor

from tlbook.bridge import arrays
from tlbook.bridge.namespace import Namespace, tensorflow1
from tlbook.bridge.readers_code import is_readers

# An argument's old name, and the names that it has in 1.8.3.
RENAMED = {
    "layer": ("prev_layer", "layers", "net"),
    "net": ("prev_layer", "layer"),
    "network": ("net",),
    "n_out_channel": ("n_filter",),
    "paddings": ("padding",),
}


def accepting_old_names(function: Callable[..., Any]) -> Callable[..., Any]:
    names = inspect.signature(function).parameters
    new_names = {old: new for old, options in RENAMED.items() for new in options if new in names and old not in names}
    if not new_names:
        return function

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new_names.get(name, name): value for name, value in kwargs.items()})

    return call


def restore_base_layer() -> None:
    """A layer of one's own began with `Layer.__init__(self, name=name)` or `Layer.__init__(self, inputs, name)`."""
    create = tl.layers.Layer.__init__

    def create_layer(self: Any, prev_layer: Any = None, name: str | None = None, inputs: Any = None) -> None:
        create(self, prev_layer, name)
        if inputs is not None:
            self.inputs = inputs

    tl.layers.Layer.__init__ = create_layer


def restore_private_shape() -> None:
    """TensorLayer's documentation reads `tensor._shape`, which TensorFlow now uses for something else."""
    internal = SymbolicTensor._shape

    def shape_for_caller(tensor: Any) -> Any:
        return tensor.shape if is_readers(sys._getframe(1).f_code.co_filename) else internal.__get__(tensor)

    SymbolicTensor._shape = property(shape_for_caller)


def install() -> None:
    for name, member in list(vars(tl.layers).items()):
        if inspect.isfunction(member):
            setattr(tl.layers, name, accepting_old_names(member))
        elif inspect.isclass(member) and issubclass(member, tl.layers.Layer) and member is not tl.layers.Layer:
            member.__init__ = accepting_old_names(member.__init__)  # type: ignore[method-assign]
    restore_base_layer()
    restore_private_shape()
    # `from tensorlayer.layers import *` used to bring these along.
    vars(tl.layers).update(set_keep=tl.layers.LayersConfig.set_keep, tf=tensorflow1, np=arrays.numpy, time=time)
    # 1.8.3 leaves naming to TensorFlow; these two only complain that they do nothing.
    tl.layers.set_name_reuse = lambda enable=True: None
    tl.layers.clear_layers_name = lambda: None
    tl.ops = Namespace(
        "tensorlayer.ops",
        suppress_stdout=lambda: contextlib.redirect_stdout(io.StringIO()),
        set_gpu_fraction=tl.utils.set_gpu_fraction,
    )
    vars(np).update(float=float, int=int, object=object, str=str)
