"""Dropout whose mask is drawn in one pass. TensorFlow's random numbers cost a dense layer a fifth of its time."""

from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
MIXING = [(16, 0x7FEB352D), (15, 0x846CA68B)]  # shifts and factors of Chris Wellons's lowbias32 (public domain)
RANDOM_BITS = 24  # as many as a float32 holds
SMALLEST_MASK = 1024


@tf.function(jit_compile=True, autograph=False)
def draw_mask(size: tf.Tensor, seeds: tf.Tensor, keep: tf.Tensor) -> tf.Tensor:
    """1 / keep or 0 for each position, by a hash of the position and two seeds."""
    bits = tf.cast(tf.range(size), tf.uint32)
    for seed in tf.unstack(tf.bitcast(seeds, tf.uint32)):
        bits += seed
        for shift, factor in MIXING:
            bits = (bits ^ tf.bitwise.right_shift(bits, shift)) * np.uint32(factor)
    drawn = tf.cast(tf.bitcast(tf.bitwise.right_shift(bits, 32 - RANDOM_BITS), tf.int32), tf.float32)
    return tf.where(drawn < keep * 2**RANDOM_BITS, 1 / keep, 0.0)


def rounded_up(size: tf.Tensor) -> tf.Tensor:
    """XLA compiles for each size, so batches of many lengths have to share a few."""
    sizes = np.unique(np.geomspace(SMALLEST_MASK, 2**31 - 1, 64).round().astype(np.int32))
    return tf.gather(sizes, tf.searchsorted(sizes, size[None])[0])


def dropout(
    x: Any, keep_prob: Any = None, noise_shape: Any = None, seed: Any = None, name: Any = None, **rest: Any
) -> Any:
    is_usual = noise_shape is None and seed is None and not rest and tf.is_tensor(x) and x.dtype == tf.float32
    is_known = isinstance(keep_prob, float) and 0 < keep_prob < 1
    is_fed = tf.is_tensor(keep_prob) and keep_prob.dtype == tf.float32 and keep_prob.op.type == "Placeholder"
    if not (is_usual and (is_known or is_fed)) or x.graph._get_control_flow_context():
        return v1.nn.dropout(x, keep_prob, noise_shape, seed, name, **rest)
    with v1.name_scope(name, "dropout", [x]):
        seeds = tf.random.uniform([2], 0, 2**31 - 1, tf.int32)
        mask = draw_mask(rounded_up(tf.size(x)), seeds, tf.reshape(keep_prob, []))
        dropped = x * tf.reshape(mask[: tf.size(x)], tf.shape(x))
        dropped.set_shape(x.shape)
        return dropped
