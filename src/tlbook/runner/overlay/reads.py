"""Shows Python, h5py and TensorFlow the files that an overlay has not copied."""

import builtins
import contextlib
import functools
import glob
import importlib.machinery
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tlbook.bridge.loops import WatchingFinder
from tlbook.bridge.readers_code import is_readers
from tlbook.messages import say
from tlbook.patching import patch, replace, wrap
from tlbook.runner.overlay.files import Overlay

active: list[Overlay] = []  # at most one; an audit hook cannot be removed, so it looks here


def on_path(action: Callable[[Overlay, Path], Any], name: Any, otherwise: Any = None) -> Any:
    """Acts on a name that lies in the stand-in. For any other, and for the overlay's own calls, does nothing."""
    if not (active and isinstance(name, str | bytes | os.PathLike)) or active[0].is_busy:
        return otherwise
    path = os.path.abspath(os.fsdecode(name))
    if not path.startswith(str(active[0].top)) or "\0" in path:
        return otherwise
    with active[0].busy():
        return action(active[0], Path(path))


def to_read(name: Any) -> Any:
    """The original's name if the file was not copied, or else the name as it came."""
    return on_path(lambda overlay, path: name if (found := overlay.locate(path)) == path else str(found), name, name)


def bring_family(overlay: Overlay, path: Path) -> None:
    """A file, or those of a checkpoint with that prefix."""
    bring_file(overlay, path)
    if overlay.locate(Path(f"{path}.index")).is_file():
        for entry in list(overlay.uncopied(path.parent)):
            if entry.name.startswith(f"{path.name}."):
                overlay.bring(path.with_name(entry.name))


def before_replacing(overlay: Overlay, path: Path) -> None:
    """An empty file will do for one that is about to be deleted or overwritten."""
    if (found := overlay.locate(path)) != path:
        overlay.copy(found, path, with_content=False)


def before_deleting_folder(overlay: Overlay, path: Path) -> None:
    overlay.locate(path)
    overlay.deleted_folders.add(path)


def before_renaming(source: Any, target: Any) -> None:
    on_path(Overlay.bring, source)
    on_path(Overlay.locate, target)
    if on_path(lambda overlay, path: path.is_dir(), source):
        on_path(before_deleting_folder, source)


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    """Python reports these events from C, so no way of calling them is missed."""
    if event == "open":
        on_path(before_replacing if arguments[2] & os.O_TRUNC else bring_file, arguments[0])
    elif event in ("os.mkdir", "os.chdir"):
        on_path(Overlay.locate, arguments[0])
    elif event == "os.remove" and arguments[1] in (-1, None):
        on_path(before_replacing, arguments[0])
    elif event == "shutil.rmtree":
        on_path(before_deleting_folder, arguments[0])
    elif event == "os.rmdir" and arguments[1] in (-1, None):
        if on_path(
            lambda overlay, path: overlay.locate(path).is_dir() and not any(overlay.uncopied(path)), arguments[0]
        ):
            on_path(before_deleting_folder, arguments[0])
    elif event == "os.rename":
        before_renaming(*arguments[:2])
    elif event in ("sqlite3.connect", "os.truncate", "os.chmod", "os.utime", "_winapi.CopyFile2"):
        on_path(bring_file, arguments[0])
    elif event in ("subprocess.Popen", "os.system") and active and active[0].left_out:
        name_what_programs_miss(active[0].left_out)


def name_what_programs_miss(left_out: list[Path]) -> None:
    """Once, and only for a program that the script itself starts."""
    frame: Any = sys._getframe(2)
    while frame.f_globals.get("__name__") in ("subprocess", "os"):
        frame = frame.f_back
    if is_readers(frame.f_code.co_filename):
        say("run.programs_see_less", names=", ".join(path.name for path in left_out[:5]))
        left_out.clear()


def bring_file(overlay: Overlay, path: Path) -> None:
    if overlay.locate(path) != path:
        overlay.bring(path)


def open_original(open_file: Any, file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    """The file keeps the name that the script gave, so that name cannot carry a later write to the original."""
    found = file if set(mode) & set("wax+") or "opener" in options else to_read(file)
    if found is file:
        return open_file(file, mode, *args, **options)
    with active[0].busy():
        return open_file(file, mode, *args, opener=lambda _, flags: os.open(found, flags), **options)


def of_original(function: Any, path: Any, *args: Any, **options: Any) -> Any:
    return function(path if options.get("dir_fd") is not None else to_read(path), *args, **options)


def more_entries(folder: Any) -> list[os.DirEntry[str]]:
    return on_path(lambda overlay, path: list(overlay.uncopied(overlay.locate(path))), folder, [])


def list_folder(listdir: Any, path: Any = ".") -> list[Any]:
    spell = os.fsencode if isinstance(path, bytes) else str
    return [spell(entry.name) for entry in more_entries(path)] + listdir(path)


class Entry:
    """An original's `os.DirEntry`, under its path in the stand-in."""

    def __init__(self, original: os.DirEntry[str], folder: Any) -> None:
        self.original, self.path = original, os.path.join(folder, original.name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.original, name)

    def __fspath__(self) -> str:
        return self.path


class Entries(contextlib.AbstractContextManager[Any]):
    def __init__(self, entries: Iterable[Any]) -> None:
        self.entries = iter(entries)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self.entries)

    def __exit__(self, *error: object) -> None:
        """There is nothing to close."""

    close = __exit__


