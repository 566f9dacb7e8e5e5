"""Scores over a whole data set."""

from typing import Any

import numpy as np

BATCH_SIZE = 500


def mean_over(sess: Any, fetches: list[Any], arrays: dict[Any, np.ndarray], also: Any = None) -> np.ndarray:
    """Each fetch's mean over every example of `arrays`; `also` is fed as it is.

    A loop over `tl.iterate.minibatches` would leave out the last, partial batch (erratum partial-batch).
    """
    count = len(next(iter(arrays.values())))
    starts = range(0, count, BATCH_SIZE)
    feeds = ({tensor: array[start : start + BATCH_SIZE] for tensor, array in arrays.items()} for start in starts)
    scores = [sess.run(fetches, feed | (also or {})) for feed in feeds]
    return np.average(scores, axis=0, weights=[min(BATCH_SIZE, count - start) for start in starts])
