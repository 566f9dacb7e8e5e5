"""Grids of pictures."""

import matplotlib.pyplot as plt
import numpy as np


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
