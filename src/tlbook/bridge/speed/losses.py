"""The two losses over a vocabulary, in fewer passes."""

from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed.shortcuts import Shortcut, is_float32, made_by, provided, watch
from tlbook.patching import TENSORFLOW, patch

MANY_CLASSES = 1000


def cross_entropy(call: Any, result: tf.Tensor) -> Shortcut | None:
    is_wide = is_float32(call.logits, rank=2) and (call.logits.shape.as_list()[1] or 0) >= MANY_CLASSES
    if is_wide and tf.is_symbolic_tensor(call.labels) and call.labels.shape.rank == 1:
        return Shortcut([call.logits, call.labels], [result], wide_cross_entropy)
    return None


def wide_cross_entropy(logits: tf.Tensor, labels: tf.Tensor) -> list[tf.Tensor]:
    are_classes = tf.reduce_all((labels >= 0) & (labels < int(logits.shape[1])))
    logits, labels = provided(are_classes & tf.equal(tf.size(labels), tf.shape(logits)[0]), logits, labels)
    places = tf.stack([tf.range(tf.size(labels)), tf.cast(labels, tf.int32)], axis=1)

    @tf.custom_gradient
    def loss(logits: tf.Tensor, places: tf.Tensor) -> Any:
        chances = tf.nn.softmax(logits)
        # The right class's chance may be too small for a float32. The likeliest's never is.
        behind_likeliest = tf.reduce_max(logits, 1) - tf.gather_nd(logits, places)

        def gradient(upstream: Any) -> list[tf.Tensor | None]:
            upstream = tf.convert_to_tensor(upstream)
            return [tf.tensor_scatter_nd_sub(chances * upstream[:, None], places, upstream), None]

        return behind_likeliest - tf.math.log(tf.reduce_max(chances, 1)), gradient

    return [loss(logits, places)]


def nce_loss(call: Any, result: tf.Tensor) -> Shortcut | None:
    """TensorFlow's takes a hundred small ops with its gradient, and each costs more to start than to do.

    Its own ops still draw the noise words and look up the rows. The batch's size has to be fixed.
    """
    is_usual = call.num_true == 1 and not call.remove_accidental_hits and isinstance(call.num_sampled, int)
    found = [op.outputs[0] for op in made_by(call, "StopGradient", "GatherV2")]
    if not (is_usual and is_float32(call.inputs, rank=2) and len(found) == 5):
        return None
    _, true_counts, noise_counts, rows, biases = found
    num_sampled = call.num_sampled
    if not all(map(is_float32, (true_counts, noise_counts, rows, biases), (2, 1, 2, 1))):
        return None
    n_rows, width = call.inputs.shape.as_list()
    wanted = [[n_rows, 1], [num_sampled], [(n_rows or 0) + num_sampled, width]]
    if None in (n_rows, width) or [one.shape.as_list() for one in (true_counts, noise_counts, rows)] != wanted:
        return None

    def build(inputs: tf.Tensor, rows: tf.Tensor, biases: tf.Tensor, true: tf.Tensor, noise: tf.Tensor, _: Any) -> Any:
        offsets = biases - tf.math.log(tf.concat([tf.reshape(true, [-1]), noise], axis=0))
        return [noise_contrast(inputs, rows, offsets, num_sampled)]

    [true_ids, *_] = made_by(call, "Reshape")  # TensorFlow counts the rows of these
    return Shortcut([call.inputs, rows, biases, true_counts, noise_counts, true_ids.outputs[0]], [result], build)


def noise_contrast(inputs: tf.Tensor, rows: tf.Tensor, offsets: tf.Tensor, num_sampled: int) -> tf.Tensor:
    """`rows` and `offsets` have the true words' first, one for each input, and then the noise words'."""

    @tf.custom_gradient
    def loss(inputs: tf.Tensor, rows: tf.Tensor, offsets: tf.Tensor) -> Any:
        true_rows, noise_rows = tf.split(rows, [-1, num_sampled])
        true_offsets, noise_offsets = tf.split(offsets, [-1, num_sampled])
        against_true = -(tf.reduce_sum(inputs * true_rows, 1) + true_offsets)
        for_noise = tf.nn.bias_add(tf.matmul(inputs, noise_rows, transpose_b=True), noise_offsets)

        def gradient(upstream: Any) -> list[tf.Tensor]:
            upstream = tf.convert_to_tensor(upstream)
            by_true = -upstream * tf.sigmoid(against_true)
            column, by_noise = tf.expand_dims(by_true, 1), tf.expand_dims(upstream, 1) * tf.sigmoid(for_noise)
            return [
                column * true_rows + by_noise @ noise_rows,
                tf.concat([column * inputs, tf.matmul(by_noise, inputs, transpose_a=True)], axis=0),
                tf.concat([by_true, tf.reduce_sum(by_noise, 0)], axis=0),
            ]

        return tf.nn.softplus(against_true) + tf.reduce_sum(tf.nn.softplus(for_noise), 1), gradient

    return loss(inputs, rows, offsets)


@patch(TENSORFLOW, needs=internals.FOR_TWINS)
def fast_losses() -> None:
    """Speed: NCE and a wide cross-entropy take fewer passes."""
    watch(tf.compat.v1.nn, "sparse_softmax_cross_entropy_with_logits", cross_entropy)
    watch(tf.compat.v1.nn, "nce_loss", nce_loss)
