"""Mends three of `tl.prepro`'s functions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorlayer as tl
from scipy import ndimage

from tlbook.patching import TENSORLAYER, patch, replace


def crop(x: np.ndarray, wrg: int, hrg: int, is_random: bool = False, row_index: int = 0, col_index: int = 1) -> Any:
    """TensorLayer's random offset never reaches the last two positions (erratum crop-offset)."""
    spare = (x.shape[row_index] - hrg, x.shape[col_index] - wrg)
    if min(spare) < 0:
        raise ValueError(f"cannot crop {hrg}×{wrg} out of a picture of shape {x.shape}")
    top, left = (np.random.randint(room + 1) if is_random else room // 2 for room in spare)
    return x[top : top + hrg, left : left + wrg]


def elastic_transform_multi(
    x: Sequence[np.ndarray],
    alpha: float,
    sigma: float,
    mode: str = "constant",
    cval: float = 0,
    is_random: bool = False,
) -> np.ndarray:
    """TensorLayer moves pixels along the diagonal only, and seeds by the clock's second (erratum elastic-warp)."""
    shape = x[0].shape[:2]
    shifts = ndimage.gaussian_filter(np.random.uniform(-1, 1, (2, *shape)), (0, sigma, sigma), mode=mode, cval=cval)
    places = np.indices(shape) + alpha * shifts
    return np.array([ndimage.map_coordinates(one.reshape(shape), places, order=1).reshape(one.shape) for one in x])


def threading_data(data: Sequence[Any], fn: Callable[..., Any], thread_count: int | None = None, **kwargs: Any) -> Any:
    """Without the threads, which drew random numbers in a different order each time and hid `fn`'s errors."""
    if thread_count:
        bounds = np.linspace(0, len(data), thread_count + 1).round().astype(int)
        return np.concatenate([fn(data[start:end], **kwargs) for start, end in zip(bounds, bounds[1:], strict=False)])
    results = [fn(item, **kwargs) for item in data]
    try:
        return np.asarray(results)
    except ValueError:  # pictures of different sizes
        return results


@patch(TENSORLAYER)
def mended_augmentation() -> None:
    """`tl.prepro.crop`, `elastic_transform_multi` and `threading_data` are right, and follow the seed."""
    replace(tl.prepro, crop, elastic_transform_multi, threading_data)
