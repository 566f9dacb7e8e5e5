"""From messages' words to a classifier's input."""

from dataclasses import dataclass

import numpy as np

CNN_LENGTH = 20


@dataclass
class Vectors:
    words: list[str]  # the first stands for every unknown one
    table: np.ndarray  # a row of length 1 for each

    def __post_init__(self) -> None:
        self.ids = {word: index for index, word in enumerate(self.words)}

    def features(self, network: str, messages: list[list[str]]) -> np.ndarray:
        """The words' vectors: in a sequence padded with zeros for `rnn` and `cnn`, and summed for `mlp`."""
        rows = [self.table[[self.ids.get(word, 0) for word in words]] for words in messages]
        if network == "mlp":
            return np.array([one.sum(axis=0) for one in rows])
        length = CNN_LENGTH if network == "cnn" else max(map(len, rows))
        padded = np.zeros((len(rows), length, self.table.shape[1]), np.float32)
        for place, one in zip(padded, rows, strict=True):
            place[: len(one)] = one[:length]
        return padded
