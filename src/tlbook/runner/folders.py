"""A run's folder: choosing it, holding it, and finding what earlier runs have left in theirs."""

import contextlib
import itertools
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from tlbook import current, paths
from tlbook.book.catalog import Listing
from tlbook.messages import TlbookError, say

RUNS = "runs"
LOCK = ".tlbook-lock"


def create(launch: Path, chosen: Path | None, name: str) -> Path:
    """The folder that the reader chose, or a new one under runs/."""
    stem = f"{name.replace('/', '-')}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in itertools.count(1):
        folder = launch / (chosen or Path(RUNS, stem if attempt == 1 else f"{stem}-{attempt}"))
        try:
            folder.mkdir(parents=True, exist_ok=chosen is not None)
            break
        except OSError as error:
            if chosen or not folder.is_dir():
                raise TlbookError("run.cannot_write", path=folder, cause=error.strerror) from None
    if cause := paths.write_fault(folder):
        raise TlbookError("run.cannot_write", path=folder, cause=cause)
    return folder.resolve()


@contextlib.contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keeps other runs out. The system lets go of the lock when the process ends, however it ends."""
    lock = filelock.FileLock(folder / LOCK, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise TlbookError("run.folder_in_use", path=folder) from None
    try:
        paths.remove_partial_files(folder)
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows removes no file that is open
            (folder / LOCK).unlink()
        lock.release()


def newest(run: current.Run, pattern: str) -> Path | None:
    return max((run.launch_folder / RUNS).glob(pattern), key=os.path.getmtime, default=None)


def earlier_result(run: current.Run, listing: Listing, values: dict[str, Any]) -> dict[str, str]:
    """For a listing that reads what another saved: its parameter, pointing at that file."""
    if not listing.needs:
        return {}
    other, parameter, file = (listing.needs[key] for key in ("listing", "parameter", "file"))
    if values[parameter] is not None:
        given = Path(str(values[parameter]))
        return {parameter: str(given / file if given.is_dir() and given.name != file else given)}
    if saved := newest(run, f"{other.replace('/', '-')}-*/{file}"):
        say("run.using_earlier_run", listing=other, path=saved)
        return {parameter: str(saved)}
    if run.settings.data == "book":
        raise TlbookError("run.needs_earlier_run", listing=other, parameter=parameter)
    say("run.running_first", listing=other)
    folder = create(run.launch_folder, None, other)
    if subprocess.run(run.settings.child_command(other, "--quick", f"--out={folder}")).returncode:
        raise TlbookError("run.needs_earlier_run", listing=other, parameter=parameter)
    return {parameter: str(folder / file)}