def scan_folder(scandir: Any, path: Any = ".") -> Any:
    more = [] if isinstance(path, bytes) else [Entry(entry, path) for entry in more_entries(path)]
    return Entries([*scandir(path), *more]) if more else scandir(path)


class ModuleFinder(WatchingFinder):
    """A module is read from the original, but believes that it lies in the stand-in, and so saves there."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        folders = []
        for folder in path or sys.path:
            folders += [*on_path(lambda overlay, inner: [str(overlay.original(inner))], folder, []), folder]
        spec = super().find_spec(name, folders, target)
        if spec and spec.origin and spec.origin.endswith(".py") and is_readers(spec.origin):
            spec.origin = str(active[0].stand_in(Path(spec.origin)))
        return spec


@functools.cache
def start_auditing() -> None:
    sys.addaudithook(audit)


@patch()
def python_reads() -> None:
    """In a trial, Python's file functions and `import` find the files around the script."""
    start_auditing()
    for module in (builtins, io):
        wrap(module, "open", open_original)
    for name in ("stat", "lstat", "access"):
        wrap(os, name, of_original)
    for name in ("exists", "isfile", "isdir") if sys.platform == "win32" else ():  # there they do not call os.stat
        wrap(os.path, name, of_original)
    wrap(os, "listdir", list_folder)
    wrap(os, "scandir", scan_folder)
    finders = [ModuleFinder if finder is WatchingFinder else finder for finder in sys.meta_path]
    replace(sys, meta_path=finders)


def first_doing(action: Callable[[Overlay, Path], Any]) -> Callable[..., Any]:
    def call(function: Any, name: Any, *args: Any) -> Any:
        on_path(action, name)
        return function(name, *args)

    return call


def open_hdf5(create: Any, file: Any, name: Any, mode: str = "r", *args: Any, **options: Any) -> None:
    on_path({"r": Overlay.locate, "w": before_replacing}.get(mode, bring_file), name)
    create(file, to_read(name) if mode == "r" else name, mode, *args, **options)


def open_for_writing(create: Any, name: Any, mode: Any) -> Any:
    on_path(bring_file if "a" in os.fsdecode(mode) else before_replacing, name)
    return create(name, mode)


def copy_file(copy: Any, source: Any, target: Any, overwrite: bool) -> None:
    on_path(Overlay.locate, target)
    copy(to_read(source), target, overwrite)


def rename_file(rename: Any, source: Any, target: Any, overwrite: bool) -> None:
    before_renaming(source, target)
    rename(source, target, overwrite)


def run_with_files(run: Any, session: Any, fetches: Any, feed_dict: Any = None, *args: Any, **options: Any) -> Any:
    """Ops open files from C++, so each file whose name is in the graph or in the feed is copied in first."""
    import tensorflow as tf

    graph, texts = session.graph, []
    if graph.version > (seen := getattr(graph, "tlbook_version_seen", 0)):
        graph.tlbook_version_seen = graph.version
        constants = [op.outputs[0] for op in graph.get_operations()[seen:] if op.type == "Const"]
        texts = [tf.get_static_value(one) for one in constants if one.dtype == tf.string]
    for key, value in (feed_dict or {}).items():
        is_text = isinstance(value, str | bytes) or getattr(key, "dtype", None) is tf.string
        texts += [value] if is_text else []
    for text in (text for value in texts for text in np.ravel(np.asarray(value, object))):
        with contextlib.suppress(OSError):  # most text is no file's name
            for name in glob.glob(text) if isinstance(text, bytes) and b"*" in text and b"\0" not in text else [text]:
                on_path(bring_family, name)
    return run(session, fetches, feed_dict, *args, **options)


@patch("tensorflow>=2.22")
def native_reads() -> None:
    """In a trial, TensorFlow and h5py find the files around the script."""
    import h5py
    from tensorflow.python.client.session import BaseSession
    from tensorflow.python.lib.io import _pywrap_file_io as file_io
    from tensorflow.python.lib.io import _pywrap_record_io as record_io
    from tensorflow.python.training import py_checkpoint_reader

    wrap(h5py.File, "__init__", open_hdf5)
    for name in ("FileExists", "IsDirectory", "Stat", "BufferedInputStream"):
        wrap(file_io, name, of_original)
    wrap(record_io, "RecordIterator", of_original)
    wrap(py_checkpoint_reader, "CheckpointReader", first_doing(bring_family))
    wrap(file_io, "GetChildren", lambda children, name: children(to_read(name)) + [e.name for e in more_entries(name)])
    wrap(file_io, "GetMatchingFiles", lambda match, name: sorted({*match(name), *matching_originals(name)}))
    wrap(file_io, "WritableFile", open_for_writing)
    wrap(file_io, "CreateDir", first_doing(Overlay.locate))
    wrap(file_io, "DeleteFile", first_doing(before_replacing))
    wrap(file_io, "DeleteRecursively", first_doing(before_deleting_folder))
    wrap(file_io, "CopyFile", copy_file)
    wrap(file_io, "RenameFile", rename_file)
    wrap(BaseSession, "run", run_with_files)


def matching_originals(pattern: Any) -> list[str]:
    """TensorFlow spells a bare name as ./name."""
    pattern = os.fsdecode(pattern)
    return glob.glob(pattern if os.path.dirname(pattern) else os.path.join(".", pattern))


@contextlib.contextmanager
def serving(overlay: Overlay) -> Iterator[None]:
    active.append(overlay)
    python_reads.apply()
    if "tensorflow" in sys.modules:
        native_reads.apply()
    try:
        yield
    finally:
        native_reads.undo()
        python_reads.undo()
        active.clear()
