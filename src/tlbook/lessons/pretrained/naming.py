"""Has a classifier name pictures, and shows what it says."""

import importlib.resources
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from tlbook.datasets import clothes
from tlbook.datasets.pictures import find_pictures
from tlbook.lessons.pretrained import Weights
from tlbook.lessons.tables import write_table

MOST_SHOWN = 6
# scikit-image's, each with the classes of ImageNet that are right for it.
PHOTOGRAPHS = {
    "chelsea.png": {"tabby", "tiger cat", "Egyptian cat"},
    "coffee.png": {"espresso", "cup"},
    "motorcycle_left.png": {"moped", "motor scooter"},
}


def to_classify(pictures: str | None, weights: Weights) -> dict[Path, set[str]]:
    """The reader's pictures, or else examples; with the right names, where they are known."""
    if pictures:
        return {path: set() for path in find_pictures(pictures)}
    if weights.names == clothes.NAMES:
        return {path: {name} for path, name in clothes.as_files(Path("clothes"), count=100).items()}
    folder = Path(str(importlib.resources.files("skimage")), "data")
    return {folder / name: right for name, right in PHOTOGRAPHS.items()}


def name_pictures(files: dict[Path, set[str]], weights: Weights, classify: Callable[[np.ndarray], np.ndarray]) -> float:
    """Classifies the pictures, prints the first few and all of the reader's own, and reports."""
    chances = {}
    for index, (path, right) in enumerate(files.items()):
        chances[path] = prob = classify(weights.read(path))
        if index < MOST_SHOWN or not right:
            print(f"{path.name}:", ", ".join(f"{weights.names[one]} {prob[one]:.0%}" for one in np.argsort(-prob)[:5]))
    return report(files, weights, chances)


def report(files: dict[Path, set[str]], weights: Weights, chances: dict[Path, np.ndarray]) -> float:
    """Writes every picture's top five to top5.csv, and draws the first few. Returns the share named rightly, or NaN."""
    n_shown = min(len(files), MOST_SHOWN)
    _, grid = plt.subplots(n_shown, 2, squeeze=False, num="top5", figsize=(9, 2 * n_shown), layout="tight", clear=True)
    rows, hits = [], []
    for index, (path, right) in enumerate(files.items()):
        best = np.argsort(-chances[path])[:5]
        names = [weights.names[one] for one in best]
        rows += [[path, rank, weights.names[one], f"{chances[path][one]:.4f}"] for rank, one in enumerate(best, 1)]
        hits += [names[0] in right] if right else []
        if index < n_shown:
            grid[index, 0].imshow(weights.read(path))
            grid[index, 0].axis("off")
            grid[index, 1].barh(range(5), chances[path][best], tick_label=names)
            grid[index, 1].set(xlim=(0, 1), ylim=(4.6, -0.6))
    plt.show()
    write_table("top5.csv", ["picture", "rank", "name", "probability"], rows)
    return float(np.mean(hits)) if hits else float("nan")
