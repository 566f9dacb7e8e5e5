"""The reader's pictures, as cameras and editors really save them."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import SAMPLEFORMAT, TiffImageFile

from tlbook import current
from tlbook.messages import TlbookError, say
from tlbook.paths import visible_files

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif", ".ppm", ".pgm"}
WHITES_IN_16_BITS = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]  # cameras often fill only some of them
WHITES_IN_32_BITS = [1, 255]


def find_pictures(
    place: str | Path, least: int = 1, least_side: int = 1, also_expected: Iterable[str] = ()
) -> list[Path]:
    """One picture, or those in a folder and its subfolders, by name. Each one's header is checked now."""
    path = current.path_of(place)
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
    current.note_data(path)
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
        is_unsigned = is_unsigned_tiff(stored)
        picture = in_eight_bits(ImageOps.exif_transpose(stored), is_unsigned)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture.convert("RGB")


def read_rgb(path: str | Path) -> np.ndarray:
    """As (height, width, 3), from 0 to 255."""
    return np.asarray(read_picture(path))


def is_unsigned_tiff(picture: Image.Image) -> bool:
    """Pillow reads all 32-bit numbers as signed, which would turn such a picture's bright half dark."""
    return isinstance(picture, TiffImageFile) and picture.tag_v2.get(SAMPLEFORMAT, (1,))[0] == 1


def in_eight_bits(picture: Image.Image, is_unsigned: bool = False) -> Image.Image:
    """`convert` would clip deeper greys. Their files do not say what white is, so the values have to show it."""
    if picture.mode[0] not in "IF":
        return picture
    stored = np.asarray(picture)
    values = (stored.view(np.uint32) if is_unsigned and picture.mode == "I" else stored).astype(np.float64)
    finite = values[np.isfinite(values)]
    darkest, brightest = (finite.min(), finite.max()) if finite.size else (0, 0)
    has_16_bits = picture.mode.startswith("I;16")
    whites = WHITES_IN_16_BITS if has_16_bits else WHITES_IN_32_BITS
    black, white = 0.0, next((white for white in whites if white >= brightest), brightest)
    if has_16_bits and not (stored % 257).any():  # eight bits that were saved as sixteen
        white = 65535
    elif darkest < brightest and (
        darkest < 0 or not white / 4 <= brightest <= whites[-1] or brightest - darkest < white / 16
    ):
        black, white = darkest, brightest  # measurements on a scale of their own
    scaled = np.nan_to_num((values - black) * (255 / (white - black)))
    return Image.fromarray(scaled.clip(0, 255).round().astype(np.uint8))


def read_square(path: str | Path, size: int, crop: int | None = None, share: float = 1) -> np.ndarray:
    """The central `crop` pixels, or that `share` of the largest square, resized to `size`. Values from 0 to 255."""
    picture = read_picture(path)
    side = max(1, round(share * min(*picture.size, crop or picture.width)))
    left, top = (picture.width - side) // 2, (picture.height - side) // 2
    square = picture.crop((left, top, left + side, top + side))
    return np.asarray(square.resize((size, size), Image.Resampling.BILINEAR))
