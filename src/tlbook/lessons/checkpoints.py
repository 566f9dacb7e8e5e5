"""Saves training as it stands, optimizer state included, and takes it up again."""

import functools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tensorflow as tf

from tlbook import current, storage
from tlbook.bridge.rerun import first_name
from tlbook.bridge.weights import assign
from tlbook.display import duration
from tlbook.messages import TlbookError, say

SECONDS_BETWEEN_SAVES = 30
SHARE_FOR_SAVING = 0.03  # of the time; a large network is saved less often


class Checkpoint:
    """The file checkpoint.npz in the run's folder.

    It resumes only with the listing's parameters as they were, apart from those in `may_change`,
    and with the same `data`: anything that identifies the training set, where that can be the reader's own.
    """

    def __init__(self, sess: Any, data: Any = None, may_change: Sequence[str] = ()) -> None:
        self.sess = sess
        self.path = Path("checkpoint.npz").absolute()
        self.variables = sess.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
        self.names = [first_name(variable.op.name) for variable in self.variables]
        run = current.run
        self.settings = {name: run.namespace.get(name) for name in run.parameters if name not in may_change}
        trainable = sess.graph.get_collection(tf.compat.v1.GraphKeys.TRAINABLE_VARIABLES)
        self.settings["network"] = " ".join(first_name(variable.op.name) for variable in trainable)
        self.settings |= {"listing": Path(run.target).stem, "data": data or run.settings.data}
        self.next_save_at = time.perf_counter() + SECONDS_BETWEEN_SAVES

    @functools.cached_property
    def finished_epochs(self) -> dict[str, int]:
        return self.resume({})[0]

    def epochs(self, n_epoch: int, stage: str = "training") -> "Epochs":
        """1, 2 ... n_epoch, without those that an earlier run has finished. Saves as it goes."""
        return Epochs(self, stage, range(self.finished_epochs.get(stage, 0) + 1, n_epoch + 1))

    def restore(self) -> None:
        """For using a network without training it further."""
        if not self.path.exists():
            raise TlbookError("weights.nothing_trained", path=self.path)
        self.resume()

    @property
    def is_due(self) -> bool:
        return time.perf_counter() > self.next_save_at

    def save_if_due(self) -> None:
        """For the steps of a long epoch. A resumed run begins that epoch again, from the weights that were saved."""
        if self.is_due:
            self.save(self.finished_epochs)

    def save(self, *progress: Any) -> None:
        started = time.perf_counter()
        values = dict(zip(self.names, self.sess.run(self.variables), strict=True))
        storage.save(self.path, {"settings": self.settings, "variables": values, "progress": progress})
        now = time.perf_counter()
        self.next_save_at = now + max(SECONDS_BETWEEN_SAVES, (now - started) / SHARE_FOR_SAVING)

    def resume(self, *at_start: Any) -> tuple[Any, ...]:
        """Restores the variables and returns what `save` was given; with no checkpoint, returns `at_start`."""
        if not self.path.exists():
            return at_start
        saved = storage.load(self.path)
        before = saved["settings"]
        changes = [
            f"{name}: {before[name]} -> {now}" for name, now in self.settings.items() if before.get(name, now) != now
        ]
        if changes and current.run.steps:  # a notebook's reader has changed something and runs the cell again
            earlier = self.path.rename(self.path.with_stem(f"checkpoint-{time.time_ns()}"))
            say("weights.starting_afresh", changes=", ".join(changes), path=earlier.name)
            return at_start
        if changes:
            raise TlbookError("weights.other_settings", path=self.path, changes=", ".join(changes))
        # A notebook's graph may also hold leftovers of an optimizer that was built twice.
        kept = {
            name: variable
            for name, variable in zip(self.names, self.variables, strict=True)
            if name in saved["variables"]
        }
        assign(self.sess, list(kept.values()), [saved["variables"][name] for name in kept])
        say("weights.resumed", path=self.path)
        return saved["progress"]


@dataclass
class Epochs:
    checkpoint: Checkpoint
    stage: str
    remaining: range

    def __len__(self) -> int:
        return len(self.remaining)

    def __iter__(self) -> Iterator[int]:
        finished = self.checkpoint.finished_epochs
        for turn, epoch in enumerate(self.remaining):
            started = time.perf_counter()
            try:
                yield epoch
            except GeneratorExit:  # the loop was left: an error's weights must not replace good ones
                if current.run.limit_reached:
                    self.checkpoint.save(finished)
                raise
            finished[self.stage] = epoch
            if turn == 1 and (seconds := (time.perf_counter() - started) * len(self)) > SECONDS_BETWEEN_SAVES:
                say("run.expected_epochs", duration=duration(seconds), epochs=len(self))  # the first also evaluates
            if epoch == self.remaining[-1] or self.checkpoint.is_due:
                self.checkpoint.save(finished)
