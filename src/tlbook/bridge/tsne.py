"""Restores TensorLayer's t-SNE picture."""

from collections.abc import Mapping

import numpy as np
import tensorlayer as tl

from tlbook.paths import atomic_path

TSNE_ITERATIONS = 5000  # as in TensorLayer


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
    from threadpoolctl import threadpool_limits

    vectors = embeddings[:plot_only]
    tsne = TSNE(perplexity=min(30, (len(vectors) - 1) / 3), init="pca", max_iter=TSNE_ITERATIONS)
    with threadpool_limits(1):  # its threads wait for each other at every step: ten times slower on a busy computer
        points = tsne.fit_transform(vectors)
    plt.figure(name, figsize=(18, 18), clear=True)
    plt.scatter(points[:, 0], points[:, 1], s=12)
    for index, point in enumerate(points):
        label = reverse_dictionary[index]
        plt.annotate(label, point, xytext=(5, 2), textcoords="offset points", ha="right", parse_math=False)
    plt.axis("off")
    if saveable:
        with atomic_path(f"{name}.pdf") as partial:
            plt.savefig(partial)
    plt.show()


def install() -> None:
    tl.visualize.tsne_embedding = tsne_embedding
