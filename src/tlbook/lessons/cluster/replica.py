"""A cluster's network and weights in one process, out of the workers' reach."""

from collections.abc import Sequence
from typing import Any

from tlbook.bridge.tensorflow.namespace import v1


class Replica:
    """Runs like a session. It needs a graph of its own, since the original's ops are tied to the servers."""

    def __init__(self, original: Any, variables: Sequence[Any], values: Sequence[Any]) -> None:
        self.original, self.variables = original, variables
        self.build(values)

    def build(self, values: Sequence[Any]) -> None:
        self.version, definition = self.original.version, self.original.as_graph_def()
        for node in definition.node:
            node.device = ""
        with v1.Graph().as_default():
            v1.import_graph_def(definition, name="")
            self.session = v1.Session()
        initializers = [variable.initializer for variable in self.variables]
        self.run(initializers, {op.inputs[1]: value for op, value in zip(initializers, values, strict=True)})

    def run(self, fetches: Any, feed_dict: Any = None, *options: Any) -> Any:
        if self.version != self.original.version:  # the script has added ops
            self.build(self.session.run([variable.name for variable in self.variables]))
        feed = {self.twin(tensor): value for tensor, value in (feed_dict or {}).items()}
        return self.session.run(v1.nest.map_structure(self.twin, fetches), feed, *options)

    def twin(self, element: Any) -> Any:
        def by_name(part: Any) -> Any:
            return self.session.graph.as_graph_element(getattr(part, "name", part))

        if isinstance(element, v1.SparseTensor):
            return v1.SparseTensor(*map(by_name, (element.indices, element.values, element.dense_shape)))
        return by_name(element)

    def close(self) -> None:
        self.session.close()
