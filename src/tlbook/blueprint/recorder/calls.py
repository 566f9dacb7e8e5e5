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

from tlbook.blueprint.model import CallSite
from tlbook.blueprint.recorder import call_sites
from tlbook.bridge import internals
from tlbook.bridge.tensorflow.graphs import VARIABLE_TYPES
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.bridge.tensorlayer.spellings import with_new_names
from tlbook.patching import TENSORFLOW, TENSORLAYER, arguments_of, patch, replace, wrap

NOT_FACTS = {"self", "name", "act", "seed", "use_locking", "use_cudnn_on_gpu", "state_is_tuple", "printable"}
NOT_FACTS |= {"use_own_namescope_for_non_slot_vars", "accum_name", "linear_name", "reuse"}


@dataclass(eq=False)
class Call:
    kind: str  # layer, call or optimizer
    type: str
    site: CallSite
    arguments: dict[str, Any]
    result: Any = None  # the layer, or what the function returned
    ops: list[tf.Operation] = field(default_factory=list)


@dataclass
class Update:
    """One `apply_gradients`."""

    optimizer: Call
    site: CallSite
    gradients: dict[tf.Variable, tf.Tensor]


site_of: dict[tf.Operation, CallSite] = {}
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


@contextlib.contextmanager
def inside(call: Call | None) -> Iterator[None]:
    running.append(call)
    try:
        yield
    finally:
        running.pop()


def note_op(finish: Any, graph: tf.Graph, op: tf.Operation, *args: Any, **kwargs: Any) -> None:
    finish(graph, op, *args, **kwargs)
    if running and running[-1]:
        running[-1].ops.append(op)
        site_of[op] = running[-1].site
        if running[-1].kind == "optimizer":
            optimizer_ops.add(op)
    else:
        site_of[op] = call_sites.here()


def create_layer(layer_class: type, create: Any, layer: Any, /, *args: Any, **kwargs: Any) -> None:
    try:
        arguments = arguments_of(create, (layer, *args), with_new_names(create, kwargs))
    except TypeError:
        return create(layer, *args, **kwargs)  # Python's own message is better
    call, older_ops = Call("layer", layer_class.__name__, call_sites.here(), arguments, layer), len(site_of)
    if callable(activation := arguments.get("act")):
        arguments = arguments | {"act": outside_the_layer(activation)}
    with inside(call):
        create(layer, **{name: value for name, value in arguments.items() if value is not layer})
    declared_keeps.update(getattr(layer, "all_drop", {}))
    has_weights = any(op.type in VARIABLE_TYPES for made in call.ops for op in sources(made))
    builds_by_function = any(inspect.isfunction(value) for name, value in arguments.items() if "act" not in name)
    if has_weights and not builds_by_function:
        call_of.update(dict.fromkeys(call.ops, call))
    elif len(site_of) > older_ops and hasattr(getattr(layer, "outputs", None), "op") and "act" not in arguments:
        label_of[layer.outputs.op] = layer.name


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


def call_as_one_node(name: str, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """For a function that builds many ops."""
    call = Call("call", name, call_sites.here(), arguments_of(function, args, kwargs))
    if running and running[-1] and running[-1].type != "DropoutLayer":  # it is a part of a larger layer
        return function(*args, **kwargs)
    with inside(call):
        call.result = function(*args, **kwargs)
    call_of.update(dict.fromkeys(call.ops, call))
    return call.result


def new_optimizer(optimizer_class: Any, *args: Any, **kwargs: Any) -> Any:
    optimizer = object.__new__(optimizer_class)
    with contextlib.suppress(TypeError):  # __init__ will raise it, with a better message
        arguments = arguments_of(optimizer_class.__init__, (optimizer, *args), kwargs)
        optimizers[optimizer] = Call("optimizer", optimizer_class.__name__, call_sites.here(), arguments)
    return optimizer


def apply_gradients(apply: Any, optimizer: Any, grads_and_vars: Any, *args: Any, **kwargs: Any) -> tf.Operation:
    grads_and_vars, site = list(grads_and_vars), call_sites.here()
    with inside(Call("optimizer", "", site, {})):
        op = apply(optimizer, grads_and_vars, *args, **kwargs)
    used = {variable: values_of(gradient) for gradient, variable in grads_and_vars if gradient is not None}
    update_of[getattr(op, "op", op)] = Update(optimizers[optimizer], site, used)
    return op


def note_loss(differentiate: Any, ys: Any, *args: Any, **kwargs: Any) -> Any:
    with inside(Call("optimizer", "", call_sites.here(), {})):
        gradients = differentiate(ys, *args, **kwargs)
    loss = tf.nest.flatten(ys)[0]
    loss_of.update({values_of(gradient): loss for gradient in tf.nest.flatten(gradients) if gradient is not None})
    return gradients


def weigh_losses(weigh: Any, *args: Any, **kwargs: Any) -> tf.Tensor:
    """Without weights, the dozen ops that end each of `tf.losses` are a mean."""
    given = arguments_of(weigh, args, kwargs)
    is_mean = given["reduction"] not in (v1.losses.Reduction.NONE, v1.losses.Reduction.SUM)
    if not is_mean or not np.array_equal(tf.get_static_value(given["weights"]), 1):
        return weigh(*args, **kwargs)
    v1.losses.add_loss(mean := tf.reduce_mean(given["losses"]), given["loss_collection"])
    return mean


def values_of(gradient: Any) -> tf.Tensor:
    return gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient


@patch(TENSORFLOW, TENSORLAYER)
def watched_calls() -> None:
    wrap(*internals.finish_op.place, note_op)
    for member in set(filter(inspect.isclass, vars(tl.layers).values())):
        # A ReconLayer is recorded as what it builds: a DenseLayer, a loss and an optimizer.
        if issubclass(member, tl.layers.Layer) and member not in (tl.layers.Layer, tl.layers.ReconLayer):
            wrap(member, "__init__", functools.partial(create_layer, member))
    for owner, name in [(v1.nn, "dropout"), (v1, "clip_by_global_norm"), (v1, "clip_by_norm")]:
        wrap(owner, name, functools.partial(call_as_one_node, name))
    replace(v1.train.Optimizer, __new__=new_optimizer)
    wrap(v1.train.Optimizer, "apply_gradients", apply_gradients)
    wrap(*internals.differentiate.place, note_loss)
    wrap(*internals.weigh_losses.place, weigh_losses)
