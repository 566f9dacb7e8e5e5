"""Gives `tensorflow`, `keras`, `gym` and `numpy` their 2018 meaning, for code that speaks the book's dialect.

Replacing sys.modules["tensorflow"] for everyone would break Keras, so the answer depends on who asks.
"""

import builtins
import importlib
import logging
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tlbook.bridge import internals, old_names
from tlbook.bridge.readers_code import is_readers_module
from tlbook.bridge.tensorflow.namespace import tensorflow1, v1
from tlbook.patching import TENSORFLOW, TENSORLAYER, patch, replace

python_import = builtins.__import__


def speaks_2018(importer: Mapping[str, Any]) -> bool:
    return str(importer.get("__name__")).partition(".")[0] == "tensorlayer" or is_readers_module(importer)


def book_import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
) -> Any:
    top, *below = name.split(".")
    if name == "numpy" and not level and globals and is_readers_module(globals):
        return importlib.import_module("tlbook.bridge.libraries.arrays").numpy
    if top not in ("tensorflow", "keras", "gym") or level or not globals or not speaks_2018(globals):
        return python_import(name, globals, locals, fromlist, level)
    if top == "keras":  # Keras 3 cannot build a TensorFlow 1 graph
        return python_import(f"tf_{name}", globals, locals, fromlist, level)
    if top == "tensorflow" and below[:1] in (["python"], ["core"], ["compat"]):  # these are still real packages
        real = python_import(name, globals, locals, fromlist, level)
        return real if fromlist else tensorflow1
    module = package = importlib.import_module("tlbook.bridge.libraries.games").gym if top == "gym" else tensorflow1
    for depth, part in enumerate(below, 1):
        if not hasattr(module, part):
            missing = ".".join([top, *below[:depth]])
            raise ModuleNotFoundError(f"No module named {missing!r}", name=missing)
        module = getattr(module, part)
    return module if fromlist else package


class PrintHandler(logging.Handler):
    """The book's TensorLayer printed its reports. On standard error a notebook shows them as warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"[TL] {record.getMessage()}")


@patch(TENSORFLOW, TENSORLAYER)
def imports_of_2018() -> None:
    """`tensorflow`, `keras`, `gym` and `numpy` have their old meaning, for the reader's code and TensorLayer only."""
    replace(tensorflow1, python=sys.modules["tensorflow.python"], core=sys.modules["tensorflow.core"])
    replace(builtins, __import__=book_import)
    left_behind = [name for name in sys.modules if name.startswith("tensorlayer.")]  # by an import before `setup()`
    for name in (name for name in left_behind if hasattr(sys.modules[name], "tf")):
        replace(sys.modules[name], tf=tensorflow1)
    importlib.import_module("tensorlayer")
    for package, _, member in (name.rpartition(".") for name in left_behind):
        vars(sys.modules[package]).setdefault(member, sys.modules[f"{package}.{member}"])
    replace(logging.getLogger("tensorlayer"), handlers=[PrintHandler()], propagate=False)


@patch(TENSORFLOW, needs=internals.imported_in_2018)
def inner_modules() -> None:
    """For the reader's code, the usual `tensorflow.python` imports have the public names that they had."""
    for name in internals.imported_in_2018:
        old_names.restore(name.owner, v1, v1.nn, v1.nn.rnn_cell, v1.graph_util, v1.train)
