"""Shows an error in a notebook as `tlbook run` does. One of plain Python keeps IPython's own trace."""

import contextlib
import functools
import sys
import traceback
from typing import Any

from tlbook import current
from tlbook.diagnosis import explain
from tlbook.messages import TlbookError
from tlbook.patching import change, patch

LIBRARIES = ("tensorflow", "tensorlayer", "tf_keras", "tf_slim", "tlbook")


def is_explained(error: Exception) -> bool:
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(module.startswith(LIBRARIES) for module in modules) or bool(explain.known_cause(error))


def show(show_trace: Any, *args: Any, **kwargs: Any) -> None:
    error = sys.exception()
    if isinstance(error, Exception) and not isinstance(error, SyntaxError | TlbookError):
        with contextlib.suppress(Exception):  # then IPython's own trace is shown
            if not current.run.settings.trace and is_explained(error):
                report = explain.report(error)
                vars(error)["_render_traceback_"] = lambda: [report]  # what IPython shows
    show_trace(*args, **kwargs)


@patch()
def explained_cells() -> None:
    """In a notebook, an error is shown as the reader's line, the cause and the fix."""
    change(current.notebook_shell(), "showtraceback", lambda usual: functools.partial(show, usual))
