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

from tlbook.bridge.tensorflow import contrib_cells, optimizers
from tlbook.bridge.tensorflow.namespace import Namespace, mnist_tutorial, tensorflow1, v1

# tf-slim's batch_norm looks for this where tf-keras no longer has it.
sys.modules["tf_keras.legacy_tf_layers.normalization"] = normalization

# Its networks were imported from tensorflow.contrib.slim.python.slim.nets.
nets = Namespace(
    "nets",
    **{one.name: wrapt.lazy_import(f"tf_slim.nets.{one.name}") for one in pkgutil.iter_modules(tf_slim.nets.__path__)},
)
slim = Namespace("tensorflow.contrib.slim", tf_slim, python=Namespace("python", slim=Namespace("slim", nets=nets)))
losses, metrics, keras = tf_slim.losses, tf_slim.metrics, v1.keras
data = Namespace("tensorflow.contrib.data", v1.data.experimental, Dataset=v1.data.Dataset, Iterator=v1.data.Iterator)
distributions = Namespace("tensorflow.contrib.distributions", v1.distributions)
framework = Namespace(
    "tensorflow.contrib.framework",
    tf_slim,
    nest=tf.nest,
    is_tensor=tf.is_tensor,
    list_variables=tf.train.list_variables,
    load_variable=tf.train.load_variable,
    load_checkpoint=tf.train.load_checkpoint,
    init_from_checkpoint=v1.train.init_from_checkpoint,
)
# MNIST's loader was also imported from tensorflow.contrib.learn.python.learn.datasets.mnist.
loaders = Namespace("tensorflow.contrib.learn.datasets", mnist=vars(mnist_tutorial)["input_data"])
learn = Namespace("tensorflow.contrib.learn", datasets=loaders)
vars(learn)["python"] = Namespace("python", learn=learn)
opt = Namespace("tensorflow.contrib.opt", LazyAdamOptimizer=optimizers.LazyAdamOptimizer)


def embed_sequence(
    ids: Any, vocab_size: int, embed_dim: int, scope: str | None = None, reuse: Any = None, **options: Any
) -> tf.Tensor:
    with v1.variable_scope(scope, "EmbedSequence", reuse=reuse):
        return v1.nn.embedding_lookup(tf_slim.model_variable("embeddings", [vocab_size, embed_dim], **options), ids)


layers = Namespace("tensorflow.contrib.layers", tf_slim, embed_sequence=embed_sequence)


def sequence_loss(
    logits: tf.Tensor,
    targets: tf.Tensor,
    weights: tf.Tensor,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> tf.Tensor:
    """The weighted cross-entropy of tensors that are [batch, time]."""
    cross_entropy = softmax_loss_function or tensorflow1.nn.sparse_softmax_cross_entropy_with_logits
    with tf.name_scope(name or "sequence_loss"):
        flat = cross_entropy(labels=tf.reshape(targets, [-1]), logits=tf.reshape(logits, [-1, tf.shape(logits)[2]]))
        weighted = tf.reshape(flat, tf.shape(weights)) * weights
        axes = [0] * average_across_batch + [1] * average_across_timesteps
        return tf.reduce_sum(weighted, axes) / (tf.reduce_sum(weights, axes) + 1e-12) if axes else weighted


seq2seq = Namespace("tensorflow.contrib.seq2seq", sequence_loss=sequence_loss)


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


def rnn_decoder(
    decoder_inputs: Sequence[tf.Tensor], initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> tuple[list[tf.Tensor], Any]:
    """With a `loop_function`, each step after the first reads what that makes of the last output."""
    outputs: list[tf.Tensor] = []
    state = initial_state
    with v1.variable_scope(scope or "rnn_decoder") as variables:
        for step, given in enumerate(decoder_inputs):
            output, state = cell(loop_function(outputs[-1], step) if loop_function and step else given, state)
            outputs.append(output)
            variables.reuse_variables()
    return outputs, state


legacy_seq2seq = Namespace(
    "tensorflow.contrib.legacy_seq2seq", sequence_loss_by_example=sequence_loss_by_example, rnn_decoder=rnn_decoder
)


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
    LSTMBlockCell=contrib_cells.LSTMBlockCell,
    LayerNormBasicLSTMCell=contrib_cells.LayerNormBasicLSTMCell,
    OutputProjectionWrapper=contrib_cells.OutputProjectionWrapper,
    static_rnn=v1.nn.static_rnn,
    static_state_saving_rnn=v1.nn.static_state_saving_rnn,
    static_bidirectional_rnn=v1.nn.static_bidirectional_rnn,
    stack_bidirectional_dynamic_rnn=stack_bidirectional_dynamic_rnn,
)
