"""Restores `tf.contrib`, from the libraries that its parts moved to."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
import tf_slim

from tlbook.bridge import optimizers
from tlbook.bridge.namespace import Namespace

slim = tf_slim
layers = Namespace("tensorflow.contrib.layers", tf_slim)
opt = Namespace("tensorflow.contrib.opt", LazyAdamOptimizer=optimizers.LazyAdamOptimizer)
rnn = Namespace("tensorflow.contrib.rnn", tf.compat.v1.nn.rnn_cell)


def sequence_loss_by_example(
    logits: Sequence[tf.Tensor],
    targets: Sequence[tf.Tensor],
    weights: Sequence[tf.Tensor],
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> tf.Tensor:
    """Each sequence's weighted cross-entropy. The three lists have one tensor for each time step."""
    cross_entropy = softmax_loss_function or tf.nn.sparse_softmax_cross_entropy_with_logits
    with tf.name_scope(name or "sequence_loss_by_example"):
        steps = zip(logits, targets, weights, strict=True)
        total = tf.add_n([cross_entropy(labels=tf.reshape(y, [-1]), logits=x) * weight for x, y, weight in steps])
        return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total


legacy_seq2seq = Namespace("tensorflow.contrib.legacy_seq2seq", sequence_loss_by_example=sequence_loss_by_example)
