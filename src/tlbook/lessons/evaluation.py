"""Scores over a whole data set."""

from typing import Any

import numpy as np
from skimage.transform import resize

from tlbook.datasets.clothes import COLOURS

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


def thumbnail_distance(made: np.ndarray, real: np.ndarray) -> float:
    """How unlike two sets of pictures are: the Fréchet distance between Gaussians fitted to their 8×8 thumbnails.

    0 is the same distribution, and 1 is as far as drawing the average real picture every time.
    It sees layout, colour and variety, but no detail.
    """
    a, b = thumbnails(made), thumbnails(real)
    spread_a, spread_b = ((rows - rows.mean(axis=0)) / np.sqrt(len(rows)) for rows in (a, b))
    overlap = np.linalg.norm(spread_a @ spread_b.T, "nuc")  # the trace of the root of the covariances' product
    gap = np.square(a.mean(axis=0) - b.mean(axis=0)).sum()
    return float((gap + np.square(spread_a).sum() - 2 * overlap) / np.square(spread_b).sum() + 1)


def share_nearer(made: np.ndarray, real: np.ndarray) -> float:
    """How often a made picture's thumbnail is nearer to its own real picture's than to another's. Chance is 0.5."""
    distances = np.linalg.norm(thumbnails(made)[:, None] - thumbnails(real), axis=2)
    return float((distances > distances.diagonal()[:, None]).sum() / (len(made) * (len(made) - 1)))


def share_of_right_colour(made: np.ndarray, real: np.ndarray) -> float:
    """How often a made picture has its real picture's colour, out of red, green, blue, yellow and white."""
    palette = np.array([tint / np.linalg.norm(tint) for tint in map(np.array, COLOURS.values())])
    made_colours, real_colours = ((images.mean(axis=(1, 2)) @ palette.T).argmax(axis=1) for images in (made, real))
    return float(np.mean(made_colours == real_colours))


def thumbnails(images: np.ndarray) -> np.ndarray:
    return resize(images, (len(images), 8, 8)).reshape(len(images), -1)
