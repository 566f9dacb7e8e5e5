"""Follows a listing's notebook, whose cells a reader edits and runs in any order."""

import ast
import contextlib
import difflib
import re
from typing import Any

from tlbook import code_cells, current
from tlbook.catalog import Listing
from tlbook.source import Source, plain_python

LEAST_LIKENESS = 0.5  # of a cell to the listing's cell that it is taken to be
INITIALISES = re.compile("initialize_global_variables|variables_initializer")


class NotebookCells:
    """Knows which of the listing's cells is running, and the code with which each was last run."""

    def __init__(self, listing: Listing, script: Source) -> None:
        self.listing, self.codes = listing, list(code_cells.of(script).values())
        self.names = set().union(*map(code_cells.names_in, self.codes)) - set(current.run.parameters)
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

        best = max(
            (index for index in range(len(self.codes)) if index not in self.by_id.values()), key=likeness, default=None
        )
        if best is None or likeness(best) < LEAST_LIKENESS:
            return None
        if cell_id:
            self.by_id[cell_id] = best
        return best

    def before(self, typed: str, cell_id: str | None) -> None:
        run, code, self.running = current.run, plain_python(typed), None
        self.metrics_before = {name: run.namespace[name] for name in self.listing.metrics if name in run.namespace}
        with contextlib.suppress(SyntaxError):  # such a cell does nothing
            self.running = self.identify(code, cell_id)
            if self.running is not None:
                self.codes[self.running] = code
            elif code_cells.names_in(code, ast.Store) & self.names and code not in self.added:
                self.added.append(code)
        is_before_training = self.running is not None and self.running <= self.first_to_train
        if is_before_training and (INITIALISES.search(code) or not run.has_session):
            run.go_back_to(current.Tally())
        self.steps_before = run.steps

    def after(self, has_succeeded: bool) -> bool:
        """Whether the cell has trained. If so, the metrics that were computed from the earlier weights are dropped."""
        run = current.run
        if self.running is None or run.steps == self.steps_before:
            return run.steps != self.steps_before
        self.first_to_train = min(self.running, self.first_to_train)
        still_to_run = "\n".join(self.codes[self.running + has_succeeded :])
        for name in code_cells.names_in(still_to_run, ast.Store) & self.metrics_before.keys():
            if run.namespace.get(name) is self.metrics_before[name]:
                del run.namespace[name]
        return True
