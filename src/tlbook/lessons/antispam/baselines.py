"""What simple means score on the same messages, so that a network's accuracy can be judged."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tlbook.lessons.antispam.messages import Message

LEAKING_MARKS = set("，。！")


def baselines(training: list[Message], test: list[Message]) -> dict[str, float]:
    labels, answers = ([message.label for message in part] for part in (training, test))

    def by_one_threshold(clue: dict[str, list[list[int]]]) -> float:
        return DecisionTreeClassifier(max_depth=1).fit(clue["training"], labels).score(clue["test"], answers)

    parts = {"training": training, "test": test}
    marks = {name: [[int(bool(LEAKING_MARKS & set(one.text)))] for one in part] for name, part in parts.items()}
    lengths = {name: [[len(one.words)] for one in part] for name, part in parts.items()}
    linear = make_pipeline(TfidfVectorizer(analyzer=list), LinearSVC()).fit([one.words for one in training], labels)
    return {
        "the commoner class": float(np.mean(np.equal(answers, np.bincount(labels).argmax()))),
        "length alone": by_one_threshold(lengths),
        "three marks, before cleaning": by_one_threshold(marks),
        "a linear model of the words": linear.score([one.words for one in test], answers),
    }


def show_accuracies(name: str, accuracies: dict[str, float]) -> None:
    _, axes = plt.subplots(num=name, figsize=(7, 3), clear=True)
    axes.bar_label(axes.barh(list(accuracies), list(accuracies.values())), fmt="{:.1%}", padding=3)
    axes.set(xlim=(0, 1.1), xlabel="accuracy on the test messages")
    plt.show()


def neighbour_agreement(training: list[Message], words: list[str], vectors: np.ndarray, most: int = 500) -> float:
    """Do a common word's nearest words lean to the same class as it does? A correlation: random vectors give 0."""
    ids = {word: index for index, word in enumerate(words[1 : most + 1])}
    counts = np.ones((len(ids), 2))
    for message in training:
        counts[[ids[word] for word in message.words if word in ids], message.label] += 1
    lean, common = np.log(counts[:, 0] / counts[:, 1]), vectors[1 : most + 1]
    nearest = np.argsort(-common @ common.T)[:, 1:9]
    return float(np.corrcoef(lean, lean[nearest].mean(axis=1))[0, 1])
