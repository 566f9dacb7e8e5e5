"""For a script that saves and resumes by itself. A listing leaves that to the runner."""

from tlbook import current
from tlbook.messages import TlbookError
from tlbook.runner.checkpoints import Checkpoint
from tlbook.runner.results import CHECKPOINT

__all__ = ["Checkpoint", "require_checkpoint"]


def require_checkpoint() -> None:
    """For using a network without training it."""
    if not (path := current.run.folder / CHECKPOINT).exists():
        raise TlbookError("weights.nothing_trained", path=path)
