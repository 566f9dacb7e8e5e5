"""Restores TensorLayer's word2vec helpers on Python 3, for a text of any size, and makes them fast."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import tensorlayer as tl

from tlbook.datasets.analogies import read_analogies
from tlbook.messages import TlbookError, say
from tlbook.patching import TENSORLAYER, patch, replace
from tlbook.paths import atomic_path, atomic_write

TSNE_ITERATIONS = 5000  # as in TensorLayer
log = tl._logging.info


def build_words_dataset(
    words: Collection[Any], vocabulary_size: int = 50000, printable: bool = True, unk_key: Any = "UNK"
) -> tuple[list[int], list[Any], dict[Any, int], dict[int, Any]]:
    """TensorLayer refuses a text with too few words. Here the spare ids get names, so that a script runs on."""
    counts = Counter(words)
    counts.pop(unk_key, None)
    frequent = counts.most_common(vocabulary_size - 1)
    spare = [(f"<unused {index}>", 0) for index in range(len(frequent) + 1, vocabulary_size)]
    count = [[unk_key, len(words) - sum(times for _, times in frequent)], *frequent, *spare]
    dictionary = {word: index for index, (word, _) in enumerate(count)}
    if printable:
        log(f"Real vocabulary size    {len(counts)}")
        log(f"Limited vocabulary size {vocabulary_size}")
    if spare:
        say("data.small_vocabulary", count=len(counts), size=vocabulary_size)
    data = list(map(dictionary.get, words, itertools.repeat(0)))
    return data, count, dictionary, dict(enumerate(dictionary))


def generate_skip_gram_batch(
    data: Sequence[int], batch_size: int, num_skips: int, skip_window: int, data_index: int = 0
) -> tuple[np.ndarray, np.ndarray, int]:
    """Each centre word is paired with `num_skips` different neighbours, drawn at random."""
    if batch_size % num_skips or num_skips > 2 * skip_window:
        raise TlbookError("data.bad_skips", batch_size=batch_size, num_skips=num_skips, skip_window=skip_window)
    n_centres = batch_size // num_skips
    end = data_index + n_centres + 2 * skip_window + 1  # as in TensorLayer: see the erratum skip-gram-gap
    stretch = data[data_index:end] if end <= len(data) else [data[i % len(data)] for i in range(data_index, end)]
    ids = np.asarray(stretch, np.int32)
    positions = np.random.random((n_centres, 2 * skip_window)).argsort()[:, :num_skips]
    positions += positions >= skip_window  # step over the centre itself
    positions += np.arange(n_centres)[:, None]
    centres = ids[skip_window : skip_window + n_centres]
    return centres.repeat(num_skips), ids[positions].reshape(-1, 1), end % len(data)


def read_analogies_file(
    eval_file: str = "questions-words.txt", word2id: dict[Any, int] | None = None, encoding: str = "utf-8"
) -> np.ndarray:
    """TensorLayer looks the words up as bytes, and so drops every question on Python 3."""
    ids = {word.decode() if isinstance(word, bytes) else word: index for word, index in (word2id or {}).items()}
    questions, n_skipped = read_analogies(eval_file, ids, encoding)
    log(f"Questions: {len(questions)}")
    log(f"Skipped: {n_skipped}")
    return questions


def save_vocab(count: Sequence[Any] = (), name: str = "vocab.txt") -> None:
    """Always UTF-8; TensorLayer uses the system's encoding, which may lack the words' characters."""
    with atomic_write(name) as file:
        for word, times in count:
            file.write(b"%s %d\n" % (word if isinstance(word, bytes) else word.encode(), times))
    log(f"{len(count)} vocab saved to {name}")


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


@patch(TENSORLAYER)
def word_helpers() -> None:
    """The vocabulary, skip-gram batches and analogy reader work on Python 3, and t-SNE on today's scikit-learn."""
    replace(tl.nlp, build_words_dataset, generate_skip_gram_batch, read_analogies_file, save_vocab)
    replace(tl.visualize, tsne_embedding)
