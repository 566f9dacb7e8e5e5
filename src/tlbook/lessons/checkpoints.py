"""Saves training as it stands, optimizer state included, and takes it up again."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from tlbook import current, storage
from tlbook.bridge.rerun import first_name
from tlbook.bridge.weights import assign
from tlbook.messages import TlbookError, say


class Checkpoint:
    """The file checkpoint.npz in the run's folder.

    It resumes only with the listing's parameters as they were, apart from those in `may_change`,
    and with the same `data`: anything that identifies the training set.
    """

    def __init__(self, sess: Any, data: Any = None, may_change: Sequence[str] = ()) -> None:
        self.sess = sess
        self.path = Path("checkpoint.npz").absolute()
        self.variables = sess.graph.get_collection(tf.compat.v1.GraphKeys.GLOBAL_VARIABLES)
        self.names = [first_name(variable.op.name) for variable in self.variables]
        run = current.run
        self.settings = {name: run.namespace[name] for name in run.parameters if name not in may_change}
        self.settings["data"] = data

    def save(self, *progress: Any) -> None:
        values = dict(zip(self.names, self.sess.run(self.variables), strict=True))
        storage.save(self.path, {"settings": self.settings, "variables": values, "progress": progress})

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
        kept = {
            name: variable
            for name, variable in zip(self.names, self.variables, strict=True)
            if name in saved["variables"]
        }
        assign(self.sess, list(kept.values()), [saved["variables"][name] for name in kept])
        say("weights.resumed", path=self.path)
        return saved["progress"]
