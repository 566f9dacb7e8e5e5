"""The cells that a notebook has run: the latest version of each, in the order in which they first ran."""

import ast
import contextlib
import difflib
import re
from dataclasses import dataclass, field
from typing import Any

from tlbook import current
from tlbook.book import code_cells
from tlbook.book.source import plain_python
from tlbook.messages import text

INITIALISES = re.compile("initialize_global_variables|variables_initializer")
LEAST_LIKENESS = 0.75  # of a cell without an id to the earlier version that it replaces
GRAPH_LIBRARIES = ("tensorflow", "tensorlayer")


@dataclass
class Cell:
    number: int  # the N of In[N]
    code: str
    id: str | None = None
    has_failed: bool = False
    tags: tuple[str, ...] = ()  # those of the listing's cell that it is
    gives: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        with contextlib.suppress(SyntaxError):
            self.gives, self.uses = (code_cells.names_in(self.code, use) for use in (ast.Store, ast.Load))

    def is_version_of(self, earlier: "Cell") -> bool:
        """Not every front end sends an id."""
        if self.id and earlier.id:
            return self.id == earlier.id
        if self.gives != earlier.gives or (self.gives & self.uses and self.names != earlier.names):
            return False  # `net = DenseLayer(net, name="second")` goes on from the cell before
        return difflib.SequenceMatcher(None, self.code.split(), earlier.code.split()).ratio() >= LEAST_LIKENESS

    @property
    def names(self) -> list[str]:
        return re.findall(r"name\s*=\s*(\S+)", self.code)

    @property
    def title(self) -> str:
        return f"In[{self.number}] `{code_cells.first_line(self.code)[:40]}`"


cells: list[Cell] = []


def latest() -> Cell:
    return max(cells, key=lambda cell: cell.number)


def add(cell: Cell) -> None:
    at = next((at for at, earlier in enumerate(cells) if cell.is_version_of(earlier)), len(cells))
    cells[at : at + 1] = [cell]


def follow(shell: Any) -> None:
    inputs = shell.history_manager.input_hist_raw
    for number, typed in list(enumerate(inputs))[1:]:
        add(Cell(number, plain_python(typed)))

    def after(outcome: Any) -> None:
        if cells:
            latest().has_failed = bool(outcome and not outcome.success)

    shell.events.register(
        "pre_run_cell", lambda info: add(Cell(len(inputs), plain_python(info.raw_cell), info.cell_id))
    )
    shell.events.register("post_run_cell", after)


def is_of_the_graph(value: Any) -> bool:
    """A feed is known by its first key."""
    member = next(iter(value), None) if isinstance(value, dict) else value
    return str(type(member).__module__).startswith(GRAPH_LIBRARIES)


def stale_cells() -> list[Cell]:
    """Those that built on a part of the graph which a cell above them has made anew since."""
    values = current.notebook_shell().user_ns
    of_graph = {name for name, value in values.items() if is_of_the_graph(value)}
    stale: list[Cell] = []
    for at, cell in enumerate(cells):
        newer = [above for above in cells[:at] if above.number > cell.number or above in stale]
        is_reset = any("reset_default_graph" in above.code for above in newer)
        renewed = of_graph & set().union(*(above.gives for above in newer))
        is_initialiser = bool(INITIALISES.search(cell.code))
        builds = is_initialiser or bool(cell.gives & of_graph)
        if builds and cell is not latest() and (is_reset or renewed & cell.uses or (renewed and is_initialiser)):
            stale.append(cell)
    return stale


def what_to_run_again() -> str:
    stale = stale_cells() if cells else []
    return text("errors.stale_cells", cells="".join(f"\n    {cell.title}" for cell in stale)) if stale else ""
