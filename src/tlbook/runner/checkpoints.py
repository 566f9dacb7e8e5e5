"""Saves training as it stands, optimizer state included, and takes it up again."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import tensorflow as tf

from tlbook import current, storage
from tlbook.bridge.tensorflow.graphs import saved_name
from tlbook.bridge.tensorlayer import weights
from tlbook.messages import TlbookError, say
from tlbook.runner import results
from tlbook.runner.identity import Identity
from tlbook.runner.notebook import cells

SECONDS_BETWEEN_SAVES = 30
SHARE_FOR_SAVING = 0.03  # of the time; a large network is saved less often


class Start(NamedTuple):
    """How things stood when a notebook's cell first began to train."""

    values: list[Any]
    finished_epochs: dict[str, int]
    tally: current.Tally


class Checkpoint:
    """The file checkpoint.npz in the run's folder.

    It resumes only the same code on the same files, with the listing's parameters as they were apart from those in
    `may_change`. `data` is anything that tells one training set from another where there are no files to compare.
    """

    def __init__(self, sess: Any, data: Any = None, may_change: Sequence[str] = ()) -> None:
        self.sess, self.run, self.seen = sess, current.run, current.run.observed
        self.path = (self.run.folder / results.CHECKPOINT).absolute()
        graph = sess.graph if sess else tf.Graph()  # a Q-table has no session, and only carried variables
        self.variables = graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
        self.names = [saved_name(variable) for variable in self.variables]
        trainable = graph.get_collection(tf.compat.v1.GraphKeys.TRAINABLE_VARIABLES)
        self.identity = Identity(self.run, [saved_name(variable) for variable in trainable], data, may_change)
        self.starts: dict[Any, Start] = vars(sess or self).setdefault("tlbook_starts", {})  # by a notebook's cell
        self.trained_as: dict[str, Any] = {}  # the identity of the weights in the session
        self.finished_epochs: dict[str, int] = {}
        self.next_save_at = time.perf_counter() + SECONDS_BETWEEN_SAVES
        self.is_training, self.turn_started = False, 0.0
        self.seen.checkpoint = self

    def load(self) -> dict[str, Any]:
        return storage.load(self.path)

    def carried(self) -> dict[str, Any]:
        """The script's own variables that training goes on from."""
        return {}

    def values(self) -> list[Any]:
        return self.sess.run(self.variables) if self.variables else []

    def assign(self, variables: list[Any], values: list[Any]) -> None:
        if variables:
            weights.assign(self.sess, variables, values)

    def epochs(self, n_epoch: int, stage: str = "training") -> "Turns":
        return self.turns(range(1, n_epoch + 1), stage)

    def turns(self, items: range, stage: str) -> "Turns":
        """The items without those that an earlier run has finished. Saves as it goes."""
        start = self.start_of_cell()
        if not self.trained_as or self.identity.changes_since(self.trained_as):
            [self.finished_epochs] = self.resume(dict(start.finished_epochs) if start else {})
            if start and stage in start.finished_epochs:  # the weights from before this stage are not to be had
                raise TlbookError("weights.run_all_again")
        self.trained_as = self.identity.following(self.trained_as)
        self.seen.epochs = self.finished_epochs
        return Turns(self, stage, items[self.finished_epochs.get(stage, 0) :])

    def restore(self) -> None:
        """For using a network without training it further."""
        if not self.path.exists():
            raise TlbookError("weights.nothing_trained", path=self.path)
        saved = self.load()
        if changes := self.identity.changes_since(saved):
            raise TlbookError("weights.other_settings", path=self.path, changes=changes)
        [self.seen.epochs] = self.take_up(saved) or [{}]

    @property
    def is_due(self) -> bool:
        return time.perf_counter() > self.next_save_at

    def save_if_due(self) -> None:
        """For the steps of a long epoch. A resumed run begins that epoch again, from the weights that were saved."""
        is_long_turn = self.is_due and time.perf_counter() > self.turn_started + SECONDS_BETWEEN_SAVES
        if is_long_turn and self.seen.steps > self.seen.saved_tally.steps:
            self.save(self.finished_epochs)

    def save(self, *progress: Any) -> None:
        if self.run.settings.is_recording:
            return
        started = time.perf_counter()
        if self.seen.steps > self.seen.saved_tally.steps:
            results.set_aside(self.run.folder)
        elif self.trained_as and self.identity.changes_since(self.trained_as):  # edited, and nothing was left to train
            raise TlbookError("weights.run_all_again")
        self.trained_as = self.identity.following(self.trained_as)
        values = dict(zip(self.names, self.values(), strict=True))
        storage.save(
            self.path, self.trained_as | {"variables": values, "progress": progress, "carried": self.carried()}
        )
        self.seen.saved_tally = self.seen.tally
        now = time.perf_counter()
        self.next_save_at = now + max(SECONDS_BETWEEN_SAVES, (now - started) / SHARE_FOR_SAVING)

    def resume(self, *at_start: Any) -> tuple[Any, ...]:
        """Restores the variables and returns what `save` was given; with no checkpoint, returns `at_start`."""
        start = self.start_of_cell()
        if self.path.exists():
            saved = self.load()
            if not (changes := self.identity.changes_since(saved)):
                return self.take_up(saved)
            if not self.may_start_afresh(saved):
                raise TlbookError("weights.other_settings", path=self.path, changes=changes)
            results.set_aside(self.run.folder)
            earlier = self.path.rename(self.path.with_stem(f"checkpoint-{time.time_ns()}"))
            say("weights.starting_afresh", changes=changes, path=earlier.name)
        if start:
            self.assign(self.variables, start.values)
            self.run.go_back_to(start.tally)
            for later in [cell for cell in self.starts if cell > self.seen.cells.running]:
                del self.starts[later]
        elif self.seen.cells and self.seen.cells.running is not None:  # a cluster's variables are about to be new
            self.run.go_back_to(current.Tally())
        self.seen.saved_tally, self.seen.has_resumed = current.Tally(), False
        self.trained_as = self.identity.following({})
        return at_start

    def may_start_afresh(self, saved: dict[str, Any]) -> bool:
        """In a notebook that was edited. A wrong `out=` or setting must not cost another run its place."""
        is_only_code = not self.identity.changes_since(saved | {"code": []})
        return bool(current.notebook_shell()) and (self.run.folder in cells.trained_in or is_only_code)

    def take_up(self, saved: dict[str, Any]) -> tuple[Any, ...]:
        # A notebook's graph may also hold leftovers of an optimizer that was built twice.
        kept = {name: one for name, one in zip(self.names, self.variables, strict=True) if name in saved["variables"]}
        self.assign(list(kept.values()), [saved["variables"][name] for name in kept])
        self.seen.namespace.update(saved.get("carried", {}))
        self.trained_as = self.identity.following(saved)
        self.run.go_back_to(self.seen.saved_tally)
        self.seen.has_resumed = True
        say("weights.resumed", path=self.path)
        if "files" not in saved and self.identity.files:
            say("weights.files_unchecked")
        return saved["progress"]

    def start_of_cell(self) -> Start | None:
        """A training cell that is edited and run again has to begin from there, and not from trained weights."""
        cell = self.seen.cells.running if self.seen.cells else None
        if cell is not None and cell not in self.starts:
            with contextlib.suppress(tf.errors.FailedPreconditionError):  # a cluster's chief initialises later
                self.starts[cell] = Start(self.values(), dict(self.finished_epochs), self.seen.tally)
        return self.starts.get(cell)


@dataclass
class Turns:
    """Those of a training loop: epochs, steps or games."""

    checkpoint: Checkpoint
    stage: str
    remaining: range

    def __len__(self) -> int:
        return len(self.remaining)

    def __iter__(self) -> Iterator[int]:
        checkpoint, seen, finished = self.checkpoint, self.checkpoint.seen, self.checkpoint.finished_epochs
        for turn in self.remaining:
            steps, ended_loops, refused_steps = seen.steps, seen.ended_loops, seen.refused_steps
            checkpoint.is_training, checkpoint.turn_started = True, time.perf_counter()
            try:
                yield turn
            except GeneratorExit:  # the loop was left: an error's weights must not replace good ones
                if seen.limit_reached:
                    if (seen.ended_loops, seen.refused_steps) == (ended_loops + 1, refused_steps):  # no inner loop
                        finished[self.stage] = finished.get(self.stage, 0) + 1
                    checkpoint.save(finished)
                raise
            finally:
                checkpoint.is_training = False
            finished[self.stage] = finished.get(self.stage, 0) + 1
            if turn == self.remaining[-1] or (seen.steps > steps and checkpoint.is_due):
                checkpoint.save(finished)
