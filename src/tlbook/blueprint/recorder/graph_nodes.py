"""Turns the part of a TensorFlow graph that one `sess.run` executes into nodes."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.blueprint.model import CallSite, Node
from tlbook.blueprint.recorder import by_hand, calls, variables
from tlbook.blueprint.recorder.calls import Call, call_of, site_of
from tlbook.bridge.tensorflow import graphs
from tlbook.walking import in_order

# These change how values are stored, not the values.
TRANSPARENT = {"Identity", "IdentityN", "ReadVariableOp", "Cast", "Reshape", "Squeeze", "ExpandDims", "CheckNumerics"}
SAME_AS = {"AddV2": "Add", "BiasAdd": "Add", "AddN": "Add", "Div": "RealDiv", "GatherV2": "Gather"}
CROSS_ENTROPY = SAME_AS["SoftmaxCrossEntropyWithLogits"] = "SparseSoftmaxCrossEntropyWithLogits"
FROM_SHAPES = {"Shape", "Size", "Rank", "ZerosLike", "OnesLike"}
TAKE_AN_AXIS = {"Sum", "Mean", "Max", "Min", "Prod", "All", "Any", "ArgMax", "ArgMin", "ConcatV2"}
NOT_FACTS = {"use_cudnn_on_gpu", "use_locking", "validate_shape", "keep_dims", "grad_a", "grad_b", "N", "seed", "seed2"}


@dataclass(eq=False)
class LiveNode:
    """A node that is still tied to its tensor."""

    node: Node
    tensor: Any = None  # None for an optimizer, and for a call that prepares data
    inputs: list["LiveNode"] = field(default_factory=list)
    can_be_probed: bool = True
    is_one_hot: bool = False  # then it stands for the labels as numbers


class NodeMaker:
    def __init__(self, feed: dict[tf.Tensor, Any], feed_site: CallSite, is_training: bool) -> None:
        self.feed, self.feed_site, self.is_training = feed, feed_site, is_training
        self.live_nodes: dict[tf.Tensor, LiveNode] = {}
        self.is_constant_op: dict[tf.Operation, bool] = {}

    def node_for(self, tensor: tf.Tensor) -> LiveNode:
        if tensor not in self.live_nodes:
            self.live_nodes[tensor] = self.new_node(tensor)
        return self.live_nodes[tensor]

    def new_node(self, tensor: tf.Tensor) -> LiveNode:
        op, site = tensor.op, site_of.get(tensor.op, CallSite())
        if tensor in calls.loss_of:  # a gradient stands for its loss
            return self.node_for(calls.loss_of[tensor])
        if op.type in graphs.VARIABLE_TYPES:
            return self.variable(op)
        if op in call_of and not is_read(op):
            call = call_of[op]
            return self.layer(call, tensor) if call.kind == "layer" else self.function(call, tensor)
        if tensor in self.feed or op.type == "Placeholder":
            return self.fed(tensor)
        if layer := by_hand.layer_ending_in(op):
            return self.written_out(layer, tensor, site)
        if op.type == "Reshape" and op in calls.label_of:  # kept for its line, which may follow a missing layer
            return LiveNode(Node("op", op.type, site, label=calls.label_of[op]), tensor, [self.node_for(op.inputs[0])])
        if op.type == "Reshape" and op.inputs[0].op.type == "DecodeRaw":  # here it says what the bytes are
            return self.operation(tensor, site)
        if op.type in TRANSPARENT | {"PlaceholderWithDefault"} or (op.type == "StopGradient" and not has_variables(op)):
            return self.node_for(op.inputs[tensor.value_index])
        if self.is_constant(op):
            value = {"ZerosLike": 0, "OnesLike": 1}.get(op.type, variables.with_draw(tensor, 0))
            return LiveNode(Node("constant", "constant", site, {"value": variables.summary(value)}), tensor)
        if op.type.startswith("QueueDequeue"):
            return self.queue(tensor, site)
        if op.type == "NextIteration" or (op.op_def.is_stateful and not op.type.startswith("Assign")):
            return LiveNode(Node("random", op.type, site), tensor, list(map(self.node_for, mapped_over(op))))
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

    def operation(self, tensor: tf.Tensor, site: CallSite) -> LiveNode:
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
        inputs = list(map(self.node_for, operands))
        if node.type == "ArgMax" and inputs[0].is_one_hot:
            return inputs[0]
        if node.type == CROSS_ENTROPY and inputs[1].node.type == "OneHot":
            inputs[1] = inputs[1].inputs[0]
        if node.type == "Add":  # (a + b) + c is a + (b + c)
            inputs = [term for one in inputs for term in (one.inputs if one.node.type == "Add" else [one])]
        return LiveNode(node, tensor, inputs)

    def queue(self, tensor: tf.Tensor, site: CallSite) -> LiveNode:
        """What comes out is what was put in. That runs in other threads, out of a probe's reach."""
        handle, *count = tensor.op.inputs
        puts = [op for op in handle.consumers() if op.type.startswith("QueueEnqueue")]
        pipeline = NodeMaker({}, site, self.is_training)
        inputs = [pipeline.node_for(op.inputs[1 + tensor.value_index]) for op in puts[:1]]
        for live in pipeline.live_nodes.values():
            live.can_be_probed = False
        mixing = handle.op.get_attr("min_after_dequeue") if "Shuffle" in handle.op.type else None
        facts = {"min_after_dequeue": mixing} | ({"batch_size": self.number(count[0])} if count else {})
        return LiveNode(Node("call", "queue", site, facts), tensor, inputs)

    def fed(self, tensor: tf.Tensor) -> LiveNode:
        value = self.feed.get(tensor)
        if value is not None and np.ndim(value) == 0:
            return LiveNode(Node("constant", "constant", self.feed_site, {"value": variables.summary(value)}), tensor)
        if by_hand.holds_one_hot_labels(tensor, value):
            labels = Node("input", "input", site_of[tensor.op], {"values_per_example": 1})
            return LiveNode(labels, tensor, is_one_hot=True)
        # A size that is declared open, such as a sentence's length, depends on the data.
        shape: Any = (
            tensor.shape.as_list() if tensor.shape.ndims else [None, None] if value is None else np.shape(value)
        )
        facts = {"values_per_example": None if None in shape[1:] else math.prod(shape[1:])}
        return LiveNode(
            Node("input", "float input" if tensor.dtype.is_floating else "input", site_of[tensor.op], facts), tensor
        )

    def variable(self, op: tf.Operation) -> LiveNode:
        name = [variables.identifier(op)]
        if op in call_of or by_hand.is_of_a_layer(op):  # its facts are its layer's
            return LiveNode(Node("weights", "weights", site_of[op], variables=name), op.outputs[0])
        return LiveNode(
            Node("variable", "variable", site_of[op], variables.facts_of(op), variables=name), op.outputs[0]
        )

    def layer(self, call: Call, tensor: tf.Tensor) -> LiveNode:
        """Its inputs are whatever this one of its outputs needs from outside it, in the order of their use."""
        inside = {op for op in call.ops if call_of.get(op) is call and not is_read(op)}
        needed = set(in_order([tensor.op], lambda op: [one.op for one in op.inputs if one.op in inside]))
        operands = [operand for op in call.ops if op in needed for operand in op.inputs if operand.op not in needed]
        weights = list(dict.fromkeys(variable_behind(operand.op) for operand in operands if is_read(operand.op)))
        facts = calls.facts_of(call.arguments) | {"output": output_name(call.result, tensor)}
        facts |= facts_of_weights({variable.name.rpartition("/")[2]: variable for variable in weights})
        for keep in [keep for keep in calls.declared_keeps if keep.op in needed]:  # DropConnect's
            facts["keep"] = self.number(keep)
        names = list(map(variables.identifier, weights))
        node = Node("layer", call.type, call.site, facts, variables=names, label=call.result.name)
        return LiveNode(node, tensor, [self.node_for(t) for t in dict.fromkeys(operands) if not is_read(t.op)])

    def written_out(self, layer: by_hand.Layer, tensor: tf.Tensor, site: CallSite) -> LiveNode:
        """Its sizes and initial values were typed where its variables were made."""
        typed_values = [
            dataclasses.replace(typed, keywords=(role, *typed.keywords))
            for role, variable in layer.weights.items()
            for typed in site_of[variable].typed_values
        ]
        site = dataclasses.replace(site, typed_values=(*site_of[tensor.op.inputs[0].op].typed_values, *typed_values))
        facts = layer.facts | {"output": "outputs"} | facts_of_weights(layer.weights)
        names = list(map(variables.identifier, layer.weights.values()))
        node = Node("layer", layer.type, site, facts, variables=names, label=names[0])
        return LiveNode(node, tensor, [self.node_for(layer.inputs)])

    def function(self, call: Call, tensor: tf.Tensor) -> LiveNode:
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
        return LiveNode(node, tensor, [self.node_for(calls.values_of(operand))])

    def number(self, value: Any) -> Any:
        if tf.is_tensor(value):
            default = value.op.inputs[0] if value.op.type == "PlaceholderWithDefault" else value
            value = self.feed.get(value, calls.declared_keeps.get(value, tf.get_static_value(default)))
        return None if value is None else variables.summary(value)

    def optimizer(self, update: calls.Update, settings: dict[str, Any]) -> LiveNode:
        call = update.optimizer
        site = dataclasses.replace(
            call.site, typed_values=tuple(dict.fromkeys(call.site.typed_values + update.site.typed_values))
        )
        names = [variables.identifier(variable.op) for variable in update.gradients]
        node = Node("optimizer", call.type, site, calls.facts_of(call.arguments | settings), variables=names)
        return LiveNode(node, None, list(map(self.node_for, update.gradients.values())))


def facts_of_weights(weights: dict[str, tf.Operation]) -> dict[str, Any]:
    return {f"{role}.{name}": fact for role, op in weights.items() for name, fact in variables.facts_of(op).items()}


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


def mapped_over(op: tf.Operation) -> list[tf.Tensor]:
    """What `tf.map_fn` or `tf.scan` was given, if this op gathers its results."""
    earlier = graphs.ancestors([op]) if op.type == "TensorArrayGatherV3" else ()
    given = [one for one in earlier if one.type == "TensorArrayScatterV3" and site_of.get(one) == site_of.get(op)]
    return [one.inputs[2] for one in sorted(given, key=lambda one: one.name)]
