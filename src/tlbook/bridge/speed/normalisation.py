"""Batch normalisation in TensorFlow's fused kernel, and local response normalisation as a matrix product."""

from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed.shortcuts import Shortcut, as_read, is_float32, made_by, watch
from tlbook.patching import TENSORFLOW, patch

v1 = tf.compat.v1


def is_pictures(x: Any) -> bool:
    return is_float32(x, rank=4) and bool(x.shape.as_list()[3])


def moments(call: Any, result: Any) -> None:
    mean, variance = result
    is_per_channel = isinstance(call.axes, list | tuple) and list(call.axes) == [0, 1, 2] and mean.shape.rank == 1
    if is_pictures(call.x) and is_per_channel:
        mean.tlbook_moments = call.x, variance, made_by(call)


def through_identities(tensor: tf.Tensor) -> list[tf.Tensor]:
    return [tensor, *through_identities(tensor.op.inputs[0])] if tensor.op.type == "Identity" else [tensor]


def batch_normalization(call: Any, result: tf.Tensor) -> Shortcut | None:
    """Fused where the statistics are the batch's own, which the kernel computes again, with a short gradient."""
    per_channel = list(map(as_read, (call.mean, call.variance, call.offset, call.scale)))
    epsilon = call.variance_epsilon
    if not (isinstance(epsilon, float) and all(is_float32(one, rank=1) for one in per_channel)):
        return None
    means, variances = map(through_identities, per_channel[:2])
    measured, variance, measuring = getattr(means[-1], "tlbook_moments", (None, None, []))
    if not (measured is call.x and variance is variances[-1] and all(p.shape == variance.shape for p in per_channel)):
        return None

    def build(x: tf.Tensor, mean: tf.Tensor, variance: tf.Tensor, offset: tf.Tensor, scale: tf.Tensor) -> Any:
        with tf.control_dependencies([mean, variance]):  # the moving averages' updates hang on these
            return [
                tf.raw_ops.FusedBatchNormV3(x=x, scale=scale, offset=offset, mean=[], variance=[], epsilon=epsilon).y
            ]

    return Shortcut([call.x, *per_channel], [result], build, measuring + [one.op for one in means + variances])


def lrn(call: Any, result: tf.Tensor) -> Shortcut | None:
    radius, bias, alpha, beta = map(result.op.get_attr, ("depth_radius", "bias", "alpha", "beta"))
    if not (is_pictures(call.input) and 0 <= radius < 1000 and min(bias, alpha, beta) > 0):
        return None
    channels = np.arange(int(call.input.shape[3]))

    def build(x: tf.Tensor) -> list[tf.Tensor]:
        def by_product() -> tf.Tensor:
            neighbours = np.float32(alpha * (abs(channels[:, None] - channels) <= radius))
            pixels = tf.reshape(x, [-1, len(channels)])
            damping = tf.exp(-beta * tf.math.log(bias + tf.square(pixels) @ neighbours))  # `pow` is slower
            return tf.reshape(pixels * damping, tf.shape(x))

        # A product would spread a NaN to channels that are not its neighbours.
        is_finite = tf.math.is_finite(tf.nn.l2_loss(x))
        return [v1.cond(is_finite, by_product, lambda: v1.nn.lrn(x, radius, bias, alpha, beta))]

    return Shortcut([call.input], [result], build)


@patch(TENSORFLOW, needs=internals.FOR_TWINS)
def fast_normalisation() -> None:
    """Speed: fused batch normalisation, and local response normalisation as a product."""
    watch(v1.nn, "moments", moments)
    watch(v1.nn, "batch_normalization", batch_normalization)
    watch(v1.nn, "lrn", lrn)
    watch(v1.nn, "local_response_normalization", lrn)
