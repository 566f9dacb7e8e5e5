"""Grids of pictures."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from skimage.util import montage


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


def draw(axes: Any, picture: np.ndarray, title: str) -> None:
    axes.imshow(picture, cmap="gray", interpolation="nearest")
    axes.set_title(title, fontsize=10)
    axes.axis("off")


def mosaic(images: np.ndarray, columns: int) -> np.ndarray:
    """The pictures side by side, each stretched to its own range, with a white line between them."""
    tiles = [np.squeeze(image) if np.ndim(image) > 1 else image.reshape(28, 28) for image in images]
    tiles = [(tile - tile.min()) / (np.ptp(tile) or 1) for tile in tiles]
    channel_axis = -1 if tiles[0].ndim == 3 else None
    shape = (math.ceil(len(tiles) / columns), columns)
    white = (1, 1, 1) if channel_axis else 1
    return montage(np.array(tiles), fill=white, grid_shape=shape, padding_width=1, channel_axis=channel_axis)
