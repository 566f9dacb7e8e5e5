"""Runs the book's dialect, TensorLayer 1.x on TensorFlow 1.x, on today's TensorFlow.

Each module restores one thing and says which. Importing this package does not import TensorFlow.
"""

import functools
import importlib
import sys
from typing import Any

from tlbook import current
from tlbook.bridge import startup
from tlbook.messages import TlbookError

# In order: TensorLayer can be imported once `imports` is in place.
RESTORERS = (
    "imports",
    "loops",
    "batches",
    "arrays",
    "integers",
    "seeds",
    "sessions",
    "servers",
    "flags",
    "layers",
    "speed",
    "spellings",
    "weights",
    "loaders",
    "images",
    "words",
    "figures",
    "tsne",
    "rerun",
)


def install(with_tensorflow: bool = True) -> None:
    """Applies the current run's device and seed. Safe to call again."""
    if not with_tensorflow:
        return install_without_tensorflow()
    startup.start_tensorflow(current.run.settings.device)
    restore_once()
    from tlbook.bridge import seeds

    seeds.reseed()


def install_without_tensorflow() -> None:
    """What a listing in NumPy alone needs: the seed, the limits on its loops, and its pictures."""
    import numpy as np

    from tlbook.bridge import figures, loops

    if current.run.settings.device == "gpu":
        raise TlbookError("run.cpu_only")
    np.random.seed(current.run.settings.seed)
    loops.install_hook()
    figures.install()


@functools.cache
def restore_once() -> None:
    for name in RESTORERS:
        importlib.import_module(f"{__name__}.{name}").install()


def start_afresh(with_tensorflow: bool) -> None:
    """An empty graph and the seed, so that a notebook's second run repeats its first."""
    if with_tensorflow:
        sys.modules["tensorflow"].compat.v1.reset_default_graph()
        from tlbook.bridge import rerun

        rerun.forget()
    install(with_tensorflow)


def device() -> str:
    return "gpu" if "tensorflow" in sys.modules and startup.has_gpu() else "cpu"


def rebind_tensorflow(variables: dict[str, Any]) -> None:
    """Mends an `import tensorflow as tf` that came before the set-up line."""
    from tlbook.bridge.namespace import tensorflow1

    variables.update({name: tensorflow1 for name, value in variables.items() if value is sys.modules["tensorflow"]})


def save_open_figures() -> None:
    from tlbook.bridge import figures

    figures.save_open_figures()
