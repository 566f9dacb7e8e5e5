"""Grids of pictures, animations and learning curves."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from skimage.util import montage

from tlbook import current
from tlbook.messages import say
from tlbook.paths import atomic_path, atomic_write


def show_digits(name: str, images: np.ndarray, predictions: np.ndarray, labels: np.ndarray) -> None:
    """Forty digits and then ten mistakes, each under its prediction. A mistake is red, with the answer in brackets."""
    shown = np.concatenate([np.arange(40), 40 + np.flatnonzero(predictions[40:] != labels[40:])[:10]])
    _, grid = plt.subplots(5, 10, num=name, figsize=(10, 6), clear=True)
    for axes, image, prediction, label in zip(
        grid.flat, images[shown], predictions[shown], labels[shown], strict=False
    ):
        axes.imshow(image.reshape(28, 28), cmap="gray_r")
        is_right = prediction == label
        axes.set_title(str(prediction) if is_right else f"{prediction} ({label})", color="black" if is_right else "red")
        axes.axis("off")
    plt.show()


def show_rows(name: str, rows: dict[str, np.ndarray]) -> None:
    """A labelled row of pictures for each entry. Flat rows of 784 numbers are digits."""
    _, grid = plt.subplots(len(rows), squeeze=False, num=name, figsize=(10, 1.4 * len(rows)), clear=True)
    for axes, (label, images) in zip(grid.flat, rows.items(), strict=True):
        draw(axes, mosaic(images, columns=len(images)), label)
    plt.show()


def show_weights(name: str, weights: np.ndarray, most: int = 100) -> None:
    """What each unit of a first layer looks for: a dense layer's (784, units), or a convolution's filters."""
    units = np.moveaxis(weights, -1, 0)[:most]
    columns = math.ceil(math.sqrt(len(units)))
    _, axes = plt.subplots(num=name, figsize=(7, 7), clear=True)
    draw(axes, mosaic(units, columns), f"weights of the first {len(units)} units")
    plt.show()


def show_curves(name: str, curves: Mapping[str, Any], x_label: str, smooth: int = 1) -> None:
    """A curve is a list, for 1, 2, 3 ..., or a dictionary by epoch. A point is the mean of the last `smooth` values."""
    if not any(map(len, curves.values())):  # nothing was left to train, so the earlier curves stay
        return show_saved(current.run.folder / f"{name}.png")
    plt.figure(name, figsize=(7, 4), clear=True)
    for label, curve in curves.items():
        points = curve if isinstance(curve, Mapping) else dict(enumerate(curve, 1))
        values = list(points.values())
        means = [np.mean(values[max(0, end - smooth) : end]) for end in range(1, len(values) + 1)]
        plt.plot(list(points), means, ".-" if len(means) < 50 else "-", label=label)
    plt.gca().xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    plt.xlabel(x_label)
    plt.legend()
    plt.show()


def save_grid(path: str, images: np.ndarray, columns: int = 8) -> None:
    """A generator's pictures, with values from -1 to 1, in their true colours."""
    Path(path).parent.mkdir(exist_ok=True)
    with atomic_path(path) as partial:
        Image.fromarray(mosaic(as_bytes(images), columns)).save(partial)


def as_bytes(images: np.ndarray) -> np.ndarray:
    return ((np.clip(images, -1, 1) + 1) * 127.5).round().astype(np.uint8)


def show_grids_over_time(name: str, folder: str, most: int = 4) -> None:
    """Of the grids that `save_grid` has left in a folder: a few side by side, and all as an animation."""
    paths = sorted(Path(folder).glob("[!.]*.png"))
    shown = [paths[index] for index in np.unique(np.linspace(0, len(paths) - 1, most).round().astype(int))]
    _, grid = plt.subplots(1, len(shown), squeeze=False, num=name, figsize=(4 * len(shown), 4), clear=True)
    for axes, path in zip(grid.flat, shown, strict=True):
        draw(axes, plt.imread(path), path.stem)
    plt.show()
    show_animation(name, [np.asarray(Image.open(path)) for path in paths], seconds_each=0.4)


def show_animation(name: str, frames: Sequence[np.ndarray], seconds_each: float) -> None:
    first, *others = map(Image.fromarray, frames)
    with atomic_write(path := current.run.folder / f"{name}.gif") as file:
        first.save(file, "GIF", save_all=True, append_images=others, duration=1000 * seconds_each, loop=0)
    show_saved(path)


def show_saved(path: Path) -> None:
    if not path.exists():
        return say("run.nothing_to_draw", name=path.name)
    say("run.figure_saved", path=path.absolute())
    if current.notebook_shell():
        from IPython import display

        display.display(display.Image(path))


def draw(axes: Any, picture: np.ndarray, title: str) -> None:
    axes.imshow(picture, cmap="gray", interpolation="nearest")
    axes.set_title(title, fontsize=10, parse_math=False)
    axes.axis("off")


def mosaic(images: np.ndarray, columns: int) -> np.ndarray:
    """The pictures side by side, with a white line between them. Unless they are bytes, each is stretched to 0-1."""
    tiles = [np.squeeze(image) if np.ndim(image) > 1 else image.reshape(28, 28) for image in images]
    are_bytes = tiles[0].dtype == np.uint8
    tiles = tiles if are_bytes else [(tile - tile.min()) / (np.ptp(tile) or 1) for tile in tiles]
    channel_axis = -1 if tiles[0].ndim == 3 else None
    shape = (math.ceil(len(tiles) / columns), columns)
    white = [255 if are_bytes else 1] * (3 if channel_axis else 1)
    return montage(np.array(tiles), fill=white, grid_shape=shape, padding_width=1, channel_axis=channel_axis)
