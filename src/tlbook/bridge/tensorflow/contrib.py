"""Restores `tf.contrib`, from the libraries that its parts moved to."""

import pkgutil
import sys
from collections.abc import Sequence
from typing import Any

import tensorflow as tf
import tf_slim
import tf_slim.nets
import wrapt
from tf_keras.src.legacy_tf_layers import normalization

from tlbook.bridge.tensorflow import optimizers
from tlbook.bridge.tensorflow.namespace import Namespace, tensorflow1, v1

# tf-slim's batch_norm looks for this where tf-keras no longer has it.
sys.modules["tf_keras.legacy_tf_layers.normalization"] = normalization

# Its networks were imported from tensorflow.contrib.slim.python.slim.nets.
nets = Namespace(
    "nets",
    **{one.name: wrapt.lazy_import(f"tf_slim.nets.{one.name}") for one in pkgutil.iter_modules(tf_slim.nets.__path__)},
)
slim = Namespace("tensorflow.contrib.slim", tf_slim, python=Namespace("python", slim=Namespace("slim", nets=nets)))
layers = Namespace("tensorflow.contrib.layers", tf_slim)
opt = Namespace("tensorflow.contrib.opt", LazyAdamOptimizer=optimizers.LazyAdamOptimizer)


def sequence_loss_by_example(
    logits: Sequence[tf.Tensor],
    targets: Sequence[tf.Tensor],
    weights: Sequence[tf.Tensor],
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> tf.Tensor:
    """Each sequence's weighted cross-entropy. The three lists have one tensor for each time step."""
    cross_entropy = softmax_loss_function or tensorflow1.nn.sparse_softmax_cross_entropy_with_logits
    with tf.name_scope(name or "sequence_loss_by_example"):
        steps = zip(logits, targets, weights, strict=True)
        total = tf.add_n([cross_entropy(labels=tf.reshape(y, [-1]), logits=x) * weight for x, y, weight in steps])
        return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total


legacy_seq2seq = Namespace("tensorflow.contrib.legacy_seq2seq", sequence_loss_by_example=sequence_loss_by_example)


def stack_bidirectional_dynamic_rnn(
    cells_fw: Sequence[Any],
    cells_bw: Sequence[Any],
    inputs: tf.Tensor,
    initial_states_fw: Sequence[Any] | None = None,
    initial_states_bw: Sequence[Any] | None = None,
    scope: str | None = None,
    **options: Any,
) -> tuple[tf.Tensor, tuple[Any, ...], tuple[Any, ...]]:
    """Each layer reads both directions' outputs of the layer beneath it."""
    none = [None] * len(cells_fw)
    states = []
    for index, layer in enumerate(
        zip(cells_fw, cells_bw, initial_states_fw or none, initial_states_bw or none, strict=True)
    ):
        forward, backward, start_fw, start_bw = layer
        with v1.variable_scope(f"{scope or 'stack_bidirectional_rnn'}/cell_{index}"):
            outputs, state = v1.nn.bidirectional_dynamic_rnn(
                forward, backward, inputs, initial_state_fw=start_fw, initial_state_bw=start_bw, **options
            )
        inputs = tf.concat(outputs, 2)
        states.append(state)
    states_fw, states_bw = zip(*states, strict=True)
    return inputs, states_fw, states_bw


rnn = Namespace(
    "tensorflow.contrib.rnn",
    v1.nn.rnn_cell,
    static_rnn=v1.nn.static_rnn,
    static_bidirectional_rnn=v1.nn.static_bidirectional_rnn,
    stack_bidirectional_dynamic_rnn=stack_bidirectional_dynamic_rnn,
)
