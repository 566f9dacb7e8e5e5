"""The chief's checkpoint. It has to be restored before the other workers begin, so it cannot wait for the loop."""

from typing import Any

from tlbook import current
from tlbook.lessons.cluster.session import WorkerSession, open_session, prepare_variables
from tlbook.runner.checkpoints import Checkpoint


def resume(server: Any, hosts: dict[str, list[str]], is_chief: bool) -> WorkerSession:
    """A session whose variables are ready. From here on, the chief's loops save as they go."""
    sess, listing = open_session(server, hosts), current.run.listing
    if is_chief:
        checkpoint = Checkpoint(sess, may_change=listing.may_change if listing else ["cluster", "n_steps"])
        checkpoint.resume()
        checkpoint.is_training = not current.run.settings.is_recording
    prepare_variables(sess, is_chief)
    return sess


def end_training(sess: WorkerSession) -> None:
    checkpoint = current.run.observed.checkpoint
    sess.keep_weights()  # another worker may still be in its last step
    checkpoint.is_training = False
    checkpoint.save()
