"""Mends TensorLayer's batches: `predict` keeps a row for each example, and a loop that gets no batch is told why."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import current
from tlbook.messages import TlbookError, say_once, text
from tlbook.patching import TENSORLAYER, arguments_of, patch, replace, wrap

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


def telling_of_no_batch(iterate: Callable[..., Iterator[Any]], *args: Any, **kwargs: Any) -> Iterator[Any]:
    is_empty, current.run.observed.no_batch = True, ""
    for batch in iterate(*args, **kwargs):
        is_empty = False
        yield batch
    if is_empty:
        given = arguments_of(iterate, args, kwargs)
        sizes = ", ".join(f"{name}={given[name]}" for name in SIZES if name in given)
        count = len(given.get("inputs", given.get("raw_data", ())))
        values = {"function": iterate.__name__, "count": count, "sizes": sizes}
        current.run.observed.no_batch = text("errors.no_batch", **values)
        cell_run = getattr(current.notebook_shell(), "execution_count", None)  # a cell that runs again is told again
        say_once("errors.no_batch", cell_run=cell_run, **values)


@patch(TENSORLAYER)
def whole_batches() -> None:
    """`tl.utils.predict` keeps a row for each example. A `tl.iterate` loop that gets no batch is told why."""
    replace(tl.utils, predict)
    for name in ITERATORS:
        wrap(tl.iterate, name, telling_of_no_batch)
