"""Restores `tensorflow.examples.tutorials.mnist.input_data`, the MNIST loader of TensorFlow 1's own tutorials."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tlbook import datasets
from tlbook.datasets.idx import read_idx


class DataSet:
    def __init__(self, images: np.ndarray, labels: np.ndarray) -> None:
        self.images, self.labels = images, labels
        self.num_examples = len(labels)
        self._waiting = np.zeros(0, int)

    def next_batch(self, batch_size: int, shuffle: bool = True) -> tuple[np.ndarray, np.ndarray]:
        while len(self._waiting) < batch_size:
            epoch = np.random.permutation(self.num_examples) if shuffle else np.arange(self.num_examples)
            self._waiting = np.concatenate([self._waiting, epoch])
        batch, self._waiting = self._waiting[:batch_size], self._waiting[batch_size:]
        return self.images[batch], self.labels[batch]


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def read_data_sets(train_dir: str = "", one_hot: bool = False, reshape: bool = True) -> Datasets:
    """Pixels are divided by 255, and the first twelfth of the training file (5,000) is for validation."""
    images, labels, test_images, test_labels = map(read_idx, datasets.files("mnist", [Path(train_dir)]))

    def prepared(x: np.ndarray, y: np.ndarray) -> DataSet:
        return DataSet(
            x.reshape((-1, 784) if reshape else (-1, 28, 28, 1)) / np.float32(255), np.eye(10)[y] if one_hot else y
        )

    split = len(labels) // 12
    return Datasets(
        prepared(images[split:], labels[split:]),
        prepared(images[:split], labels[:split]),
        prepared(test_images, test_labels),
    )
