"""Turns the part of a TensorFlow graph that one `sess.run` executes into nodes."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.blueprint.model import Node, Site
from tlbook.blueprint.recorder import calls, variables
from tlbook.blueprint.recorder.calls import Call, call_of, site_of
from tlbook.bridge import graphs

# These change how values are stored, not the values.
TRANSPARENT = {"Identity", "IdentityN", "ReadVariableOp", "Cast", "Reshape", "Squeeze", "ExpandDims", "CheckNumerics"}
SAME_AS = {"AddV2": "Add", "BiasAdd": "Add", "AddN": "Add", "Div": "RealDiv", "GatherV2": "Gather"}
FROM_SHAPES = {"Shape", "Size", "Rank", "ZerosLike", "OnesLike"}
TAKE_AN_AXIS = {"Sum", "Mean", "Max", "Min", "Prod", "All", "Any", "ArgMax", "ArgMin", "ConcatV2"}
NOT_FACTS = {"use_cudnn_on_gpu", "use_locking", "validate_shape", "keep_dims", "grad_a", "grad_b", "N", "seed", "seed2"}


@dataclass(eq=False)
class Draft:
    """A node that is still tied to its tensor."""

    node: Node
    tensor: Any = None  # None for an optimizer, and for a call that prepares data
    inputs: list["Draft"] = field(default_factory=list)
    can_be_probed: bool = True


class Drafter:
    def __init__(self, feed: dict[tf.Tensor, Any], feed_site: Site, is_training: bool) -> None:
        self.feed, self.feed_site, self.is_training = feed, feed_site, is_training
        self.drafts: dict[tf.Tensor, Draft] = {}
        self.is_constant_op: dict[tf.Operation, bool] = {}

    def draft(self, tensor: tf.Tensor) -> Draft:
        if tensor not in self.drafts:
            self.drafts[tensor] = self.new_draft(tensor)
        return self.drafts[tensor]

    def new_draft(self, tensor: tf.Tensor) -> Draft:
        op, site = tensor.op, site_of.get(tensor.op, Site())
        if tensor in calls.loss_of:  # a gradient stands for its loss
            return self.draft(calls.loss_of[tensor])
        if op.type in graphs.VARIABLE_TYPES:
            return self.variable(op)
        if op in call_of and not is_read(op):
            call = call_of[op]
            return self.layer(call, tensor) if call.kind == "layer" else self.function(call, tensor)
        if tensor in self.feed or op.type == "Placeholder":
            return self.fed(tensor)
        if op.type == "Reshape" and op in calls.label_of:  # kept for its line, which may follow a missing layer
            return Draft(Node("op", op.type, site, label=calls.label_of[op]), tensor, [self.draft(op.inputs[0])])
        if op.type == "Reshape" and op.inputs[0].op.type == "DecodeRaw":  # here it says what the bytes are
            return self.operation(tensor, site)
        if op.type in TRANSPARENT | {"PlaceholderWithDefault"} or (op.type == "StopGradient" and not has_variables(op)):
            return self.draft(op.inputs[tensor.value_index])
        if self.is_constant(op):
            value = {"ZerosLike": 0, "OnesLike": 1}.get(op.type, variables.with_draw(tensor, 0))
            return Draft(Node("constant", "constant", site, {"value": variables.summary(value)}), tensor)
        if op.type.startswith("QueueDequeue"):
            return self.queue(tensor, site)
        if op.type == "NextIteration" or (op.op_def.is_stateful and not op.type.startswith("Assign")):
            return Draft(Node("random", op.type, site), tensor)
        return self.operation(tensor, site)

    def is_constant(self, op: tf.Operation) -> bool:
        """Whether one call made it from literals and shapes alone."""
        if op not in self.is_constant_op:
            self.is_constant_op[op] = False  # in case the graph has a loop
            is_source = op.op_def.is_stateful or op.type.startswith("Placeholder")
            self.is_constant_op[op] = op.type in FROM_SHAPES or (
                not is_source
                and all(site_of.get(t.op) == site_of.get(op) and self.is_constant(t.op) for t in op.inputs)
            )
        return self.is_constant_op[op]

    def operation(self, tensor: tf.Tensor, site: Site) -> Draft:
        op, operands = tensor.op, list(tensor.op.inputs)
        names = [name for name in op.node_def.attr if name not in NOT_FACTS and not name.startswith("_")]
        facts = {name: fact for name in sorted(names) if (fact := attribute(op, name)) is not NotImplemented}
        if op.type in TAKE_AN_AXIS and (axes := tf.get_static_value(operands.pop())) is not None:
            rank = operands[0].shape.ndims or 1
            chosen = sorted(int(axis) % rank for axis in np.ravel(axes))
            facts["axis"] = "all" if len(chosen) == rank and op.type != "ConcatV2" else chosen
        if tensor.value_index:
            facts["output"] = tensor.value_index
        kind = "call" if op.type == "StopGradient" else "op"  # no probe can see that it is there
        node = Node(kind, SAME_AS.get(op.type, op.type), site, facts, label=calls.label_of.get(op, ""))
        inputs = list(map(self.draft, operands))
        if node.type == "Add":  # (a + b) + c is a + (b + c)
            inputs = [term for one in inputs for term in (one.inputs if one.node.type == "Add" else [one])]
        return Draft(node, tensor, inputs)

    def queue(self, tensor: tf.Tensor, site: Site) -> Draft:
        """What comes out is what was put in. That runs in other threads, out of a probe's reach."""
        handle, *count = tensor.op.inputs
        puts = [op for op in handle.consumers() if op.type.startswith("QueueEnqueue")]
        pipeline = Drafter({}, site, self.is_training)
        inputs = [pipeline.draft(op.inputs[1 + tensor.value_index]) for op in puts[:1]]
        for draft in pipeline.drafts.values():
            draft.can_be_probed = False
        mixing = handle.op.get_attr("min_after_dequeue") if "Shuffle" in handle.op.type else None
        facts = {"min_after_dequeue": mixing} | ({"batch_size": self.number(count[0])} if count else {})
        return Draft(Node("call", "queue", site, facts), tensor, inputs)

    def fed(self, tensor: tf.Tensor) -> Draft:
        value = self.feed.get(tensor)
        if value is not None and np.ndim(value) == 0:
            return Draft(Node("constant", "constant", self.feed_site, {"value": variables.summary(value)}), tensor)
        # A size that is declared open, such as a sentence's length, depends on the data.
        shape: Any = (
            tensor.shape.as_list() if tensor.shape.ndims else [None, None] if value is None else np.shape(value)
        )
        facts = {"values_per_example": None if None in shape[1:] else math.prod(shape[1:])}
        return Draft(
            Node("input", "float input" if tensor.dtype.is_floating else "input", site_of[tensor.op], facts), tensor
        )

    def variable(self, op: tf.Operation) -> Draft:
        name = [variables.identifier(op)]
        if op in call_of:  # its facts are its layer's
            return Draft(Node("weights", "weights", site_of[op], variables=name), op.outputs[0])
        return Draft(Node("variable", "variable", site_of[op], variables.facts_of(op), variables=name), op.outputs[0])

    def layer(self, call: Call, tensor: tf.Tensor) -> Draft:
        """Its inputs are whatever this one of its outputs needs from outside it, in the order of their use."""
        needed, waiting = set(), [tensor.op]
        while waiting:
            if (op := waiting.pop()) not in needed and call_of.get(op) is call and not is_read(op):
                needed.add(op)
                waiting += [operand.op for operand in op.inputs]
        operands = [operand for op in call.ops if op in needed for operand in op.inputs if operand.op not in needed]
        weights = list(dict.fromkeys(variable_behind(operand.op) for operand in operands if is_read(operand.op)))
        facts = calls.facts_of(call.arguments) | {"output": output_name(call.result, tensor)}
        for variable in weights:
            short_name = variable.name.rpartition("/")[2]
            facts |= {f"{short_name}.{name}": fact for name, fact in variables.facts_of(variable).items()}
        for keep in [keep for keep in calls.declared_keeps if keep.op in needed]:  # DropConnect's
            facts["keep"] = self.number(keep)
        names = list(map(variables.identifier, weights))
        node = Node("layer", call.type, call.site, facts, variables=names, label=call.result.name)
        return Draft(node, tensor, [self.draft(t) for t in dict.fromkeys(operands) if not is_read(t.op)])

    def function(self, call: Call, tensor: tf.Tensor) -> Draft:
        (_, operand), *settings = call.arguments.items()
        if call.type == "clip_by_global_norm":
            clipped = [None if one is None else calls.values_of(one) for one in call.result[0]]
            operand = list(operand)[clipped.index(tensor) if tensor in clipped else 0]
        facts = {name: self.number(value) for name, value in settings if name == "clip_norm"}
        site = call.site
        if call.type == "dropout":
            keep, rate = call.arguments["keep_prob"], call.arguments["rate"]
            facts = {"keep": self.number(keep) if rate is None else 1 - self.number(rate)}
            as_declared = self.is_training and calls.declared_keeps.get(keep) == facts["keep"]
            if tf.is_tensor(keep) and keep in self.feed and not as_declared:
                site = self.feed_site
        node = Node("call", call.type, site, facts, label=calls.label_of.get(tensor.op, ""))
        return Draft(node, tensor, [self.draft(calls.values_of(operand))])

    def number(self, value: Any) -> Any:
        if tf.is_tensor(value):
            default = value.op.inputs[0] if value.op.type == "PlaceholderWithDefault" else value
            value = self.feed.get(value, calls.declared_keeps.get(value, tf.get_static_value(default)))
        return None if value is None else variables.summary(value)

    def optimizer(self, update: calls.Update, settings: dict[str, Any]) -> Draft:
        call = update.optimizer
        site = dataclasses.replace(call.site, clues=tuple(dict.fromkeys(call.site.clues + update.site.clues)))
        names = [variables.identifier(variable.op) for variable in update.gradients]
        node = Node("optimizer", call.type, site, calls.facts_of(call.arguments | settings), variables=names)
        return Draft(node, None, list(map(self.draft, update.gradients.values())))


def is_read(op: tf.Operation) -> bool:
    return variable_behind(op).type in graphs.VARIABLE_TYPES


def variable_behind(op: tf.Operation) -> tf.Operation:
    return op.inputs[0].op if op.type in ("Identity", "ReadVariableOp") else op


def has_variables(op: tf.Operation) -> bool:
    return any(source.type in graphs.VARIABLE_TYPES for source in graphs.ancestors([op]))


def attribute(op: tf.Operation, name: str) -> Any:
    value = op.get_attr(name)
    if isinstance(value, tf.DType) or "shape" in name or value == []:
        return NotImplemented
    return value.decode(errors="replace") if isinstance(value, bytes) else variables.rounded(value)


def output_name(layer: Any, tensor: tf.Tensor) -> str:
    """`nce_cost`, `final_state` ...; `outputs` also for what goes into the activation."""
    named = {name: tf.nest.flatten(value) for name, value in vars(layer).items() if not name.startswith("all_")}
    return next((name for name, values in named.items() if any(value is tensor for value in values)), "outputs")
