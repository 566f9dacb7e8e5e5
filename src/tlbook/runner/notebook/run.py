"""The beginning and the end of a listing's run in its notebook."""

import contextlib
import dataclasses
import os
import sys
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.book import catalog, parameters, source
from tlbook.runner import folders, preparation, results
from tlbook.runner.notebook import cells


def begin(listing_id: str, namespace: dict[str, Any], data: str, out: str | None) -> None:
    """All that can be refused comes first, so that the earlier run stays as it was."""
    listing, earlier = catalog.find(listing_id), current.run
    launch = earlier.launch_folder if earlier.observed.cells else Path.cwd()  # that run is still in its own folder
    settings = dataclasses.replace(earlier.settings, data=data)
    run = current.Run(settings, target=listing.id, launch_folder=launch, listing=listing)
    script = source.read(listing.path)
    defaults, values = parameters.defaults(script), {}
    with contextlib.chdir(launch):
        for name, default in defaults.items():
            value = parameters.checked(listing, name, namespace[name], default)
            values[name] = value if value == default else parameters.anchored(value, launch, default)
        values |= folders.earlier_result(run, listing, values)
    folder = folders.create(launch, Path(out) if out else None, listing.id)
    cells.hold(folder)

    for name in listing.metrics:
        namespace.pop(name, None)
    namespace |= values
    run = current.start(run, parameters=values, folder=folder, observed=current.Observed(namespace))
    run.observed.cells = cells.NotebookCells(listing, script, set(values))
    if listing.uses_tensorflow:  # with an empty graph and the seed, a second run repeats the first
        sys.modules["tensorflow"].compat.v1.reset_default_graph()
    preparation.prepare(run.settings, listing.uses_tensorflow)
    os.chdir(folder)
    results.begin(run, listing, is_book_run=data == "book" and values == defaults)


def finish(listing_id: str, namespace: dict[str, Any]) -> None:
    results.report(current.run, catalog.find(listing_id), namespace)
    cells.held_folder.close()
