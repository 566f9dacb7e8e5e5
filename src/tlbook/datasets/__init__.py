"""The book's data sets and their embedded samples."""

from collections.abc import Iterable
from pathlib import Path

from tlbook import current
from tlbook.datasets import manifest, store
from tlbook.messages import TlbookError, say, translated


def files(name: str, also_in: Iterable[Path] = ()) -> list[Path]:
    """The files of a data set or of its sample, as the run's settings ask. Says which, and records it."""
    dataset, run = manifest.find(name), current.run
    if run.settings.data == "sample" and not dataset.is_embedded_whole:
        if not dataset.sample:
            raise TlbookError("data.no_sample", name=name)
        say("data.using_sample", name=name, title=translated(dataset.sample["title"]))
        run.observed.datasets[name] = "sample"
        return [dataset.sample_folder / file for file in dataset.sample["files"]]
    found = store.fetch(dataset, also_in)
    unverified = [file.name for file in found.values() if not file.digest]
    run.observed.datasets[name] = "unverified" if unverified else "book"
    say(f"data.using_{run.observed.datasets[name]}", title=translated(dataset.title), file=", ".join(unverified))
    return list(found)
