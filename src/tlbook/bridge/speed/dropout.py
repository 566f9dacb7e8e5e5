"""Dropout whose mask is drawn in one pass. TensorFlow's random numbers cost a dense layer a fifth of its time."""

import sys
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed.shortcuts import Shortcut, made_by, watch
from tlbook.patching import TENSORFLOW, patch

HAS_XLA = sys.platform == "linux"  # it is not in every system's TensorFlow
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


def dropped(x: tf.Tensor, keep: Any, replaced: tf.Operation) -> tf.Tensor:
    """The seeds are those of the random op that this replaces, so it is as repeatable as that."""
    seeds = {name: replaced.get_attr(name) for name in ("seed", "seed2")}
    if HAS_XLA:
        drawn = tf.raw_ops.RandomUniformInt(shape=[2], minval=0, maxval=2**31 - 1, **seeds)
        mask = draw_mask(rounded_up(tf.size(x)), drawn, tf.reshape(keep, []))[: tf.size(x)]
    else:
        mask = tf.where(tf.raw_ops.RandomUniform(shape=[tf.size(x)], dtype=tf.float32, **seeds) < keep, 1 / keep, 0.0)
    # TensorFlow's optimiser must learn no more of the shape than from the replaced ops, or it overlooks a wrong batch.
    mask = tf.reshape(mask, tf.broadcast_dynamic_shape(tf.shape(x), tf.shape(keep)))
    mask.set_shape(x.shape)
    return tf.math.multiply_no_nan(x, mask)  # what is dropped becomes 0, even a NaN


def is_chance(keep: Any) -> bool:
    return np.ndim(keep) == 0 and 0 < keep <= 1


def dropout(call: Any, result: tf.Tensor) -> Shortcut | None:
    keep = call.keep_prob
    is_usual = call.noise_shape is None and call.seed is None
    if not (is_usual and tf.is_symbolic_tensor(result) and result.dtype == tf.float32):
        return None
    [random] = made_by(call, "RandomUniform") or [None]
    if random and isinstance(keep, float):
        return Shortcut([call.x], [result], lambda x: [dropped(x, float(keep), random)])
    if random and tf.is_symbolic_tensor(keep) and keep.op.type == "Placeholder":
        return Shortcut([call.x, keep], [result], lambda x, p: [dropped(x, p, random)], feed_checks={keep: is_chance})
    return None


@patch(TENSORFLOW, needs=internals.FOR_TWINS)
def fast_dropout() -> None:
    """Speed: dropout draws its mask in one pass, on Linux."""
    if HAS_XLA:
        watch(tf.compat.v1.nn, "dropout", dropout)
