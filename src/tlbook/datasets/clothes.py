"""The sample of Fashion-MNIST as picture files, where it stands in for photographs."""

from pathlib import Path

import numpy as np
from PIL import Image

from tlbook.datasets import manifest
from tlbook.datasets.idx import read_idx

NAMES = ["T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot"]
COLOURS = {
    "red": (1, 0.1, 0.1),
    "green": (0.1, 1, 0.1),
    "blue": (0.2, 0.3, 1),
    "yellow": (1, 1, 0.1),
    "white": (1, 1, 1),
}


def examples() -> list[tuple[np.ndarray, str]]:
    """Test pictures, which the stand-in weights were not trained on."""
    flowers = manifest.find("flowers")
    images, labels = (read_idx(flowers.sample_folder / name) for name in flowers.sample["files"])
    return [(image, NAMES[label]) for image, label in zip(images, labels, strict=True)]


def as_files(folder: Path, count: int) -> dict[Path, str]:
    folder.mkdir(exist_ok=True)
    files = {folder / f"{number:03}.png": example for number, example in enumerate(examples()[:count])}
    for path, (image, _) in files.items():
        Image.fromarray(image).save(path)
    return {path: name for path, (_, name) in files.items()}


def as_captioned_files(folder: Path) -> list[Path]:
    """Each picture is tinted, and gets a text file of captions that name its colour and its kind."""
    paths = []
    for number, (image, name) in enumerate(examples()):
        colour = list(COLOURS)[number % len(COLOURS)]
        paths.append(path := folder / f"{colour} {name}/{number:03}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((image[..., None] * COLOURS[colour]).astype(np.uint8)).save(path)
        path.with_suffix(".txt").write_text(f"a {colour} {name}\nthis {name} is {colour}\n", encoding="utf-8")
    return paths
