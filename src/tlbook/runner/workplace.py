"""Where a script works: in its own folder, in the run's folder, or in a stand-in for its own."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from tlbook.book import catalog, source
from tlbook.book.catalog import Listing
from tlbook.book.source import Source
from tlbook.patching import Patch
from tlbook.runner.overlay import reads
from tlbook.runner.overlay.files import Overlay


def is_ours(script: Source, listing: Listing | None) -> bool:
    """A listing as tlbook has it reads nothing beside itself. A copy that the reader has changed may."""
    ours = [one.path.with_suffix(script.path.suffix) for one in catalog.listings() if listing and one.id == listing.id]
    return any(source.read(path).code == script.code for path in ours)


@contextlib.contextmanager
def working_in(place: Path | Overlay) -> Iterator[None]:
    with contextlib.ExitStack() as cleanup:
        if isinstance(place, Overlay):
            place.create()
            cleanup.callback(place.close)
            reads.active.append(place)
            cleanup.callback(reads.active.clear)
            for patch in patches_for_reading():
                patch.apply()
                cleanup.callback(patch.undo)
        cleanup.enter_context(contextlib.chdir(place.folder if isinstance(place, Overlay) else place))
        yield


def patches_for_reading() -> Iterator[Patch]:
    yield reads.python_reads
    if "tensorflow" in sys.modules:
        yield importlib.import_module("tlbook.runner.overlay.native_reads").native_reads


def choose(script: Source, listing: Listing | None, folder: Path, is_plain: bool) -> Path | Overlay:
    home = script.path.parent.resolve()
    if folder == home or is_ours(script, listing):
        return folder
    return home if is_plain and not listing else Overlay(home, folder)


def seen_from(place: Path | Overlay, path: Path) -> Path:
    """The name under which a script that works in `place` should know a file of the reader's."""
    return place.stand_in(path.parent.resolve() / path.name) if isinstance(place, Overlay) else path
