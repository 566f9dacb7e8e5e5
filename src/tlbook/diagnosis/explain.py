"""Turns an exception into the reader's line, the cause and the fix."""

import builtins
import contextlib
import difflib
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tlbook import current
from tlbook.bridge.readers_code import is_readers
from tlbook.diagnosis import causes, cell_history, other_versions
from tlbook.messages import TlbookError, text

USUAL_MODULES = ["tensorflow", "tensorlayer", "numpy", "matplotlib", "time", "random", "collections", "scipy"]
FROM_STALE_CELLS = f"{causes.OTHER_GRAPH}|uninitialized value|must feed a value|No gradients provided"
LONGEST_CAUSE = 400
GRAPH_ERROR_PREAMBLE = ("Graph execution error", "Detected at node", "Node:", "  ")


class Explanation(NamedTuple):
    message: str
    place: tuple[str, int] | None  # file name and line


def readers_places(error: BaseException) -> list[tuple[str, int]]:
    """The lines of the reader's code that the error passed through, outermost first."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return [place for place in dict.fromkeys(places) if is_readers(place[0])]


def place_of(error: BaseException) -> tuple[str, int] | None:
    return next(reversed(readers_places(error)), None)


def attach(error: BaseException, explain: Callable[[], Explanation | None]) -> None:
    """For what is known only where the error is raised. The error stays as it is, since a script may catch it."""
    with contextlib.suppress(Exception):  # a fault in explaining must not hide the reader's own
        if found := explain():
            vars(error)["explanation"] = found


def explanation(error: BaseException) -> Explanation:
    """Never raises."""
    known = Explanation(f"{type(error).__name__}: {error}", None)
    with contextlib.suppress(Exception):
        known = known_cause(error) or Explanation(shortened(error), None)
    return Explanation(known.message, known.place or place_of(error))


def known_cause(error: BaseException) -> Explanation | None:
    if isinstance(error, TlbookError):
        return Explanation(str(error), None)
    if re.search(FROM_STALE_CELLS, str(error)) and (advice := cell_history.what_to_run_again()):
        return Explanation(advice, None)
    if attached := getattr(error, "explanation", None):
        return attached
    message = causes.cause_of(error) or other_versions.cause_of(error)
    return Explanation(message, None) if message else None


def shortened(error: BaseException) -> str:
    # A library's bare `assert` has no message; TensorFlow's messages go on to print the whole node.
    message = str(error).strip() or traceback.extract_tb(error.__traceback__)[-1].line or ""
    lines = message.rpartition("Original error:")[2].splitlines()
    lines = [line for line in lines if line.strip() and not line.startswith(GRAPH_ERROR_PREAMBLE)] or [""]
    line = " ".join(lines[: 1 + lines[0].rstrip().endswith(":")])
    line = re.sub(r"\.? for '\{\{node.*?\)' with", "; with", line)[:LONGEST_CAUSE]
    typed, known = misspelling(error)
    close = difflib.get_close_matches(typed.lower(), {name.lower(): name for name in known}, n=1, cutoff=0.7)
    hint = [text("run.did_you_mean", name=next(name for name in known if name.lower() == close[0]))] if close else []
    return " ".join([f"{type(error).__name__}: {line.rstrip('.')}.", *hint])


def misspelling(error: BaseException) -> tuple[str, list[str]]:
    """The name that Python did not know, and the names that it would have known there."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, NameError) and error.name and frames:
        return error.name, [*frames[-1].f_locals, *frames[-1].f_globals, *dir(builtins)]
    if isinstance(error, AttributeError) and error.name:
        return error.name, dir(error.obj)
    if isinstance(error, ModuleNotFoundError) and error.name:
        return error.name, [name for name in USUAL_MODULES if name != error.name]
    if call := re.match(r"([\w.]+?)(?:\.__init__)?\(\) got an unexpected keyword argument '(\w+)'", str(error)):
        return call[2], keywords_of(call[1].rpartition(".")[2])
    return "", []


def keywords_of(function_name: str) -> list[str]:
    prefixes = ("tensorlayer", "tensorflow.python.ops", "tensorflow.python.training", "tlbook.bridge", "__main__")
    modules: list[Any] = [module for name, module in list(sys.modules.items()) if name.startswith(prefixes)]
    functions = [vars(module).get(function_name) for module in modules]
    return [name for function in functions if callable(function) for name in inspect.signature(function).parameters]


def describe_place(filename: str, line: int) -> str:
    run, shell = current.run, current.notebook_shell()
    if run.script and filename == str(run.script.path):
        return run.script.place(line)
    cell = shell.compile.format_code_name(filename) if shell else None
    return text("run.place_in_script", name=" ".join(cell) if cell else Path(filename).name, line=line)


def report(error: BaseException) -> str:
    message, place = explanation(error)
    lines = [describe_place(*place), f"    {linecache.getline(*place).strip()}"] if place else []
    places = readers_places(error)
    if places[1:] and place == places[-1]:
        lines.append(text("errors.called_from", place=describe_place(*places[-2])))
    return "\n".join([*lines, message, text("errors.see_trace")])
