"""Where a script works: in its own folder, in the run's folder, or in a stand-in for its own."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tlbook import catalog, source
from tlbook.catalog import Listing
from tlbook.runner.overlay import Overlay, reads
from tlbook.source import Source


def is_ours(script: Source, listing: Listing | None) -> bool:
    """A listing as tlbook has it reads nothing beside itself. A copy that the reader has changed may."""
    ours = [one.path.with_suffix(script.path.suffix) for one in catalog.listings() if listing and one.id == listing.id]
    return any(source.read(path).code == script.code for path in ours)


@contextlib.contextmanager
def overlaid(overlay: Overlay) -> Iterator[None]:
    with reads.serving(overlay):
        try:
            with overlay.busy():
                overlay.create()
            with contextlib.chdir(overlay.folder):
                yield
        finally:
            with overlay.busy():
                overlay.close()


def choose(script: Source, listing: Listing | None, folder: Path, is_plain: bool) -> Path | Overlay:
    home = script.path.parent.resolve()
    if folder == home or is_ours(script, listing):
        return folder
    return home if is_plain and not listing else Overlay(home, folder)


def working_in(place: Path | Overlay) -> contextlib.AbstractContextManager[None]:
    return overlaid(place) if isinstance(place, Overlay) else contextlib.chdir(place)


def seen_from(place: Path | Overlay, path: Path) -> Path:
    """The name under which a script that works in `place` should know a file of the reader's."""
    return place.stand_in(path.parent.resolve() / path.name) if isinstance(place, Overlay) else path
