"""Follows a listing's notebook, whose cells a reader edits and runs in any order."""

import ast
import contextlib
import difflib
import functools
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tlbook import current
from tlbook.book import code_cells
from tlbook.book.catalog import Listing
from tlbook.book.source import Source, plain_python
from tlbook.diagnosis import cell_history
from tlbook.runner import folders, results

LEAST_LIKENESS = 0.5  # of a cell to the listing's cell that it is taken to be
CLUSTER_NETWORK = "replica_device_setter("


@dataclass
class CellRun:
    key: str | int | None = None  # a listing's cell's number; or else the cell's id, where the front end sends one
    is_listings: bool = False
    has_rebuilt: bool = False


running = CellRun()
held_folder = contextlib.ExitStack()  # a finished notebook that is left open keeps no other run out
trained_in: set[Path] = set()  # the folders of this kernel's runs


class NotebookCells:
    """Knows which of the listing's cells is running, and the code with which each was last run."""

    def __init__(self, listing: Listing, script: Source, parameters: set[str]) -> None:
        self.listing, self.codes = listing, list(code_cells.of(script).values())
        self.tags = [cell.tags for cell in code_cells.of(script)]
        self.names = set().union(*map(code_cells.names_in, self.codes)) - parameters
        self.added: list[str] = []  # the reader's own cells that change one of those names
        self.by_id: dict[str, int] = {}
        self.running: int | None = None
        self.first_to_train = len(self.codes)
        self.metrics_before: dict[str, Any] = {}
        self.steps_before = 0

    def digests(self) -> list[str]:
        """Of the reader's own cells, and of the listing's as far as the running one."""
        reached = self.codes if self.running is None else self.codes[: self.running + 1]
        return list(map(code_cells.digest, ["\n".join(self.added), *reached]))

    def identify(self, code: str, cell_id: str | None) -> int | None:
        """Not every front end sends an id, so a cell is also known by its likeness."""
        if cell_id in self.by_id:
            return self.by_id[cell_id]

        def likeness(index: int) -> float:
            mine, theirs = (re.findall(r"\w+", ast.unparse(ast.parse(one))) for one in (code, self.codes[index]))
            return difflib.SequenceMatcher(None, mine, theirs, autojunk=False).ratio()

        best = max(sorted(set(range(len(self.codes))) - set(self.by_id.values())), key=likeness, default=None)
        if best is None or likeness(best) < LEAST_LIKENESS:
            return None
        if cell_id:
            self.by_id[cell_id] = best
        return best

    def before(self, run: current.Run, typed: str, cell_id: str | None) -> None:
        seen, code, self.running = run.observed, plain_python(typed), None
        self.metrics_before = {name: seen.namespace[name] for name in self.listing.metrics if name in seen.namespace}
        with contextlib.suppress(SyntaxError):  # such a cell does nothing
            self.running = self.identify(code, cell_id)
            if self.running is not None:
                self.codes[self.running] = code
            elif code_cells.names_in(code, ast.Store) & self.names and code not in self.added:
                self.added.append(code)
        is_before_training = self.running is not None and self.running <= self.first_to_train
        if is_before_training and (cell_history.INITIALISES.search(code) or not seen.has_session):
            run.go_back_to(current.Tally())
        self.steps_before = seen.steps

    def after(self, seen: current.Observed, has_succeeded: bool) -> bool:
        """Whether the cell has trained. If so, the metrics that were computed from the earlier weights are dropped."""
        if self.running is None or seen.steps == self.steps_before:
            return seen.steps != self.steps_before
        self.first_to_train = min(self.running, self.first_to_train)
        still_to_run = "\n".join(self.codes[self.running + has_succeeded :])
        for name in code_cells.names_in(still_to_run, ast.Store) & self.metrics_before.keys():
            if seen.namespace.get(name) is self.metrics_before[name]:
                del seen.namespace[name]
        return True


def hold(folder: Path) -> None:
    held_folder.close()
    held_folder.enter_context(folders.holding(folder))


def before_cell(info: Any) -> None:
    global running
    run, cells, running = current.run, current.run.observed.cells, CellRun(info.cell_id)
    run.observed.last_step_ended = None  # the time between cells is not training
    if cells:
        cells.before(run, info.raw_cell, info.cell_id)
        if cells.running is not None:
            running = CellRun(cells.running, is_listings=True)
            cell_history.latest().tags = cells.tags[cells.running]
            hold(run.folder)
        # Workers share a variable by its name and its server. Only an empty graph deals those out as it did before.
        if cells.running is not None and CLUSTER_NETWORK in info.raw_cell:
            sys.modules["tensorflow"].compat.v1.reset_default_graph()


def after_cell(outcome: Any) -> None:
    run, seen = current.run, current.run.observed
    trained_in.update([run.folder] if seen.steps else [])
    if seen.cells and seen.cells.after(seen, has_succeeded=bool(outcome and outcome.success)):
        results.set_aside(run.folder)


@functools.cache
def follow() -> None:
    if shell := current.notebook_shell():
        cell_history.follow(shell)
        shell.events.register("pre_run_cell", before_cell)
        shell.events.register("post_run_cell", after_cell)
