"""The choice of optimizer for a model with an embedding table."""

from typing import Any

from tlbook.bridge.tensorflow.namespace import tensorflow1 as tf
from tlbook.bridge.tensorflow.optimizers import LazyAdamOptimizer
from tlbook.messages import TlbookError, suggestion

# Each with a learning rate that trains word2vec. Adagrad's is the book's.
OPTIMIZERS: dict[str, tuple[Any, float]] = {
    "sgd": (tf.train.GradientDescentOptimizer, 0.5),
    "momentum": (lambda rate: tf.train.MomentumOptimizer(rate, momentum=0.9), 0.05),
    "adagrad": (lambda rate: tf.train.AdagradOptimizer(rate, initial_accumulator_value=0.1), 1.0),
    "adadelta": (tf.train.AdadeltaOptimizer, 100.0),
    "rmsprop": (tf.train.RMSPropOptimizer, 0.03),
    "adam": (tf.train.AdamOptimizer, 0.003),
    "lazy_adam": (LazyAdamOptimizer, 0.01),
    "ftrl": (tf.train.FtrlOptimizer, 1.0),
}


def make_optimizer(optimizer: str, learning_rate: float | None = None, usual_times: float = 1) -> Any:
    """With no `learning_rate`, it gets `usual_times` the rate in the table."""
    if optimizer not in OPTIMIZERS:
        raise TlbookError(
            "run.unknown_choice", name="optimizer", value=optimizer, hint=suggestion(optimizer, OPTIMIZERS)
        )
    if isinstance(learning_rate, str):
        raise TlbookError("run.needs_float", name="learning_rate", value=learning_rate)
    create, usual_rate = OPTIMIZERS[optimizer]
    return create(usual_times * usual_rate if learning_rate is None else float(learning_rate))
