"""Mends TensorLayer's batches: `predict` keeps a row for each example, and a loop that gets no batch is told why."""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import current
from tlbook.messages import TlbookError, say

ITERATORS = ("minibatches", "seq_minibatches", "seq_minibatches2", "ptb_iterator")
SIZES = ("batch_size", "seq_length", "num_steps", "stride")


def predict(sess: Any, network: Any, X: Any, x: Any, y_op: Any, batch_size: int | None = None) -> Any:
    """1.8.3 joins the batches side by side (erratum predict-batches)."""
    no_dropout = tl.utils.dict_to_one(network.all_drop)
    if batch_size is None or not len(X):
        return sess.run(y_op, {x: X, **no_dropout})
    if batch_size < 1:
        raise TlbookError("run.too_small", name="batch_size", value=batch_size, least=1)
    parts = [sess.run(y_op, {x: X[start : start + batch_size], **no_dropout}) for start in range(0, len(X), batch_size)]
    return tf.nest.map_structure(lambda *values: np.concatenate([np.atleast_1d(one) for one in values]), *parts)


def telling_of_no_batch(iterate: Callable[..., Iterator[Any]]) -> Callable[..., Iterator[Any]]:
    @functools.wraps(iterate)
    def batches(*args: Any, **kwargs: Any) -> Iterator[Any]:
        is_empty = True
        for batch in iterate(*args, **kwargs):
            is_empty = False
            yield batch
        if is_empty:
            given = inspect.signature(iterate).bind(*args, **kwargs).arguments
            sizes = ", ".join(f"{name}={given[name]}" for name in SIZES if name in given)
            cell_run = getattr(current.notebook_shell(), "execution_count", None)
            say_once(iterate.__name__, len(given.get("inputs", given.get("raw_data", ()))), sizes, cell_run)

    return batches


@functools.cache
def say_once(function: str, count: int, sizes: str, cell_run: int | None) -> None:
    """Not in every epoch; but again when a notebook's cell runs again."""
    say("errors.no_batch", function=function, count=count, sizes=sizes)


def install() -> None:
    tl.utils.predict = predict
    for name in ITERATORS:
        setattr(tl.iterate, name, telling_of_no_batch(getattr(tl.iterate, name)))
