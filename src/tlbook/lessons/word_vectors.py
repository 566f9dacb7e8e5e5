"""Judging word vectors, and handing them to other programs. `vectors` has one row of length 1 per word."""

from collections.abc import Mapping

import numpy as np

from tlbook import storage
from tlbook.paths import atomic_write

NUMBERS = {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
OTHER_NUMBERS = {"ten", "eleven", "twelve", "twenty", "thirty", "forty", "fifty", "hundred", "thousand"}
QUESTIONS_AT_ONCE = 256  # each takes a row of scores as long as the vocabulary


def number_neighbours(vectors: np.ndarray, dictionary: Mapping[str, int], top_k: int = 8) -> float | None:
    """Of the words nearest to zero ... nine, the share that are numbers too. Random vectors score about 0."""
    if not dictionary.keys() >= NUMBERS:
        return None
    similarity = vectors[[dictionary[word] for word in sorted(NUMBERS)]] @ vectors.T
    nearest = np.argsort(-similarity)[:, 1 : top_k + 1]
    return float(np.isin(nearest, [dictionary[word] for word in dictionary.keys() & (NUMBERS | OTHER_NUMBERS)]).mean())


def analogy_accuracy(vectors: np.ndarray, questions: np.ndarray) -> float | None:
    """For each "a is to b as c is to d": is d the word nearest to c + b - a, leaving out a, b and c?"""
    right = 0
    for start in range(0, len(questions), QUESTIONS_AT_ONCE):
        batch = questions[start : start + QUESTIONS_AT_ONCE]
        a, b, c, d = batch.T
        similarity = (vectors[c] + vectors[b] - vectors[a]) @ vectors.T
        np.put_along_axis(similarity, batch[:, :3], -np.inf, axis=1)
        right += int((similarity.argmax(axis=1) == d).sum())
    return right / len(questions) if len(questions) else None


def save_word2vec_text(name: str, vectors: np.ndarray, reverse_dictionary: Mapping[int, str]) -> None:
    """The text format of the original word2vec program, which gensim and most other tools read."""
    numbers = " %.6f" * vectors.shape[1]
    with atomic_write(name) as file:
        file.write(b"%d %d\n" % vectors.shape)
        for index, vector in enumerate(vectors):
            file.write(f"{reverse_dictionary[index]}{numbers % tuple(vector.tolist())}\n".encode())


def save_for_reuse(vectors: np.ndarray, words: list[str]) -> None:
    """The two files that `ch05/reuse_embeddings` reads."""
    storage.save("word2vec.npz", {"params": [vectors]})
    dictionary = {word: index for index, word in enumerate(words)}
    storage.save("word2vec.npy", {"dictionary": dictionary, "reverse_dictionary": dict(enumerate(words))})
