"""A run's output folder, which is also its working folder, and the files that it needs there."""

import contextlib
import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.catalog import Listing
from tlbook.messages import TlbookError, say
from tlbook.source import Source

RUNS = "runs"
COPY_LIMIT_BYTES = 50_000_000  # a larger file or folder is linked, not copied
COPY_LIMIT_FILES = 2_000


def create(chosen: Path | None, name: str) -> Path:
    """The folder that the reader chose, or a new one under runs/."""
    stem = f"{name.replace('/', '-')}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in itertools.count(1):
        folder = (chosen or Path(RUNS, stem if attempt == 1 else f"{stem}-{attempt}")).absolute()
        try:
            folder.mkdir(parents=True, exist_ok=chosen is not None)
            break
        except OSError as error:
            if chosen or not folder.is_dir():
                raise TlbookError("run.cannot_write", path=folder, cause=error.strerror) from None
    return folder


def earlier_result(listing: Listing, values: dict[str, Any]) -> dict[str, str]:
    """For a listing that reads what another saved: its parameter, pointing at that file."""
    if not listing.needs:
        return {}
    other, parameter, file = (listing.needs[key] for key in ("listing", "parameter", "file"))
    if values[parameter] is not None:
        given = Path(str(values[parameter]))
        return {parameter: str(given / file if given.is_dir() and given.name != file else given)}
    saved = list(Path(RUNS).absolute().glob(f"{other.replace('/', '-')}-*/{file}"))
    if saved:
        newest = max(saved, key=os.path.getmtime)
        say("run.using_earlier_run", listing=other, path=newest)
        return {parameter: str(newest)}
    settings = current.run.settings
    if settings.data == "book":
        raise TlbookError("run.needs_earlier_run", listing=other, parameter=parameter)
    say("run.running_first", listing=other)
    folder = create(None, other)
    command = [sys.executable, "-m", "tlbook", "run", other, "--quick", f"--out={folder}", f"--seed={settings.seed}"]
    command += [f"--device={settings.device}"] + ([f"--max-steps={settings.max_steps}"] if settings.max_steps else [])
    if subprocess.run(command).returncode:
        raise TlbookError("run.needs_earlier_run", listing=other, parameter=parameter)
    return {parameter: str(folder / file)}


@contextlib.contextmanager
def borrowing(source: Source) -> Iterator[None]:
    """Lets a script open the files beside it by their relative names, while it works in another folder.

    They are brought in for the run, and taken away after it unless the script has changed them.
    """
    brought: dict[Path, int] = {}
    try:
        for entry in named_entries(source):
            here = Path.cwd() / entry.name
            if not os.path.lexists(here) and not Path.cwd().resolve().is_relative_to(entry.resolve()):
                bring(entry, here)
                brought |= {path: path.lstat().st_mtime_ns for path in contents(here)}
        yield
    finally:
        for path in sorted(brought, reverse=True):
            with contextlib.suppress(OSError):  # the script removed it, or wrote into the folder
                if path.is_dir() and not path.is_symlink():
                    path.rmdir()
                elif path.lstat().st_mtime_ns == brought[path]:
                    path.unlink()


def named_entries(source: Source) -> list[Path]:
    """What lies beside the script and starts or ends like a word in one of its (or its modules') strings."""
    entries = [entry for entry in source.path.parent.iterdir() if not entry.name.startswith(".") and entry.exists()]
    code = source.code
    for entry in entries:
        if entry.suffix == ".py" and entry != source.path and re.search(rf"\b{re.escape(entry.stem)}\b", source.code):
            code += entry.read_text(encoding="utf-8", errors="replace")
    strings = [match[2] for match in re.finditer(r"""(['"])([^'"\n]+)\1""", code)]
    words = {word for string in strings for word in re.findall(r"[\w.-]+", re.sub(r"%\d*\w|{.*?}", " ", string))}
    endings = tuple(word for word in words if re.fullmatch(r"\.\w+", word))
    beginnings = tuple(word for word in words if len(word) > 2 and word.strip("."))
    return [
        entry
        for entry in entries
        if entry.name != RUNS
        and (entry.name in words or entry.name.startswith(beginnings) or entry.name.endswith(endings))
    ]


def contents(path: Path) -> Iterator[Path]:
    yield path
    if path.is_dir() and not path.is_symlink():
        yield from path.rglob("*")


def bring(entry: Path, here: Path) -> None:
    first = list(itertools.islice(contents(entry.resolve()), COPY_LIMIT_FILES + 1))
    if len(first) > COPY_LIMIT_FILES or sum(path.lstat().st_size for path in first) > COPY_LIMIT_BYTES:
        with contextlib.suppress(OSError):  # Windows may forbid links
            here.symlink_to(entry, target_is_directory=entry.is_dir())
            return
    if entry.is_dir():
        shutil.copytree(entry, here, ignore_dangling_symlinks=True)
    else:
        shutil.copy2(entry, here)
