"""What scripts and notebooks call. Imports wait inside the functions, so that `import tlbook` is instant."""

import sys
from pathlib import Path
from typing import Any


def setup(tensorflow: bool = True, **settings: Any) -> None:
    """Makes the book's code run. Call it before importing TensorFlow.

    Takes `data`, `device`, `seed`, `max_steps`, `minutes`, `trace` and `speed_ups`, as `tlbook run` does.
    With `tensorflow=False` it leaves TensorFlow unimported.
    """
    from tlbook import current, source

    if current.run.script is not None:  # `tlbook run` has set everything up, with its own settings
        return
    caller = sys._getframe(1).f_globals
    script = Path(caller["__file__"]) if caller["__name__"] == "__main__" and "__file__" in caller else None
    if script and not current.notebook_shell() and source.read(script).parameters_cell:
        # `python listing.py OPTIONS` is `tlbook run listing.py OPTIONS`, so the two cannot disagree.
        from tlbook.cli import main

        main(["run", str(script), *sys.argv[1:]], prog_name="tlbook")

    from tlbook import bridge

    if current.run.cells:  # a listing's notebook has begun its run, which keeps its folder and its data
        settings.setdefault("data", current.run.settings.data)
        current.run.settings = current.Settings(**settings)
    else:
        current.start(current.Settings(**settings))
    bridge.install(tensorflow)
    if tensorflow:
        bridge.rebind_tensorflow(caller)


def begin(listing_id: str, namespace: dict[str, Any], data: str, out: str | None = None) -> None:
    """Starts a run of a listing from its notebook, with the parameters that stand in `namespace`."""
    from tlbook.runner import notebook

    notebook.begin(listing_id, namespace, data, out)


def finish(listing_id: str, namespace: dict[str, Any]) -> None:
    """Prints the metrics of a notebook's run and writes its result.json."""
    from tlbook.runner import notebook

    notebook.finish(listing_id, namespace)
