"""Gives a listing's plain `range` loops a checkpoint. Its manifest names the loops, and the variables to carry over."""

from collections.abc import Iterable, Iterator
from typing import Any

from tlbook import current
from tlbook.book.catalog import Listing
from tlbook.patching import TENSORFLOW, change, patch
from tlbook.runner import first_checkpoints, loops
from tlbook.runner.checkpoints import Checkpoint


class ListingCheckpoint(Checkpoint):
    def __init__(self, listing: Listing, sess: Any) -> None:
        super().__init__(sess, may_change=listing.may_change)
        self.listing = listing
        self.stages: set[str] = set()  # whose loops have begun

    def load(self) -> dict[str, Any]:
        return first_checkpoints.upgraded(super().load(), self.listing, self.identity)

    def carried(self) -> dict[str, Any]:
        return {name: self.seen.namespace[name] for name in self.listing.carry if name in self.seen.namespace}


def resumed(items: Iterable[Any], name: str, run: current.Run) -> Iterable[Any]:
    """A hook around loops. It leaves out the turns that an earlier run has taken."""
    checkpoint, listing = run.observed.checkpoint, run.listing
    if checkpoint and checkpoint.is_training:
        return saving_on_the_way(items, checkpoint)
    if not (listing and name in listing.loops and isinstance(items, range)) or run.settings.is_recording:
        return items
    stage, sess = listing.loops[name], run.observed.namespace.get("sess")
    if checkpoint and not isinstance(checkpoint, ListingCheckpoint):  # the script keeps its own
        return items
    if not checkpoint or checkpoint.sess is not sess or stage in checkpoint.stages:  # a notebook's cell runs again
        checkpoint = ListingCheckpoint(listing, sess)
    checkpoint.stages.add(stage)
    return checkpoint.turns(items, stage)


def saving_on_the_way(items: Iterable[Any], checkpoint: Checkpoint) -> Iterator[Any]:
    for item in items:
        yield item
        checkpoint.save_if_due()


@patch(TENSORFLOW)
def resumed_loops() -> None:
    """A listing's training is saved as it goes, and resumes from the checkpoint in `--out`."""
    change(loops, "hooks", lambda old: [resumed, *old])
