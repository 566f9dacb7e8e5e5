"""Batch normalisation in TensorFlow's fused kernel, and local response normalisation as a matrix product."""

from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def is_pictures(x: Any) -> bool:
    return tf.is_symbolic_tensor(x) and x.dtype == tf.float32 and x.shape.rank == 4 and bool(x.shape.as_list()[3])


def moments(x: Any, axes: Any, *args: Any, **options: Any) -> Any:
    mean, variance = v1.nn.moments(x, axes, *args, **options)
    if is_pictures(x) and isinstance(axes, list) and axes == [0, 1, 2] and mean.shape.rank == 1:
        mean.mean_of, variance.variance_of = x, x
    return mean, variance


def before_identities(tensor: Any) -> Any:
    while tf.is_symbolic_tensor(tensor) and tensor.op.type == "Identity":
        tensor = tensor.op.inputs[0]
    return tensor


def batch_normalization(
    x: Any, mean: Any, variance: Any, offset: Any, scale: Any, variance_epsilon: Any, name: Any = None
) -> Any:
    """Fused where the statistics are the batch's own, which the kernel computes again, with a short gradient."""
    is_own = getattr(before_identities(mean), "mean_of", None) is x
    is_own &= getattr(before_identities(variance), "variance_of", None) is x
    is_per_channel = is_own and all(tf.is_tensor(one) and one.shape == mean.shape for one in (offset, scale))
    if not (is_per_channel and isinstance(variance_epsilon, float)):
        return v1.nn.batch_normalization(x, mean, variance, offset, scale, variance_epsilon, name)
    with tf.control_dependencies([mean, variance]):  # the moving averages' updates hang on these
        return tf.raw_ops.FusedBatchNormV3(
            x=x, scale=scale, offset=offset, mean=[], variance=[], epsilon=variance_epsilon, name=name
        ).y


def lrn(
    input: Any, depth_radius: Any = None, bias: Any = None, alpha: Any = None, beta: Any = None, name: Any = None
) -> Any:
    if not is_pictures(input) or None in (depth_radius, bias, alpha, beta):
        return v1.nn.lrn(input, depth_radius, bias, alpha, beta, name)
    channels = np.arange(int(input.shape[3]))
    neighbours = np.float32(alpha * (abs(channels[:, None] - channels) <= depth_radius))
    with v1.name_scope(name, "LRN", [input]):
        pixels = tf.reshape(input, [-1, len(channels)])
        damping = tf.exp(-beta * tf.math.log(bias + tf.square(pixels) @ neighbours))  # `pow` is slower
        return tf.ensure_shape(tf.reshape(pixels * damping, tf.shape(input)), input.shape)
