"""From messages' words to a classifier's input."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

CNN_LENGTH = 20


@dataclass
class Vectors:
    words: list[str]  # the first stands for every unknown one
    table: np.ndarray  # a row of length 1 for each

    def __post_init__(self) -> None:
        self.ids = {word: index for index, word in enumerate(self.words)}

    def features(self, network: str, messages: list[list[str]]) -> np.ndarray:
        """The words' vectors: in a sequence padded with zeros for `rnn` and `cnn`, and summed for `mlp`."""
        if network == "cnn":
            messages = [words[:CNN_LENGTH] for words in messages]
        ids = np.array([self.ids.get(word, 0) for words in messages for word in words], int)
        lengths = np.array([len(words) for words in messages])
        if network == "mlp":
            counts = np.ones(len(ids), np.float32), ids, np.append(0, lengths.cumsum())
            return sparse.csr_array(counts, shape=(len(messages), len(self.table))) @ self.table
        length = CNN_LENGTH if network == "cnn" else lengths.max()
        padded = np.zeros((len(messages), length, self.table.shape[1]), np.float32)
        padded[np.arange(length) < lengths[:, None]] = self.table[ids]
        return padded
