"""Faster ways to the same float32 results. docs/speed.md says what each buys."""

import sys

from tlbook.bridge import startup
from tlbook.bridge.namespace import tensorflow1
from tlbook.bridge.speed import dropout, gradients, losses, lstm, normalisation, repeated_runs


def install() -> None:
    gradients.install()
    repeated_runs.install()
    if startup.has_gpu():  # the rest stands in for slow CPU kernels
        return
    vars(tensorflow1.nn).update(
        moments=normalisation.moments,
        batch_normalization=normalisation.batch_normalization,
        lrn=normalisation.lrn,
        local_response_normalization=normalisation.lrn,
        sparse_softmax_cross_entropy_with_logits=losses.sparse_softmax_cross_entropy_with_logits,
        nce_loss=losses.nce_loss,
    )
    if sys.platform == "linux":  # XLA is not in every system's TensorFlow
        vars(tensorflow1.nn).update(dropout=dropout.dropout)
    lstm.install()
