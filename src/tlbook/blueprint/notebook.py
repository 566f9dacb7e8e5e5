"""`tlbook.diff()`. Imports wait inside the functions, so that `import tlbook` is instant."""

import contextlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from tlbook.blueprint import SECONDS


def diff(reference: str | None = None, timeout: float = SECONDS, **settings: Any) -> None:
    """Compares the cells that have been run with a listing or a file, and prints the report.

    They are run again, in another process, on sample data. `settings` replace parameters of the reference.
    """
    from tlbook import current
    from tlbook.blueprint import diff, report
    from tlbook.diagnosis import cell_history
    from tlbook.messages import TlbookError, text

    run = current.run
    if run.script and run.script.path.suffix.lower() == ".ipynb":  # the saved notebook is being run or checked
        return
    if not cell_history.cells:
        raise TlbookError("diff.only_in_a_notebook")
    assignments = [f"{name}={value}" for name, value in settings.items()]
    with contextlib.chdir(run.launch_folder if run.observed.cells else Path.cwd()):
        descriptor, name = tempfile.mkstemp(".ipynb", ".tlbook-", Path.cwd())  # beside the files that the cells read
        try:
            with os.fdopen(descriptor, "w") as file:
                json.dump({"cells": cells_run()}, file)
            [outcome] = diff.diff([Path(name)], reference or run.target or None, assignments, timeout)
            print(report.as_text(outcome).replace(Path(name).name, text("diff.this_notebook")))
        finally:
            os.unlink(name)
    if outcome.comparison.findings or outcome.blueprint.problems:
        print(f"  - {text('diff.cell_numbers')}")


def cells_run() -> list[dict[str, Any]]:
    """A cell that failed counts only if nothing has run since: it may have been deleted."""
    from tlbook import current
    from tlbook.book import source
    from tlbook.diagnosis import cell_history

    listing = current.run.listing
    running = cell_history.latest()
    last = max((cell.number for cell in cell_history.cells if cell is not running), default=0)
    found = []
    for cell in cell_history.cells:
        if not cell.has_failed or cell.number == last:
            metadata: dict[str, Any] = {source.CELL_NUMBER: cell.number, "tags": cell.tags}
            if listing and "tlbook.begin(" in cell.code:
                metadata |= {source.QUICK_VALUES: listing.quick, "tags": ["parameters"]}
            if "tlbook.finish(" not in cell.code:
                found.append({"cell_type": "code", "source": cell.code, "metadata": metadata})
    return found
