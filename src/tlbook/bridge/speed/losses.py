"""The two losses over a vocabulary, in fewer passes."""

from typing import Any

import tensorflow as tf

v1 = tf.compat.v1
MANY_CLASSES = 1000


def is_matrix(x: Any) -> bool:
    return tf.is_symbolic_tensor(x) and x.dtype == tf.float32 and x.shape.rank == 2


def sparse_softmax_cross_entropy_with_logits(labels: Any = None, logits: Any = None, name: Any = None) -> Any:
    is_wide = is_matrix(logits) and (logits.shape.as_list()[1] or 0) >= MANY_CLASSES
    if not (is_wide and tf.is_tensor(labels) and labels.dtype.is_integer and labels.shape.rank == 1):
        return v1.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name=name)

    @tf.custom_gradient
    def cross_entropy(logits: tf.Tensor) -> Any:
        chances = tf.nn.softmax(logits)
        # The right class's chance may be too small for a float32. The likeliest's never is.
        behind_likeliest = tf.reduce_max(logits, 1) - tf.gather(logits, labels, batch_dims=1)
        places = tf.stack([tf.range(tf.size(labels, labels.dtype)), labels], axis=1)

        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return tf.tensor_scatter_nd_sub(chances * upstream[:, None], places, upstream)

        return behind_likeliest - tf.math.log(tf.reduce_max(chances, 1)), gradient

    with v1.name_scope(name, "cross_entropy", [logits]):
        return cross_entropy(logits)


def nce_loss(
    weights: Any, biases: Any, labels: Any, inputs: Any, num_sampled: int, num_classes: int, *args: Any, **options: Any
) -> Any:
    """TensorFlow's takes a hundred small ops with its gradient, and each costs more to start than to do."""
    sampled_values, name = options.get("sampled_values"), options.get("name", "nce_loss")
    is_usual = not args and set(options) <= {"sampled_values", "name"} and is_matrix(inputs)
    is_whole = all(isinstance(one, tf.Variable) and one.shape.is_fully_defined() for one in (weights, biases))
    if not (is_usual and is_whole and tf.is_tensor(labels) and labels.shape.is_compatible_with([None, 1])):
        return v1.nn.nce_loss(weights, biases, labels, inputs, num_sampled, num_classes, *args, **options)

    with v1.name_scope(name):
        labels = tf.cast(labels, tf.int64)
        sampled, true_count, sampled_count = sampled_values or tf.random.log_uniform_candidate_sampler(
            labels, 1, num_sampled, unique=True, range_max=num_classes
        )
        ids = tf.concat([tf.reshape(labels, [-1]), tf.cast(sampled, tf.int64)], axis=0)
        counts = tf.stop_gradient(tf.concat([tf.reshape(true_count, [-1]), sampled_count], axis=0))
        offsets = tf.nn.embedding_lookup(biases, ids) - tf.math.log(counts)
        return noise_contrast(inputs, tf.nn.embedding_lookup(weights, ids), offsets, num_sampled)


def noise_contrast(inputs: tf.Tensor, rows: tf.Tensor, offsets: tf.Tensor, num_sampled: int) -> tf.Tensor:
    """`rows` and `offsets` have the true words' first, one for each input, and then the noise words'."""

    @tf.custom_gradient
    def loss(inputs: tf.Tensor, rows: tf.Tensor, offsets: tf.Tensor) -> Any:
        true_rows, noise_rows = tf.split(rows, [-1, num_sampled])
        true_offsets, noise_offsets = tf.split(offsets, [-1, num_sampled])
        against_true = -(tf.reduce_sum(inputs * true_rows, 1) + true_offsets)
        for_noise = tf.nn.bias_add(tf.matmul(inputs, noise_rows, transpose_b=True), noise_offsets)

        def gradient(upstream: tf.Tensor) -> list[tf.Tensor]:
            by_true = -upstream * tf.sigmoid(against_true)
            column, by_noise = tf.expand_dims(by_true, 1), tf.expand_dims(upstream, 1) * tf.sigmoid(for_noise)
            return [
                column * true_rows + by_noise @ noise_rows,
                tf.concat([column * inputs, tf.matmul(by_noise, inputs, transpose_a=True)], axis=0),
                tf.concat([by_true, tf.reduce_sum(by_noise, 0)], axis=0),
            ]

        return tf.nn.softplus(against_true) + tf.reduce_sum(tf.nn.softplus(for_noise), 1), gradient

    return loss(inputs, rows, offsets)
