"""Restores `scipy.misc`'s image functions, and mends three of `tl.prepro`'s."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy.misc
import tensorlayer as tl
from PIL import Image
from scipy import ndimage

from tlbook.datasets.pictures import in_eight_bits, is_unsigned_tiff


def as_picture(array: Any) -> Image.Image:
    """As SciPy did, this stretches anything but uint8 so that its darkest value is 0 and its brightest 255."""
    array = np.asarray(array)
    if array.dtype != np.uint8:
        array = array.astype(float) if array.dtype.kind == "i" else array  # its span may not fit its own type
        span = float(array.max()) - float(array.min()) or 1
        array = ((array - array.min()) * (255 / span) + 0.5).astype(np.uint8)
    return Image.fromarray(array)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    with Image.open(name) as picture:
        usual = {"P": "RGBA" if "transparency" in picture.info else "RGB", "1": "L"}.get(picture.mode, picture.mode)
        source = in_eight_bits(picture, is_unsigned_tiff(picture)) if mode in ("L", "RGB", "RGBA") else picture
        converted = source.convert(mode or usual)
    return np.array(converted.convert("F") if flatten else converted)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> np.ndarray:
    """`size` is (height, width), a fraction, or a whole percentage."""
    picture = Image.fromarray(np.asarray(arr, np.float32)) if mode == "F" else as_picture(arr)
    if np.ndim(size) == 0:
        fraction = size / 100 if isinstance(size, int) else size
        size = (picture.height * fraction, picture.width * fraction)
    method = Image.Resampling[interp.replace("bicubic", "cubic").replace("cubic", "bicubic").upper()]
    height, width = int(size[0]), int(size[1])
    # Width first, as Pillow did in 2018. Each pass rounds, so the order shows.
    return np.array(picture.resize((width, picture.height), method).resize((width, height), method))


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    as_picture(arr).save(name, format)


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


def install() -> None:
    vars(scipy.misc).update(imread=imread, imresize=imresize, imsave=imsave, toimage=as_picture)
    vars(tl.prepro).update(crop=crop, elastic_transform_multi=elastic_transform_multi, threading_data=threading_data)
