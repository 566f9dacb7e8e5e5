"""Says when a run on the book's data takes up what a quick run has saved."""

from pathlib import Path
from typing import Any

import tensorflow as tf

from tlbook import current, storage
from tlbook.messages import say_once
from tlbook.patching import TENSORFLOW, patch, wrap
from tlbook.runner import results


def mention(path: Any) -> None:
    """A run's result stands beside what it saved, or a folder further up."""
    folders = Path(str(path)).absolute().parents[:2] if current.run.settings.data == "book" else ()
    for folder in folders:
        if (results.read(folder) or results.read(folder, results.PREVIOUS)).get("data") == "sample":
            say_once("weights.from_quick_run", folder=folder)


def load(load_file: Any, path: Any) -> Any:
    mention(path)
    return load_file(path)


def restore(restore_from: Any, saver: Any, sess: Any, save_path: Any) -> None:
    mention(save_path)
    restore_from(saver, sess, save_path)


@patch(TENSORFLOW)
def weights_of_quick_runs() -> None:
    """A run on the book's data says so when it loads what a quick run has saved."""
    wrap(storage, "load", load)
    wrap(tf.compat.v1.train.Saver, "restore", restore)
