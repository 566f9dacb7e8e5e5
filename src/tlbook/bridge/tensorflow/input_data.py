"""Restores `tensorflow.examples.tutorials.mnist.input_data`, the MNIST loader of TensorFlow 1's own tutorials."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from tlbook import datasets
from tlbook.datasets.idx import read_idx

WHOLE_SIZE = 60_000


class DataSet:
    def __init__(self, images: np.ndarray, labels: np.ndarray) -> None:
        self.images, self.labels = images, labels
        self.num_examples = len(labels)
        self._waiting, self._served = np.zeros(0, int), 0

    @property
    def epochs_completed(self) -> int:
        return max(0, self._served - 1) // self.num_examples

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[np.ndarray, ...]:
        while len(self._waiting) < batch_size:
            epoch = np.random.permutation(self.num_examples) if shuffle else np.arange(self.num_examples)
            self._waiting = np.concatenate([self._waiting, epoch])
        batch, self._waiting = self._waiting[:batch_size], self._waiting[batch_size:]
        self._served += batch_size
        return self.images[batch], self.labels[batch]


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def read_data_sets(
    train_dir: str = "",
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
) -> Datasets:
    """The start of the training file is for validation. Of the sample, that is the same share."""
    images, labels, test_images, test_labels = map(read_idx, datasets.files("mnist", [Path(train_dir)]))

    def prepared(x: np.ndarray, y: np.ndarray) -> DataSet:
        pixels = x.reshape((-1, 784) if reshape else (-1, 28, 28, 1))
        return DataSet(pixels if dtype == tf.uint8 else pixels / np.float32(255), np.eye(10)[y] if one_hot else y)

    split = len(labels) * validation_size // WHOLE_SIZE
    return Datasets(
        prepared(images[split:], labels[split:]),
        prepared(images[:split], labels[:split]),
        prepared(test_images, test_labels),
    )
