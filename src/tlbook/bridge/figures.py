"""Pictures that 2018 code shows in a window are saved in the output folder; a notebook shows them inline too."""

import itertools
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import tensorlayer as tl

from tlbook import current
from tlbook.messages import say

TSNE_ITERATIONS = 5000  # as in TensorLayer


def save_open_figures(close: bool = True) -> None:
    """Each goes to a PNG named after its label, as in `plt.figure("loss")`, or else numbered."""
    if "matplotlib.pyplot" not in sys.modules:
        return
    plt = sys.modules["matplotlib.pyplot"]
    for figure in map(plt.figure, plt.get_fignums()):
        if figure.axes:
            label = re.sub(r"[^\w.-]+", "_", figure.get_label())
            unused = (path for number in itertools.count(1) if not (path := Path(f"figure_{number}.png")).exists())
            file = Path(f"{label}.png") if label else next(unused)
            figure.savefig(file, bbox_inches="tight")
            say("run.figure_saved", path=file.absolute())
    if close:
        plt.close("all")


def tsne_embedding(
    embeddings: np.ndarray,
    reverse_dictionary: Mapping[int, str],
    plot_only: int = 500,
    second: float = 5,
    saveable: bool = False,
    name: str = "tsne",
    fig_idx: int = 9862,
) -> None:
    """scikit-learn has renamed an argument that TensorLayer passes, and now refuses very few points."""
    import matplotlib.pyplot as plt
    from sklearn.manifold import TSNE

    vectors = embeddings[:plot_only]
    tsne = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), init="pca", max_iter=TSNE_ITERATIONS)
    points = tsne.fit_transform(vectors)
    plt.figure(name, figsize=(18, 18), clear=True)
    plt.scatter(points[:, 0], points[:, 1], s=12)
    for index, point in enumerate(points):
        label = reverse_dictionary[index]
        plt.annotate(label, point, xytext=(5, 2), textcoords="offset points", ha="right", parse_math=False)
    plt.axis("off")
    if saveable:
        plt.savefig(f"{name}.pdf")
    plt.show()


def install() -> None:
    tl.visualize.tsne_embedding = tsne_embedding
    if current.run.script:
        os.environ["MPLBACKEND"] = "module://tlbook.bridge.figure_backend"
    elif current.notebook_shell():
        import matplotlib.pyplot as plt

        show = plt.show

        def save_and_show(*args: object, **kwargs: object) -> None:
            if current.run.target:  # a listing's notebook, which has an output folder
                save_open_figures(close=False)
            show(*args, **kwargs)

        plt.show = save_and_show
