"""Grids of pictures."""

import matplotlib.pyplot as plt
import numpy as np


def show_digits(name: str, images: np.ndarray, predictions: np.ndarray, labels: np.ndarray) -> None:
    """The first fifty digits, each under its prediction; a wrong one is red, with the right digit in brackets."""
    _, grid = plt.subplots(5, 10, num=name, figsize=(10, 6), clear=True)
    for axes, image, prediction, label in zip(grid.flat, images, predictions, labels, strict=False):
        axes.imshow(image.reshape(28, 28), cmap="gray_r")
        is_right = prediction == label
        axes.set_title(str(prediction) if is_right else f"{prediction} ({label})", color="black" if is_right else "red")
        axes.axis("off")
    plt.show()
