"""Notes who made each op of the graph: the reader's line, and the layer or function call that it is part of."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl
from tensorflow.python.ops import gradients_util

from tlbook.blueprint.model import Site
from tlbook.blueprint.recorder import sites
from tlbook.bridge.graphs import VARIABLE_TYPES
from tlbook.bridge.namespace import v1
from tlbook.bridge.spellings import accepting_old_names

NOT_FACTS = {"self", "name", "act", "seed", "use_locking", "use_cudnn_on_gpu", "state_is_tuple", "printable"}
NOT_FACTS |= {"use_own_namescope_for_non_slot_vars", "accum_name", "linear_name", "reuse"}


@dataclass(eq=False)
class Call:
    kind: str  # layer, call or optimizer
    type: str
    site: Site
    arguments: dict[str, Any]
    result: Any = None  # the layer, or what the function returned
    ops: list[tf.Operation] = field(default_factory=list)


@dataclass
class Update:
    """One `apply_gradients`."""

    optimizer: Call
    site: Site
    gradients: dict[tf.Variable, tf.Tensor]


site_of: dict[tf.Operation, Site] = {}
call_of: dict[tf.Operation, Call] = {}  # for ops that are compared as a call, by its arguments
label_of: dict[tf.Operation, str] = {}  # for the ops of a layer without weights, which are compared as ops
loss_of: dict[tf.Tensor, tf.Tensor] = {}  # by gradient
optimizer_ops: set[tf.Operation] = set()  # gradients, slots and updates
update_of: dict[tf.Operation, Update] = {}
declared_keeps: dict[tf.Tensor, float] = {}  # every layer's all_drop
running: list[Call | None] = []  # innermost last; None while a layer's activation is being built
optimizers: dict[Any, Call] = {}


def plain(value: Any) -> Any:
    """`value` as a fact, or NotImplemented if it is none."""
    if isinstance(value, np.generic | v1.Dimension):
        return value.item() if isinstance(value, np.generic) else value.value
    if isinstance(value, list | tuple):
        items = list(map(plain, value))
        return NotImplemented if NotImplemented in items or len(items) > 16 else items
    if inspect.isclass(value):
        return value.__name__
    return value if value is None or isinstance(value, int | float | str) else NotImplemented


def facts_of(arguments: dict[str, Any]) -> dict[str, Any]:
    """Initialisers are left out: they are read off the variables, however they were spelt."""
    facts = {}
    if inspect.isclass(cell := arguments.get("cell_fn")):  # a default is the same whether it is typed or not
        defaults = {name: parameter.default for name, parameter in inspect.signature(cell).parameters.items()}
        facts = facts_of({name: value for name, value in defaults.items() if isinstance(value, int | float)})
    if arguments.get("return_last"):  # then the other is ignored
        arguments = arguments | {"return_seq_2d": False}
    for name, value in arguments.items():
        value = None if name == "data_format" and value in ("NHWC", "NWC", "channels_last") else value
        value = None if name == "dropout" and value == 1 else value
        if name.endswith("_args"):  # more keyword arguments, for a cell or a loss
            facts |= facts_of(value or {})
        elif (
            name not in NOT_FACTS and "init" not in name.replace("initial_", "") and plain(value) is not NotImplemented
        ):
            facts[name] = plain(value)
    return facts


def bind(function: Callable[..., Any], args: Any, kwargs: Any) -> dict[str, Any]:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return dict(bound.arguments)


@contextlib.contextmanager
def inside(call: Call | None) -> Iterator[None]:
    running.append(call)
    try:
        yield
    finally:
        running.pop()


def note_op(op: tf.Operation) -> None:
    if running and running[-1]:
        running[-1].ops.append(op)
        site_of[op] = running[-1].site
        if running[-1].kind == "optimizer":
            optimizer_ops.add(op)
    else:
        site_of[op] = sites.here()


def watch_layer(layer_class: type) -> None:
    create = layer_class.__init__  # type: ignore[misc]

    @functools.wraps(create)
    def create_watched(layer: Any, *args: Any, **kwargs: Any) -> None:
        try:
            arguments = bind(create, (layer, *args), kwargs)
        except TypeError:
            return create(layer, *args, **kwargs)  # for Python's own message
        call, older_ops = Call("layer", layer_class.__name__, sites.here(), arguments, layer), len(site_of)
        if callable(activation := arguments.get("act")):
            arguments = arguments | {"act": outside_the_layer(activation)}
        with inside(call):
            create(**arguments)
        declared_keeps.update(getattr(layer, "all_drop", {}))
        has_weights = any(op.type in VARIABLE_TYPES for made in call.ops for op in sources(made))
        builds_by_function = any(inspect.isfunction(value) for name, value in arguments.items() if "act" not in name)
        if has_weights and not builds_by_function:
            call_of.update(dict.fromkeys(call.ops, call))
        elif len(site_of) > older_ops and hasattr(getattr(layer, "outputs", None), "op") and "act" not in arguments:
            label_of[layer.outputs.op] = layer.name
        return None

    layer_class.__init__ = accepting_old_names(create_watched)  # type: ignore[misc]


def sources(op: tf.Operation) -> list[tf.Operation]:
    """The op, its inputs and theirs: far enough to see a variable behind its `read`."""
    inputs = [tensor.op for tensor in op.inputs]
    return [op, *inputs, *(tensor.op for source in inputs for tensor in source.inputs if source.type == "Identity")]


def outside_the_layer(activation: Callable[..., Any]) -> Callable[..., Any]:
    """An activation is recorded as plain ops, so `act=tf.nn.relu` equals a lambda, or a ReLU on the next line."""

    def activate(tensor: tf.Tensor, *args: Any, **kwargs: Any) -> Any:
        with inside(None):
            return activation(tensor, *args, **kwargs)

    activate.__name__ = getattr(activation, "__name__", "activation")
    return activate


def watch_function(owner: Any, name: str) -> None:
    """Makes a function that builds many ops one node of the blueprint."""
    function = getattr(owner, name)

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        call = Call("call", name, sites.here(), bind(function, args, kwargs))
        if running and running[-1] and running[-1].type != "DropoutLayer":  # a part of a larger layer
            return function(*args, **kwargs)
        with inside(call):
            call.result = function(*args, **kwargs)
        call_of.update(dict.fromkeys(call.ops, call))
        return call.result

    setattr(owner, name, watched)


def watch_optimizers() -> None:
    base = v1.train.Optimizer
    apply_gradients, differentiate = base.apply_gradients, gradients_util._GradientsHelper

    def new_watched(optimizer_class: Any, *args: Any, **kwargs: Any) -> Any:
        optimizer = object.__new__(optimizer_class)
        with contextlib.suppress(TypeError):  # __init__ will raise it, with a better message
            arguments = bind(optimizer_class.__init__, (optimizer, *args), kwargs)
            optimizers[optimizer] = Call("optimizer", optimizer_class.__name__, sites.here(), arguments)
        return optimizer

    def apply_watched(optimizer: Any, grads_and_vars: Any, *args: Any, **kwargs: Any) -> tf.Operation:
        grads_and_vars, site = list(grads_and_vars), sites.here()
        with inside(Call("optimizer", "", site, {})):
            op = apply_gradients(optimizer, grads_and_vars, *args, **kwargs)
        used = {variable: values_of(gradient) for gradient, variable in grads_and_vars if gradient is not None}
        update_of[getattr(op, "op", op)] = Update(optimizers[optimizer], site, used)
        return op

    def differentiate_watched(ys: Any, *args: Any, **kwargs: Any) -> Any:
        with inside(Call("optimizer", "", sites.here(), {})):
            gradients = differentiate(ys, *args, **kwargs)
        loss = tf.nest.flatten(ys)[0]
        loss_of.update({values_of(gradient): loss for gradient in tf.nest.flatten(gradients) if gradient is not None})
        return gradients

    base.__new__, base.apply_gradients = new_watched, apply_watched
    gradients_util._GradientsHelper = differentiate_watched


def values_of(gradient: Any) -> tf.Tensor:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


def install() -> None:
    finish_op = tf.Graph._create_op_helper

    def finish_watched(graph: tf.Graph, op: tf.Operation, compute_device: bool = True) -> None:
        finish_op(graph, op, compute_device)
        note_op(op)

    tf.Graph._create_op_helper = finish_watched
    for member in set(filter(inspect.isclass, vars(tl.layers).values())):
        # A ReconLayer is recorded as what it builds: a DenseLayer, a loss and an optimizer.
        if issubclass(member, tl.layers.Layer) and member not in (tl.layers.Layer, tl.layers.ReconLayer):
            watch_layer(member)
    watch_function(v1.nn, "dropout")
    for name in ("clip_by_global_norm", "clip_by_norm"):
        watch_function(v1, name)
    watch_optimizers()
