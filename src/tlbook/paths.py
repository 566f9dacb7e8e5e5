"""Where tlbook's own files are, and how it writes a file safely."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the chapters and samples inside the package; a checkout has them beside src/.
IS_INSTALLED = (PACKAGE / "bundled").is_dir()
ROOT = PACKAGE / "bundled" if IS_INSTALLED else PACKAGE.parent.parent
CHAPTERS = ROOT / "chapters"
DATA = ROOT / "data"
PARTIAL = ".partial-"


def cache() -> Path:
    """The user's own, for whatever can be made again."""
    return platformdirs.user_cache_path("tlbook", appauthor=False)


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A name to write under, with the same ending. It replaces `path` once it is whole, so a kill keeps the old one."""
    partial = Path(path).with_name(f"{PARTIAL}{uuid.uuid4().hex[:8]}-{Path(path).name}")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    with atomic_path(path) as partial, partial.open("wb") as file:
        yield file


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` once it is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        (whole := Path(scratch, "whole")).mkdir()
        yield whole
        if folder.exists():
            folder.rename(Path(scratch, "earlier"))
        whole.rename(folder)


def remove_partial_files(folder: Path) -> None:
    """Those that a killed process was writing."""
    for path in folder.glob(f"{PARTIAL}{'[0-9a-f]' * 8}-*"):
        path.unlink()


def write_fault(folder: Path) -> str | None:
    """Why no file can be made there, found by trying: on Windows, `os.access` calls every folder writable."""
    probe = folder / f".{uuid.uuid4().hex}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        return error.strerror
    return None


def is_hidden(path: Path) -> bool:
    """Such as macOS's ._photo.jpg, and Jupyter's copies."""
    return any(part.startswith(".") for part in path.parts)


def visible_files(folder: Path) -> list[Path]:
    """Those in a folder and its subfolders, by name."""
    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_hidden(path.relative_to(folder))]
