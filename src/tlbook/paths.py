"""Where tlbook's own files are, and how it writes a file safely."""

import os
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


def cache() -> Path:
    """The user's own, for whatever can be made again."""
    return platformdirs.user_cache_path("tlbook", appauthor=False)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Opens a file that replaces `path` only once it is whole, so an interruption keeps the old one."""
    partial = Path(f"{path}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
