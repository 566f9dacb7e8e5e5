"""The stand-in for a script's folder: copies going in, and what the script has saved coming out."""

import contextlib
import itertools
import json
import os
import shutil
import stat
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from tlbook.messages import TlbookError

SCRATCH = "tlbook-in-progress"  # inside the run's folder
PARENT = "parent"  # what a script saves to ../x is kept as parent/x
SMALL_BYTES, SMALL_FILES = 50_000_000, 1_000  # copied at the start, in all
ON_DEMAND_BYTES, ON_DEMAND_FILES = 2_000_000_000, 20_000  # copied later, for readers that cannot be sent elsewhere


class Overlay:
    """A path in the stand-in means the script's own version, else the one in `out`, else the original."""

    def __init__(self, originals: Path, out: Path) -> None:
        self.originals, self.out = originals.resolve(), out.resolve()
        self.scratch = self.out / SCRATCH
        # The stand-in lies as deep as the original, so that no `..` leads out. Windows needs the names short.
        self.top = self.scratch / "_"
        self.folder = self.top.joinpath(*"_" * (len(self.originals.parts) - 2), self.originals.name)
        self.taken: set[Path] = set()  # copied or deleted, so the stand-in alone says what is there
        self.deleted_folders: set[Path] = set()
        self.from_out: list[Path] = []
        self.left_out = [Path("..")]
        self.room_bytes, self.room_files = ON_DEMAND_BYTES, ON_DEMAND_FILES
        self.lock, self.thread = threading.RLock(), threading.local()

    @property
    def is_busy(self) -> bool:
        return getattr(self.thread, "is_busy", False)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """While this thread is in the block, `reads` leaves its calls alone."""
        with self.lock:
            before, self.thread.is_busy = self.is_busy, True
            try:
                yield
            finally:
                self.thread.is_busy = before

    def stand_in(self, original: Path) -> Path:
        """A path on another drive has none, and stays as it is."""
        if original.anchor != self.originals.anchor or original.is_relative_to(self.scratch):
            return original
        return Path(os.path.normpath(self.folder / os.path.relpath(original, self.originals)))

    def original(self, path: Path) -> Path:
        return Path(os.path.normpath(self.originals / os.path.relpath(path, self.folder)))

    def saved(self, path: Path) -> Path:
        """Where in `out` a file of the stand-in is kept."""
        return kept_at(self.out, os.path.relpath(path, self.folder))

    def beneath(self, path: Path) -> list[Path]:
        """The earlier versions of a path, the newest first."""
        if path in self.taken or not self.deleted_folders.isdisjoint([path, *path.parents]):
            return []
        versions = (self.saved(path), self.original(path))
        return [one for one in versions if not one.is_relative_to(self.scratch) and os.path.exists(one)]

    def locate(self, path: Path) -> Path:
        """The file to read for a path. The folders that should be on the way to it are made."""
        if os.path.lexists(path):
            return path
        self.locate(path.parent)
        found = next(iter(self.beneath(path)), path) if path.parent.is_dir() else path
        if found.is_dir():
            path.mkdir(exist_ok=True)
            return path
        return found

    def uncopied(self, folder: Path) -> Iterator[os.DirEntry[str]]:
        """What a folder of the stand-in should list besides its own entries."""
        seen = {
            *os.listdir(folder),
            *(path.name for path in self.taken | self.deleted_folders if path.parent == folder),
        }
        for version in filter(os.path.isdir, self.beneath(folder)):
            with contextlib.suppress(PermissionError), os.scandir(version) as entries:
                for entry in entries:
                    if entry.name not in seen and entry.path != str(self.scratch):
                        seen.add(entry.name)
                        yield entry

    def create(self) -> None:
        """Copies what is small, nearest first."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.note(folder=os.path.relpath(self.folder, self.scratch))
        for sibling in itertools.islice(self.uncopied(self.folder.parent), SMALL_FILES):
            self.locate(self.folder.parent / sibling.name)  # so that any library can save to ../logs/x
        waiting, room_bytes, room_files = deque([self.folder]), SMALL_BYTES, SMALL_FILES
        while waiting:
            folder = waiting.popleft()
            entries = list(itertools.islice(self.uncopied(folder), room_files + 1))
            if len(entries) > room_files:
                self.left_out.append(self.original(folder))
                continue
            room_files -= len(entries)
            for entry in entries:
                with contextlib.suppress(OSError):  # the script meets the same error if it wants that file
                    if entry.is_dir():
                        (folder / entry.name).mkdir()
                        waiting += [folder / entry.name] if self.is_worth_copying(Path(entry)) else []
                    elif entry.is_file() and entry.stat().st_size <= room_bytes:
                        room_bytes -= entry.stat().st_size
                        self.copy(Path(entry), folder / entry.name)
                    else:
                        self.left_out.append(Path(entry))

    def is_worth_copying(self, folder: Path) -> bool:
        is_tools = folder.name.startswith((".", "__pycache__")) or (folder / "pyvenv.cfg").exists()
        return not (is_tools or folder in (self.out, self.out.parent))

    def bring(self, path: Path) -> None:
        """Makes a file, or all of a folder, really be in the stand-in."""
        found = self.locate(path)
        if found.is_dir():
            for name in [*os.listdir(path), *(entry.name for entry in self.uncopied(path))]:
                self.bring(path / name)
        elif found != path:
            self.room_bytes, self.room_files = self.room_bytes - found.stat().st_size, self.room_files - 1
            if min(self.room_bytes, self.room_files) < 0:
                raise TlbookError("run.too_large_to_copy", path=found, size=ON_DEMAND_BYTES, count=ON_DEMAND_FILES)
            self.copy(found, path)

    def copy(self, version: Path, path: Path, with_content: bool = True) -> None:
        """The journal knows of the copy before it appears, so even a killed run's copies are told from its work."""
        incoming = self.scratch / "incoming"
        if with_content:
            shutil.copy2(version, incoming)
        else:
            incoming.touch()
            shutil.copystat(version, incoming)
        incoming.chmod(incoming.stat().st_mode | stat.S_IWUSR)
        self.note(copy=os.path.relpath(path, self.folder), stamp=stamp(incoming))
        incoming.replace(path)
        self.taken.add(path)
        self.from_out += [path] if version == self.saved(path) else []

    def note(self, **entry: object) -> None:
        with (self.scratch / "journal").open("a", encoding="utf-8") as journal:
            journal.write(json.dumps(entry) + "\n")

    def close(self) -> None:
        """What the script has deleted of an earlier run's output goes too."""
        for path in [] if self.originals.is_relative_to(self.out) else self.from_out:
            if not os.path.lexists(path):
                self.saved(path).unlink(missing_ok=True)
        settle(self.out)


def settle(out: Path) -> None:
    """Moves what a script has saved into `out`, and removes its stand-in. It serves after a killed run too."""
    scratch = out / SCRATCH
    if not (scratch / "journal").exists():
        return
    entries = list(map(json.loads, (scratch / "journal").read_text(encoding="utf-8").splitlines()))
    stamps = {one["copy"]: one["stamp"] for one in entries if "copy" in one}
    for folder, _, names in os.walk(scratch / "_"):
        for path in (Path(folder, name) for name in names):
            relative = os.path.relpath(path, scratch / entries[0]["folder"])
            if stamps.get(relative) != stamp(path):
                kept_at(out, relative).parent.mkdir(parents=True, exist_ok=True)
                path.replace(kept_at(out, relative))
    shutil.rmtree(scratch / "_", ignore_errors=True)  # before the journal, which tells its copies from new work
    if not (scratch / "_").exists():
        shutil.rmtree(scratch)


def kept_at(out: Path, relative: str) -> Path:
    return out.joinpath(*(PARENT if part == ".." else part for part in Path(relative).parts))


def stamp(path: Path) -> list[int]:
    return [path.lstat().st_size, path.lstat().st_mtime_ns]
