"""Knows the book's data again when it is fed: which part an example is from, and its label."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import tensorlayer as tl

from tlbook.bridge.tensorflow import input_data
from tlbook.patching import TENSORLAYER, patch, wrap

PARTS = {3: ("training", "validation", "test"), 2: ("training", "test")}
# The loaders give a sample, and a script may have typed the whole set's sizes.
WHOLE_SIZES = {"training": 50_000, "validation": 10_000, "test": 10_000}
TUTORIAL_SIZES = {"training": 55_000, "validation": 5_000, "test": 10_000}
CHECKED_LABELS = 50


class Example(NamedTuple):
    part: str
    label: int


wholes: dict[int, tuple[str, Any]] = {}  # by id: the part, and the examples, to keep their id their own
label_arrays: dict[int, Any] = {}
examples: dict[bytes, Example] = {}
whole_sizes: dict[str, int] = {}
iterated: list[str] = []  # the parts that `tl.iterate` is going through


def name_of(value: Any) -> str | None:
    """For what a loader has returned."""
    return wholes[id(value)][0] if id(value) in wholes else "labels" if id(value) in label_arrays else None


def part_of(batch: np.ndarray) -> str | None:
    """A batch that was distorted, or is made of word ids, is known by the loop that it came from."""
    example = examples.get(batch[0].tobytes()) if len(batch) else None
    return example.part if example else next(reversed(iterated), None)


def is_one_hot(values: Any) -> bool:
    values = np.asarray(values)
    is_table = values.ndim == 2 and values.shape[1] > 1 and values.dtype.kind in "fiu" and len(values) > 1
    return is_table and bool(((values == 0) | (values == 1)).all() and (values.sum(axis=1) == 1).all())


def has_other_labels(batch: np.ndarray, beside: np.ndarray) -> bool:
    """Whether `beside` holds labels, and not those of the batch's examples."""
    labels = beside.argmax(axis=1) if is_one_hot(beside) else beside
    known = [examples.get(example.tobytes()) for example in batch[:CHECKED_LABELS]]
    if labels.dtype.kind not in "iu" or labels.size != len(batch):
        return False
    return any(example and example.label != label for example, label in zip(known, labels.ravel(), strict=False))


def remember(pairs: list[tuple[np.ndarray, np.ndarray]], sizes: dict[str, int]) -> None:
    whole_sizes.update(sizes)
    for part, (images, labels) in zip(PARTS[len(pairs)], pairs, strict=True):
        wholes[id(images)], label_arrays[id(labels)] = (part, images), labels
        numbers = labels.argmax(axis=1) if labels.ndim == 2 else labels
        examples.update({image.tobytes(): Example(part, number) for image, number in zip(images, numbers, strict=True)})


def load_pictures(load: Any, *args: Any, **kwargs: Any) -> Any:
    loaded = load(*args, **kwargs)
    remember(list(zip(loaded[::2], loaded[1::2], strict=True)), WHOLE_SIZES)
    return loaded


def load_tutorial_mnist(load: Any, *args: Any, **kwargs: Any) -> Any:
    loaded = load(*args, **kwargs)
    remember([(part.images, part.labels) for part in loaded], TUTORIAL_SIZES)
    return loaded


def load_treebank(load: Any, *args: Any, **kwargs: Any) -> Any:
    loaded = load(*args, **kwargs)
    wholes.update({id(ids): (part, ids) for part, ids in zip(PARTS[3], loaded, strict=False)})
    return loaded


def going_through(batches: Iterator[Any], part: str) -> Iterator[Any]:
    iterated.append(part)
    try:
        yield from batches
    finally:
        iterated.remove(part)


def iterate(function: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
    whole = wholes.get(id(args[0] if args else kwargs.get("inputs", kwargs.get("raw_data"))))
    batches = function(*args, **kwargs)
    return going_through(batches, whole[0]) if whole else batches


@patch(TENSORLAYER)
def watched_loaders() -> None:
    wrap(tl.files, "load_mnist_dataset", load_pictures)
    wrap(tl.files, "load_cifar10_dataset", load_pictures)
    wrap(tl.files, "load_ptb_dataset", load_treebank)
    wrap(input_data, "read_data_sets", load_tutorial_mnist)
    for name in ("minibatches", "ptb_iterator"):
        wrap(tl.iterate, name, iterate)
