"""Shows TensorFlow and h5py, which open files from C++, the files that an overlay has not copied."""

import contextlib
import glob
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall
from tlbook.patching import TENSORFLOW, change, patch, wrap
from tlbook.runner import session_hooks
from tlbook.runner.overlay import reads
from tlbook.runner.overlay.files import Overlay
from tlbook.runner.overlay.reads import on_path, to_read


def first_doing(action: Callable[[Overlay, Path], Any]) -> Callable[..., Any]:
    def call(function: Any, name: Any, *args: Any) -> Any:
        on_path(action, name)
        return function(name, *args)

    return call


def open_hdf5(create: Any, file: Any, name: Any, mode: str = "r", *args: Any, **options: Any) -> None:
    on_path({"r": Overlay.locate, "w": reads.before_replacing}.get(mode, reads.bring_file), name)
    create(file, to_read(name) if mode == "r" else name, mode, *args, **options)


def open_for_writing(create: Any, name: Any, mode: Any) -> Any:
    on_path(reads.bring_file if "a" in os.fsdecode(mode) else reads.before_replacing, name)
    return create(name, mode)


def copy_file(copy: Any, source: Any, target: Any, overwrite: bool) -> None:
    on_path(Overlay.locate, target)
    copy(to_read(source), target, overwrite)


def rename_file(rename: Any, source: Any, target: Any, overwrite: bool) -> None:
    reads.before_renaming(source, target)
    rename(source, target, overwrite)


def bring_named_files(call: RunCall, proceed: Proceed) -> Any:
    """Ops open files from C++, so each file whose name is in the graph or in the feed is copied in first."""
    graph, texts = call.session.graph, []
    if graph.version > (seen := getattr(graph, "tlbook_version_seen", 0)):
        graph.tlbook_version_seen = graph.version
        constants = [op.outputs[0] for op in graph.get_operations()[seen:] if op.type == "Const"]
        texts = [tf.get_static_value(one) for one in constants if one.dtype == tf.string]
    for key, value in (call.feed_dict or {}).items():
        is_text = isinstance(value, str | bytes) or getattr(key, "dtype", None) is tf.string
        texts += [value] if is_text else []
    for text in (text for value in texts for text in np.ravel(np.asarray(value, object))):
        with contextlib.suppress(OSError):  # most text is no file's name
            for name in glob.glob(text) if isinstance(text, bytes) and b"*" in text and b"\0" not in text else [text]:
                on_path(reads.bring_family, name)
    return proceed(call)


@patch(TENSORFLOW, needs=internals.FOR_FILES)
def native_reads() -> None:
    """In a trial, TensorFlow and h5py find the files around the script."""
    wrap(h5py.File, "__init__", open_hdf5)
    for name in internals.file_readers:
        wrap(*name.place, reads.of_original)
    wrap(*internals.write_file.place, open_for_writing)
    wrap(*internals.make_folder.place, first_doing(Overlay.locate))
    wrap(*internals.delete_file.place, first_doing(reads.before_replacing))
    wrap(*internals.delete_folder.place, first_doing(reads.before_deleting_folder))
    wrap(*internals.copy_file.place, copy_file)
    wrap(*internals.rename_file.place, rename_file)
    wrap(*internals.read_checkpoint.place, first_doing(reads.bring_family))
    wrap(
        *internals.list_folder.place,
        lambda find, name: find(to_read(name)) + [one.name for one in reads.more_entries(name)],
    )
    wrap(*internals.match_files.place, lambda match, name: sorted({*match(name), *matching_originals(name)}))
    change(session_hooks, "hooks", lambda old: (bring_named_files, *old))


def matching_originals(pattern: Any) -> list[str]:
    """TensorFlow spells a bare name as ./name."""
    pattern = os.fsdecode(pattern)
    return glob.glob(pattern if os.path.dirname(pattern) else os.path.join(".", pattern))
