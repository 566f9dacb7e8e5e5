"""Keeps a notebook's network the same as that of the other workers, however often its cell is edited and run."""

import functools
from pathlib import Path
from typing import Any

from tlbook import current, source
from tlbook.bridge import rerun, seeds
from tlbook.bridge.namespace import v1

NETWORK_MARK = "replica_device_setter("
network_cells: dict[str | None, str] = {}  # the code last run, by the cell's id, where the front end sends one


@functools.cache
def watch_cells() -> None:
    if shell := current.notebook_shell():
        shell.events.register("pre_run_cell", before_cell)


def before_cell(info: Any) -> None:
    """Workers share a variable by its name and its server. Only an empty graph deals those out as it did before."""
    if NETWORK_MARK in info.raw_cell:
        if network_cells.pop(info.cell_id, None):
            v1.reset_default_graph()
            rerun.forget()
            seeds.reseed()
        network_cells[info.cell_id] = info.raw_cell


def with_edited_network(script: source.Source, folder: Path) -> Path:
    """The listing, with the network's cell as the notebook last ran it."""
    if not network_cells:
        return script.path
    *_, edited = network_cells.values()
    cells = script.path.read_text(encoding="utf-8").split("\n# %%")
    copy = folder / script.path.name
    copy.write_text(
        "\n# %%".join(f"\n{edited}\n" if NETWORK_MARK in cell else cell for cell in cells), encoding="utf-8"
    )
    return copy
