"""Runs the book's dialect, TensorLayer 1.x on TensorFlow 1.x, on today's TensorFlow.

Each module restores one thing and says which. Importing this package does not import TensorFlow.
"""

import functools
import importlib
import sys
from typing import Any

from tlbook import current
from tlbook.bridge import startup

# In order: TensorLayer can be imported once `imports` is in place.
RESTORERS = (
    "imports",
    "loops",
    "arrays",
    "seeds",
    "sessions",
    "servers",
    "flags",
    "layers",
    "spellings",
    "weights",
    "loaders",
    "images",
    "words",
    "figures",
    "rerun",
)


def install() -> None:
    """Applies the current run's device and seed. Safe to call again."""
    startup.start_tensorflow(current.run.settings.device)
    restore_once()
    from tlbook.bridge import seeds

    seeds.reseed()


@functools.cache
def restore_once() -> None:
    for name in RESTORERS:
        importlib.import_module(f"{__name__}.{name}").install()


def start_afresh() -> None:
    """An empty graph and the seed, so that a notebook's second run repeats its first."""
    sys.modules["tensorflow"].compat.v1.reset_default_graph()
    install()


def device() -> str:
    return "gpu" if startup.has_gpu() else "cpu"


def rebind_tensorflow(variables: dict[str, Any]) -> None:
    """Mends an `import tensorflow as tf` that came before the set-up line."""
    from tlbook.bridge.namespace import tensorflow1

    variables.update({name: tensorflow1 for name, value in variables.items() if value is sys.modules["tensorflow"]})


def save_open_figures() -> None:
    from tlbook.bridge import figures

    figures.save_open_figures()
