"""The picture functions that `scipy.misc` had."""

import contextlib
from typing import Any

import numpy as np
import scipy.misc
from PIL import Image

from tlbook.datasets.pictures import in_eight_bits, is_unsigned_tiff
from tlbook.patching import patch, replace
from tlbook.paths import atomic_path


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
    with atomic_path(name) if isinstance(name, str) else contextlib.nullcontext(name) as target:
        as_picture(arr).save(target, format)


@patch("scipy<2")
def scipy_pictures() -> None:
    """`scipy.misc` has `imread`, `imresize`, `imsave` and `toimage`, with their contrast stretch."""
    replace(scipy.misc, imread, imresize, imsave, toimage=as_picture)
