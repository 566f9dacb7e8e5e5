"""Photographs for super-resolution: reading them, enlarging in tiles, and scores beside bicubic."""

import functools
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image, ImageOps
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from tlbook import current, datasets
from tlbook.datasets import store
from tlbook.datasets.pictures import find_pictures, read_picture
from tlbook.lessons.pictures import as_bytes, draw
from tlbook.messages import TlbookError, say
from tlbook.paths import atomic_path

SCALE = 4
TILE = 192  # pixels of the small picture, margins not counted
MOST_PIXELS = 25_000_000  # of a picture to enlarge; the result then takes 1.2 GB
SCORED_SIDE = 512  # of a held-out picture's centre

Enlarger = Callable[[np.ndarray], np.ndarray]


def find_photographs(pictures: str | None, crop_size: int) -> tuple[list[Path], list[Path]]:
    """Those to train on, and up to eight that are held out: of the reader's folder, or of DIV2K."""
    run = current.run
    to_upscale, run.observed.datasets = run.observed.datasets, {}  # all that the listing has opened before
    files = find_pictures(pictures, least=2, least_side=crop_size) if pictures else datasets.files("div2k")
    run.observed.not_trained_on = to_upscale.keys() - run.observed.datasets.keys()
    run.observed.datasets |= to_upscale
    if files[0].suffix == ".zip":
        files = sorted(store.unpacked(files[0]).rglob("*.png"))
    held_out = files[::8][:8]
    return [file for file in files if file not in held_out], held_out


def as_signal(picture: np.ndarray) -> np.ndarray:
    return np.asarray(picture, np.float32) / 127.5 - 1


@functools.lru_cache(16)  # a few photographs need not be decoded again for each crop
def read_array(path: Path, least_side: int) -> np.ndarray:
    """Only one of the sample's can be too small: the reader's have been checked."""
    picture = read_picture(path)
    return np.asarray(picture if min(picture.size) >= least_side else ImageOps.cover(picture, (least_side,) * 2))


def in_tiles(small: np.ndarray, enlarge: Enlarger, margin: int) -> np.ndarray:
    """Bytes in and out. With a `margin` as wide as the network can see, the tiles leave no seams."""
    height, width, _ = small.shape
    large = np.empty((SCALE * height, SCALE * width, 3), np.uint8)
    for top in range(0, height, TILE):
        for left in range(0, width, TILE):
            above, before = min(margin, top), min(margin, left)
            tile = small[top - above : top + TILE + margin, left - before : left + TILE + margin]
            enlarged = as_bytes(enlarge(as_signal(tile)))[SCALE * above :, SCALE * before :]
            place = large[SCALE * top : SCALE * (top + TILE), SCALE * left : SCALE * (left + TILE)]
            place[:] = enlarged[: place.shape[0], : place.shape[1]]
    return large


def upscale_files(files: list[Path], enlarge: Enlarger) -> None:
    """Saves each as a PNG in upscaled/. `enlarge` takes and gives bytes."""
    Path("upscaled").mkdir(exist_ok=True)
    stems = Counter(path.stem for path in files)
    for number, path in enumerate(files, 1):
        picture = read_picture(path)
        if picture.width * picture.height > MOST_PIXELS:
            raise TlbookError("pictures.too_large", path=path, count=picture.width * picture.height, limit=MOST_PIXELS)
        target = Path("upscaled", f"{path.stem}_x4.png" if stems[path.stem] == 1 else f"{path.stem}_{number}_x4.png")
        with atomic_path(target) as partial:
            Image.fromarray(enlarge(np.asarray(picture))).save(partial)
        say("run.figure_saved", path=target.absolute())


def versions(path: Path, enlarge: Enlarger) -> dict[str, np.ndarray]:
    """A picture's centre, shrunk and enlarged again in both ways; and as it was."""
    picture = read_picture(path)
    width, height = (min(side // SCALE * SCALE, SCORED_SIDE) for side in picture.size)
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    original = picture.crop((left, top, left + width, top + height))
    small = original.resize((width // SCALE, height // SCALE), Image.Resampling.BICUBIC)
    bicubic = small.resize(original.size, Image.Resampling.BICUBIC)
    return {"bicubic": np.asarray(bicubic), "generator": enlarge(np.asarray(small)), "original": np.asarray(original)}


def scores(files: list[Path], enlarge: Enlarger) -> np.ndarray:
    """Mean PSNR and SSIM over RGB: a row for the generator, and one for bicubic."""
    rows = [
        [
            (
                peak_signal_noise_ratio(made["original"], made[name]),
                structural_similarity(made["original"], made[name], channel_axis=2),
            )
            for name in ("generator", "bicubic")
        ]
        for made in (versions(path, enlarge) for path in files)
    ]
    return np.mean(rows, axis=0)


def show_comparison(name: str, files: list[Path], enlarge: Enlarger) -> None:
    _, grid = plt.subplots(len(files), 3, squeeze=False, num=name, figsize=(11, 3.8 * len(files)), clear=True)
    for row, path in zip(grid, files, strict=True):
        for axes, (label, picture) in zip(row, versions(path, enlarge).items(), strict=True):
            top, left = (max(0, side // 2 - 96) for side in picture.shape[:2])
            draw(axes, picture[top : top + 192, left : left + 192], label)
    plt.show()
