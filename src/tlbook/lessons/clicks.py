"""What the appendix's two listings share: opening the log, splitting it, and scoring a model on it."""

import functools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logit

from tlbook import current, slots, storage
from tlbook.datasets import clicks
from tlbook.messages import TlbookError, say
from tlbook.runner.identity import began_without_digests
from tlbook.runner.results import CHECKPOINT
from tlbook.slots.hold_out import held_out_rows

LABEL = "click"
GENERATED_ROWS = 150_000
HELD_OUT_EVERY = 10
EDGES = np.linspace(-12, 12, 24_001)  # logits are counted in bins, so that scoring a log takes no memory


class Clicks:
    """The reader's log, or for None a generated one. Its fields are a sparse float vector, and then sequences."""

    def __init__(self, log: str | None, names: Sequence[Any], sizes: Sequence[int], **settings: Any) -> None:
        if not len(names) == len(sizes) > 0 or (log is None and tuple(sizes) != clicks.SIZES):
            raise TlbookError("slots.names_and_sizes")
        kinds = [slots.sparse_float_vector] + [slots.integer_sequence] * (len(names) - 1)
        self.features = [kind(str(name), size) for kind, name, size in zip(kinds, names, sizes, strict=True)]
        self.fields = [*self.features, slots.integer_value(LABEL, 2)]
        self.true_chances = None
        path = Path("generated_log.tsv").absolute() if log is None else current.path_of(log)
        if log is None:
            self.true_chances = clicks.write_log(path, GENERATED_ROWS)
        self.log = slots.ClickLog(path, self.fields, **settings)
        say("data.using_own", path=path) if log else say("slots.generated", count=GENERATED_ROWS)
        current.run.observed.datasets |= {str(path): "own"} if log else {"generated clicks": "sample"}

    @property
    def identity(self) -> list[tuple[str, int]]:
        return [(path.name, path.stat().st_size) for path in self.log.files]

    @functools.cached_property
    def is_held_out(self) -> np.ndarray:
        """For each row. Finding out takes a pass over the log."""
        by_content = held_out_rows(self.log, LABEL, HELD_OUT_EVERY)
        folder = current.run.folder
        folder = folder.parent.parent if folder.parent.name == "tasks" else folder  # a local worker follows its chief
        saved = storage.load(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else {}
        return np.arange(len(by_content)) % HELD_OUT_EVERY == 0 if began_without_digests(saved) else by_content

    def numbered(self) -> Iterator[tuple[slots.Batch, np.ndarray]]:
        first, n_rows = 0, len(self.is_held_out)
        for block in self.log:
            yield block, np.arange(first, min(first + len(block), n_rows))  # rows that were logged since are not used
            first += len(block)

    def training_batches(self, batch_size: int, worker: int = 0, n_workers: int = 1) -> Iterator[slots.Batch]:
        """One pass over a worker's share. One row in ten is held out."""
        for block, numbers in self.numbered():
            is_own = ~self.is_held_out[numbers] & (numbers // HELD_OUT_EVERY % n_workers == worker)
            yield from block.take(np.flatnonzero(is_own)).minibatches(batch_size)

    def score(self, logits_for: Callable[[slots.Batch], np.ndarray]) -> tuple["Scores", "Scores | None", slots.Counts]:
        """One pass: the held-out rows' scores, the best possible ones if they are known, and the other rows' counts."""
        scores, best, counts = Scores(), Scores(), slots.Counts(self.features, LABEL)
        for block, numbers in self.numbered():
            is_held_out = self.is_held_out[numbers]
            counts.add(block.take(np.flatnonzero(~is_held_out)))
            held_out = block.take(np.flatnonzero(is_held_out))
            scores.add(logits_for(held_out), held_out[LABEL])
            if self.true_chances is not None:
                best.add(logit(self.true_chances[numbers[is_held_out]]), held_out[LABEL])
        if not scores.counts.sum(axis=1).all():
            say("slots.no_auc")
        return scores, None if self.true_chances is None else best, counts


class Scores:
    def __init__(self) -> None:
        self.counts = np.zeros((2, len(EDGES) + 1))  # by label and bin
        self.total_loss = 0.0

    def add(self, logits: np.ndarray, labels: np.ndarray) -> None:
        np.add.at(self.counts, (labels, np.searchsorted(EDGES, logits)), 1)
        self.total_loss += float(np.logaddexp(0, np.where(labels, -logits, logits)).sum())

    @property
    def log_loss(self) -> float:
        return self.total_loss / self.counts.sum()

    @property
    def curve(self) -> np.ndarray:
        """The shares of non-clicks and of clicks above each threshold, from the highest down."""
        above = np.cumsum(np.pad(self.counts[:, ::-1], [(0, 0), (1, 0)]), axis=1)
        return above / np.where(above[:, -1:], above[:, -1:], np.nan)

    @property
    def auc(self) -> float:
        """The chance that a click is ranked above a non-click. NaN if there are not both."""
        return float(np.trapezoid(self.curve[1], self.curve[0]))


def show_roc(name: str, scores: Scores, best: Scores | None) -> None:
    plt.figure(name, figsize=(5, 5), clear=True)
    for label, one in {"the model": scores, "the planted signal": best}.items():
        if one:
            plt.plot(*one.curve, label=f"{label}: AUC {one.auc:.3f}")
    plt.plot([0, 1], [0, 1], ":", color="grey", label="chance")
    plt.xlabel("share of the non-clicks taken")
    plt.ylabel("share of the clicks taken")
    plt.legend()
    plt.show()
