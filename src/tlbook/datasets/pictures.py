"""The reader's pictures, as cameras and editors really save them."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tlbook import current
from tlbook.messages import TlbookError, say
from tlbook.paths import visible_files

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".ppm", ".pgm"}


def find_pictures(
    place: str | Path, least: int = 1, least_side: int = 1, also_expected: Iterable[str] = ()
) -> list[Path]:
    """One picture, or those in a folder and its subfolders, by name. Each one's header is checked now."""
    path = current.run.launch_folder / str(place)
    if not path.exists():
        raise TlbookError("pictures.no_such_place", path=place)
    files = visible_files(path)
    pictures = [file for file in files if file.suffix.lower() in SUFFIXES] if path.is_dir() else [path]
    if others := [file.name for file in files if file.suffix.lower() not in {*SUFFIXES, *also_expected}]:
        say("pictures.skipped", count=len(others), names=", ".join(others[:5]))
    if len(pictures) < least:
        raise TlbookError("pictures.too_few", path=place, count=len(pictures), least=least)
    for file in pictures:
        with opened(file) as picture:
            if min(picture.size) < least_side:
                raise TlbookError("pictures.too_small", path=file, size="{}×{}".format(*picture.size), least=least_side)
    say("pictures.using_own", count=len(pictures), path=path)
    current.run.datasets[str(path)] = "own"
    return pictures


@contextlib.contextmanager
def opened(path: str | Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as picture:
            yield picture
    except (OSError, Image.DecompressionBombError) as error:
        raise TlbookError("pictures.unreadable", path=path, cause=error) from None


def read_picture(path: str | Path) -> Image.Image:
    """Upright and in RGB. What is transparent becomes white."""
    with opened(path) as stored:
        picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")


def read_square(path: str | Path, size: int, crop: int | None = None, share: float = 1) -> np.ndarray:
    """The central `crop` pixels, or that `share` of the largest square, resized to `size`. Values from 0 to 255."""
    picture = read_picture(path)
    side = max(1, round(share * min(*picture.size, crop or picture.width)))
    left, top = (picture.width - side) // 2, (picture.height - side) // 2
    square = picture.crop((left, top, left + side, top + side))
    return np.asarray(square.resize((size, size), Image.Resampling.BILINEAR))
