"""Tells the reader's own code, listings included, from installed libraries."""

import functools
import importlib.util
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from tlbook.paths import CHAPTERS, PACKAGE


@functools.cache
def library_folders() -> list[Path]:
    tensorflow = importlib.util.find_spec("tensorflow")
    assert tensorflow and tensorflow.origin
    # Not by sysconfig: it imports a module as it starts, and that import asks here.
    return [PACKAGE, Path(os.__file__).resolve().parent, Path(tensorflow.origin).resolve().parent.parent]


@functools.cache
def is_readers(filename: str) -> bool:
    if filename.startswith("<") or filename.endswith((".pyx", ".pxi")):  # a compiled module names no folder
        return filename.startswith("<ipython")
    path = Path(filename).resolve()
    if path.is_relative_to(CHAPTERS):
        return True
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not is_installed and not any(path.is_relative_to(folder) for folder in library_folders())


def is_readers_module(variables: Mapping[str, Any]) -> bool:
    return variables.get("__name__") == "__main__" or is_readers(variables.get("__file__") or "<unknown>")


def readers_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """The reader's frames from `frame` outwards."""
    while frame:
        if is_readers(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def caller_frame() -> FrameType:
    """For a patch's wrapper: the code that has called the library's function."""
    frame: Any = sys._getframe(1)
    while frame.f_globals.get("__name__", "").startswith(("tlbook.", "wrapt", "subprocess")):
        frame = frame.f_back
    return frame


def is_called_by_reader() -> bool:
    return is_readers(caller_frame().f_code.co_filename)
