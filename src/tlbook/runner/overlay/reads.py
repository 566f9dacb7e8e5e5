"""Shows Python the files that an overlay has not copied."""

import builtins
import functools
import glob
import importlib.machinery
import io
import itertools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tlbook.bridge import rewriting
from tlbook.bridge.readers_code import is_called_by_reader, is_readers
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


def before_removing_empty_folder(overlay: Overlay, path: Path) -> None:
    if overlay.locate(path).is_dir() and not any(overlay.uncopied(path)):
        overlay.deleted_folders.add(path)


def before_renaming(source: Any, target: Any) -> None:
    on_path(Overlay.bring, source)
    on_path(Overlay.locate, target)
    on_path(before_removing_empty_folder, source)  # all that was in it has been brought in


def bring_file(overlay: Overlay, path: Path) -> None:
    if overlay.locate(path) != path:
        overlay.bring(path)


BEFORE: dict[str, Any] = {"os.mkdir": Overlay.locate, "os.chdir": Overlay.locate}
BEFORE |= dict.fromkeys(("sqlite3.connect", "os.truncate", "os.chmod", "os.utime", "_winapi.CopyFile2"), bring_file)
BEFORE["shutil.rmtree"] = before_deleting_folder


def audit(event: str, arguments: tuple[Any, ...]) -> None:
    """Python reports these events from C, so no way of calling them is missed."""
    if event == "open":
        on_path(before_replacing if arguments[2] & os.O_TRUNC else bring_file, arguments[0])
    elif event in BEFORE:
        on_path(BEFORE[event], arguments[0])
    elif event in ("os.remove", "os.rmdir") and arguments[1] in (
        -1,
        None,
    ):  # the name is not relative to an open folder
        on_path(before_replacing if event == "os.remove" else before_removing_empty_folder, arguments[0])
    elif event == "os.rename":
        before_renaming(*arguments[:2])
    elif event in ("subprocess.Popen", "os.system") and active and active[0].left_out and is_called_by_reader():
        say("run.programs_see_less", names=", ".join(path.name for path in active[0].left_out[:5]))
        active[0].left_out.clear()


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


class Entries(itertools.chain[Any]):
    """What `os.scandir` gives: an iterator that also serves in a `with`."""

    def __enter__(self) -> "Entries":
        return self

    def __exit__(self, *error: object) -> None:
        """The real one is closed when it is dropped."""

    close = __exit__


def scan_folder(scandir: Any, path: Any = ".") -> Any:
    more = [] if isinstance(path, bytes) else [Entry(entry, path) for entry in more_entries(path)]
    return Entries(scandir(path), more) if more else scandir(path)


class ModuleFinder(rewriting.RewritingFinder):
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
    if sys.version_info[:2] == (3, 13):  # its `Path.glob` holds on to the functions that it found at the start
        replace(vars(glob)["_StringGlobber"], scandir=staticmethod(os.scandir), lstat=staticmethod(os.lstat))
    rewriting.find_modules_with(ModuleFinder)
