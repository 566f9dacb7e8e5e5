"""Workers that each go through their own share of the data, and the chief that waits for them."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from tlbook import current
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.lessons.cluster.processes import PAUSE_SECONDS
from tlbook.lessons.cluster.session import WorkerSession
from tlbook.messages import say
from tlbook.runner.checkpoints import Checkpoint

SILENT_SECONDS = 15  # without a step, after which the other workers are taken for dead


class WorkerEpochs:
    """How many epochs each worker has finished, in a variable, so that the chief sees it and a checkpoint keeps it."""

    def __init__(self, index: int, n_workers: int, n_epoch: int) -> None:
        self.index, self.n_epoch = index, n_epoch
        self.finished = v1.get_variable(
            "finished_epochs", [n_workers], v1.int32, v1.zeros_initializer(), trainable=False
        )
        self.epoch = v1.placeholder(v1.int32, [])
        self.finish = v1.scatter_update(self.finished, index, self.epoch)  # not a sum, which a retry would double
        # Counted, not flagged: servers that are started by hand outlive a training.
        self.endings = v1.get_variable("endings", [], v1.int32, v1.zeros_initializer(), trainable=False)
        self.end = v1.assign_add(self.endings, 1)

    def remaining(self, sess: WorkerSession) -> Iterator[int]:
        if self.index:
            sess.stop_signal = (self.endings, sess.run(self.endings))
        while (epoch := int(sess.run(self.finished)[self.index]) + 1) <= self.n_epoch:
            rollbacks = sess.rollbacks
            yield epoch
            if sess.rollbacks == rollbacks:  # otherwise a part of this epoch is lost, and it is done again
                sess.run(self.finish, {self.epoch: epoch})

    def wait_for_all(self, sess: WorkerSession, global_step: Any, checkpoint: Checkpoint) -> None:
        """The chief's last duty: saving, for as long as some worker still trains. Then no worker trains any more."""
        step, heard_at = None, time.monotonic()
        while (
            not current.run.observed.limit_reached
            and (late := np.flatnonzero(sess.run(self.finished) < self.n_epoch)).size
        ):
            time.sleep(PAUSE_SECONDS)
            if (now := sess.run(global_step)) != step:
                step, heard_at = now, time.monotonic()
            elif time.monotonic() - heard_at > SILENT_SECONDS or current.run.settings.is_recording:
                say("cluster.unfinished", workers=", ".join(f"worker:{index}" for index in late))
                break
            if checkpoint.is_due:
                checkpoint.save()
        sess.run(self.end)
        sess.keep_weights()
        checkpoint.save()
