"""Seeded inputs of the sizes that the book's data has. A step's time depends on sizes, and hardly on contents."""

import itertools
import string
from pathlib import Path

import numpy as np
from PIL import Image

from tlbook import datasets
from tlbook.datasets import manifest


def write_text(path: Path, n_words: int, n_different: int) -> Path:
    """Words whose frequencies follow Zipf's law. Each of them occurs."""
    names = map("".join, itertools.product(string.ascii_lowercase, repeat=4))
    words = np.array(list(itertools.islice(names, n_different)))
    ranks = (n_different ** np.random.default_rng(0).random(n_words - n_different)).astype(int)
    path.write_text(" ".join([*words[ranks], *words]), encoding="utf-8")
    return path


def write_photographs(folder: Path, side: int) -> Path:
    folder.mkdir()
    for number, noise in enumerate(np.random.default_rng(0).integers(256, size=(8, 40, 40, 3), dtype=np.uint8)):
        Image.fromarray(noise).resize((side, side)).save(folder / f"{number}.png")
    return folder


def take_for_mnist(folder: str | None) -> None:
    """From now on the four files in `folder`, if one is given, are loaded for MNIST."""
    if folder:
        stand_ins = [Path(folder, file.name) for file in manifest.find("mnist").files]
        files = datasets.files
        vars(datasets).update(files=lambda name, *places: stand_ins if name == "mnist" else files(name, *places))
