"""A run of a listing from inside its notebook."""

import contextlib
import dataclasses
import functools
import os
from pathlib import Path
from typing import Any

from tlbook import bridge, catalog, current, parameters, source
from tlbook.runner import folders, results
from tlbook.runner.notebook_cells import NotebookCells

held_folder = contextlib.ExitStack()  # a finished notebook that is left open keeps no other run out


def begin(listing_id: str, namespace: dict[str, Any], data: str, out: str | None) -> None:
    """All that can be refused comes first, so that the earlier run stays as it was."""
    listing, launch = catalog.find(listing_id), current.run.launch_folder if current.run.cells else Path.cwd()
    script = source.read(listing.path)
    defaults = parameters.defaults(script)
    values = {name: parameters.checked(listing, name, namespace[name], default) for name, default in defaults.items()}
    settings = dataclasses.replace(current.run.settings, data=data)
    current.run.launch_folder = launch
    with contextlib.chdir(launch):
        values |= {
            name: parameters.anchored(values[name], launch, one)
            for name, one in defaults.items()
            if values[name] != one
        }
        values |= folders.earlier_result(listing, values, settings)
    folder = folders.create(Path(out) if out else None, listing.id)
    hold(folder)

    for name in listing.metrics:
        namespace.pop(name, None)
    namespace |= values
    current.start(settings, target=listing.id, namespace=namespace, parameters=values, folder=folder)
    current.run.cells = NotebookCells(listing, script)
    bridge.start_afresh(listing.uses_tensorflow)
    os.chdir(folder)
    follow_cells()
    results.begin(listing, is_book_run=data == "book" and values == defaults)


def finish(listing_id: str, namespace: dict[str, Any]) -> None:
    results.report(catalog.find(listing_id), namespace)
    held_folder.close()


def hold(folder: Path) -> None:
    held_folder.close()
    held_folder.enter_context(folders.holding(folder))


@functools.cache
def follow_cells() -> None:
    if shell := current.notebook_shell():
        shell.events.register("pre_run_cell", before_cell)
        shell.events.register("post_run_cell", after_cell)


def before_cell(info: Any) -> None:
    run = current.run
    run.cells.before(info.raw_cell, info.cell_id)
    if run.cells.running is not None:
        hold(run.folder)
        if run.cells.listing.uses_tensorflow:
            from tlbook.bridge import rerun

            rerun.begin_cell(run.cells.running)


def after_cell(outcome: Any) -> None:
    run = current.run
    if run.cells.listing.uses_tensorflow:
        from tlbook.bridge import rerun

        rerun.end_cell()
    if run.cells.after(has_succeeded=bool(outcome and outcome.success)):
        results.set_aside()
