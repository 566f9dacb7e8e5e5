"""Fields as inputs of a TensorLayer network."""

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import numpy as np
import tensorlayer as tl

from tlbook.bridge.tensorflow.namespace import v1 as tf
from tlbook.bridge.tensorlayer.weights import assign
from tlbook.messages import TlbookError
from tlbook.slots import checks
from tlbook.slots.batches import Batch
from tlbook.slots.fields import Field, distinct


class RaggedInput:
    """A batch's ids, end to end. A sequence also goes wherever a tensor does, padded with zeros."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.ids, self.rows, self.lengths = (tf.placeholder(tf.int64, [None]) for _ in range(3))
        self.values = tf.placeholder(tf.float32, [None]) if field.kind == "sparse_float_vector" else None

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Any:
        if self.field.kind != "integer_sequence":
            self.get_shape()
        return tf.RaggedTensor.from_row_lengths(self.ids, self.lengths).to_tensor()

    def get_shape(self) -> NoReturn:
        """The first thing that InputLayer asks for."""
        raise TlbookError("slots.not_a_tensor", field=self.field)


class Inputs(dict[str, Any]):
    """Each field's input by its name: a placeholder for a dense vector or an integer value, or else a RaggedInput."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self.fields = distinct(fields)
        for field in self.fields:
            if field.is_ragged:
                self[field.name] = RaggedInput(field)
            elif field.kind == "dense_vector":
                self[field.name] = tf.placeholder(tf.float32, [None, field.size])
            else:
                self[field.name] = tf.placeholder(tf.int64, [None])

    def feed(self, batch: Batch) -> dict[Any, np.ndarray]:
        """A feed_dict. Ids are checked here, on the host, because a GPU looks a bad one up as zeros."""
        feed: dict[Any, np.ndarray] = {}
        for field in self.fields:
            if field.name not in batch.columns:
                raise TlbookError("slots.not_in_batch", field=field, names=list(batch.columns))
            target, column = self[field.name], batch[field.name]
            if field.kind != "dense_vector":
                check_range(field, column)
            if field.is_ragged:
                feed |= {target.ids: column.ids, target.rows: column.rows, target.lengths: column.lengths}
                feed |= {} if target.values is None else {target.values: column.values}
            else:
                feed[target] = column
        return feed


def check_range(field: Field, column: Any) -> None:
    ids = column.ids if field.is_ragged else column
    if len(bad := np.flatnonzero((ids < 0) | (ids >= field.size))):
        row = column.rows[bad[0]] if field.is_ragged else bad[0]
        raise TlbookError("slots.bad_row", row=row + 1, field=field, cause=checks.range_fault(field, int(ids[bad[0]])))


class PooledEmbeddingLayer(tl.layers.Layer):
    """The sum of each row's vectors, each times its value if it has one. An empty row gives zeros.

    The table starts at zero, so an id that was never seen adds nothing, and need not be saved.
    """

    def __init__(self, inputs: RaggedInput, width: int, name: str, n_shards: int = 1) -> None:
        super().__init__(name=name)
        self.inputs, self.field, self.width = inputs, inputs.field, width
        partitioner = tf.fixed_size_partitioner(min(n_shards, self.field.size))
        with tf.variable_scope(name):
            table = tf.get_variable(
                "table", [self.field.size, width], None, tf.zeros_initializer(), partitioner=partitioner
            )
        self.shards = list(table)
        vectors = tf.nn.embedding_lookup(self.shards, inputs.ids, partition_strategy="div")
        weighted = vectors if inputs.values is None else vectors * inputs.values[:, None]
        self.outputs = tf.unsorted_segment_sum(weighted, inputs.rows, tf.size(inputs.lengths))
        self.all_layers, self.all_params = [self.outputs], list(self.shards)
        self.all_drop: dict[Any, float] = {}


def read_tables(sess: Any, layers: Iterable[PooledEmbeddingLayer]) -> dict[str, np.ndarray]:
    return {layer.field.name: np.concatenate(sess.run(layer.shards)) for layer in layers}


def assign_tables(sess: Any, layers: Iterable[PooledEmbeddingLayer], tables: Mapping[str, np.ndarray]) -> None:
    for layer in layers:
        assign(sess, layer.shards, np.array_split(tables[layer.field.name], len(layer.shards)))
