"""`tlbook init`."""

import shutil
from pathlib import Path

import click

from tlbook.book import catalog
from tlbook.messages import TlbookError, say
from tlbook.messages.commands import Command
from tlbook.paths import CHAPTERS


def chapter_files() -> list[Path]:
    listings = catalog.listings()
    pages = [one.path.with_name(name) for one in listings for name in ("README.md", catalog.MANIFEST)]
    return sorted({*pages, *(one.path for one in listings), *(one.notebook for one in listings)})


def copy_if_new(original: Path, copy: Path) -> bool:
    """Its contents only: an installed file may be read-only, and the copy is to work in."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        with original.open("rb") as source, copy.open("xb") as destination:
            shutil.copyfileobj(source, destination)
    except FileExistsError:
        return False
    return True


@click.command(cls=Command)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    try:
        copied = [copy_if_new(path, folder / path.relative_to(CHAPTERS)) for path in chapter_files()]
    except OSError as error:
        raise TlbookError("run.cannot_write", path=error.filename or folder, cause=error.strerror) from None
    say("install.copied", count=sum(copied), path=folder.absolute())
    if not all(copied):
        say("install.kept", count=copied.count(False))
