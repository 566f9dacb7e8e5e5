"""What scripts and notebooks call. Imports wait inside the functions, so that `import tlbook` is instant."""

import sys
from pathlib import Path
from typing import Any


def setup(tensorflow: bool = True, lang: str | None = None, **settings: Any) -> None:
    """Makes the book's code run. Call it before importing TensorFlow.

    Takes `data`, `device`, `seed`, `max_steps`, `minutes`, `trace` and `speed_ups`, as `tlbook run` does.
    `lang` is "zh" or "en". With `tensorflow=False` it leaves TensorFlow unimported.
    """
    from tlbook import current, messages
    from tlbook.book import source
    from tlbook.runner import command, preparation

    if lang:
        messages.speak(lang)
    run, caller = current.run, sys._getframe(1).f_globals
    if run.script is not None:  # `tlbook run` has set everything up, with its own settings
        return
    script = Path(caller["__file__"]) if caller["__name__"] == "__main__" and "__file__" in caller else None
    if script and script.is_file() and not current.notebook_shell() and source.read(script).parameters_cell:
        command.run.main([str(script), *sys.argv[1:]])  # `python listing.py` takes the options of `tlbook run`
    if unknown := sorted(settings.keys() - vars(run.settings).keys()):
        hint = messages.suggestion(unknown[0], sorted({"lang", *vars(run.settings)} - {"is_recording"}))
        raise messages.TlbookError("run.unknown_parameter", name=unknown[0], target="tlbook.setup", hint=hint)
    if run.observed.cells:  # a listing's notebook has begun its run, which keeps its folder and its data
        settings.setdefault("data", run.settings.data)
    run = current.start(run if run.observed.cells else current.Run(), settings=current.Settings(**settings))
    preparation.prepare(run.settings, tensorflow)
    if tensorflow:  # `import tensorflow as tf` may have come before this call
        from tlbook.bridge.tensorflow.namespace import tensorflow1

        caller.update({name: tensorflow1 for name, value in caller.items() if value is sys.modules["tensorflow"]})


def begin(listing_id: str, namespace: dict[str, Any], data: str, out: str | None = None) -> None:
    """Starts a run of a listing from its notebook, with the parameters that stand in `namespace`."""
    from tlbook.runner.notebook import run

    run.begin(listing_id, namespace, data, out)


def finish(listing_id: str, namespace: dict[str, Any]) -> None:
    """Prints the metrics of a notebook's run and writes its result.json."""
    from tlbook.runner.notebook import run

    run.finish(listing_id, namespace)
