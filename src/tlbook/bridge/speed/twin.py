"""The private graph that a session executes: the reader's ops under their own names."""

from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.walking import in_order

v1 = tf.compat.v1


def closes_a_loop(tensor: tf.Tensor) -> bool:
    return tensor.op.type.endswith("NextIteration")


class Twin:
    def __init__(self, original: tf.Graph) -> None:
        self.original, self.graph = original, tf.Graph()
        self.graph.seed = None
        self.version = self.n_functions = 0
        self.same: dict[Any, Any] = {}  # the twin of each of the reader's ops and tensors
        self.origin: dict[tf.Operation, tf.Operation] = {}  # the reader's op that an op here repeats

    def catch_up(self) -> None:
        if self.version != self.original.version:
            with internals.run_lock(self.original):  # another thread may be half-way through building a loop
                self.copy_what_is_new()

    def copy_what_is_new(self) -> None:
        if self.n_functions != len(internals.functions.of(self.original)):
            self.n_functions = len(internals.functions.of(self.original))
            with self.graph.as_default():
                tf.import_graph_def(v1.GraphDef(library=self.original.as_graph_def().library))

        def uncopied_sources(op: tf.Operation) -> list[tf.Operation]:
            needed = [tensor.op for tensor in op.inputs if not closes_a_loop(tensor)] + op.control_inputs
            return [source for source in needed if source not in self.same]

        new = in_order([op for op in self.original.get_operations() if op not in self.same], uncopied_sources)
        for op in new:
            self.copy(op, self.same, op.name)
        for op in new:
            for index, tensor in enumerate(op.inputs):
                if closes_a_loop(tensor):
                    internals.update_input(self.same[op], index, self.same[tensor])
        self.version = self.original.version

    def copy(self, op: tf.Operation, twins: dict[Any, Any], name: str) -> None:
        node = v1.NodeDef()
        node.CopyFrom(op.node_def)
        node.name = name
        inputs = [twins[op.inputs[0] if closes_a_loop(tensor) else tensor] for tensor in op.inputs]
        waits_for = [twins[source] for source in op.control_inputs]
        twin = tf.Operation.from_node_def(node, self.graph, inputs, control_inputs=waits_for)
        twins[op], self.origin[twin] = twin, op
        for tensor, copied in zip(op.outputs, twin.outputs, strict=True):
            if copied.shape.is_compatible_with(tensor.shape):
                copied.set_shape(tensor.shape)
            twins[tensor] = copied
