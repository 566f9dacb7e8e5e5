"""How a session is made, and one call of its `run`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from tlbook.bridge import startup
from tlbook.current import Run
from tlbook.patching import TENSORFLOW, original, patch, wrap

v1 = tf.compat.v1
BaseSession = v1.Session.__base__  # of `InteractiveSession` too
plain_run = original(BaseSession, "run")  # which no hook sees
IN_CALLERS_THREAD = -1


@dataclass(slots=True)
class RunCall:
    """What a hook around `Session.run` is given. It passes that on to `proceed`, and returns the values."""

    run: Run
    session: Any
    fetches: Any
    feed_dict: Any = None
    options: Any = None
    metadata: Any = None


Proceed = Callable[[RunCall], Any]


def create(init: Any, session: Any, target: str = "", graph: tf.Graph | None = None, config: Any = None) -> None:
    settings = v1.ConfigProto()
    settings.MergeFrom(config or v1.ConfigProto())
    settings.allow_soft_placement = True
    if not (settings.inter_op_parallelism_threads or target or startup.has_gpu()):
        # This is faster than handing each op to a pool, and a fixed order makes results repeatable.
        settings.inter_op_parallelism_threads = IN_CALLERS_THREAD
    init(session, target, graph, settings)


@patch(TENSORFLOW)
def soft_placement() -> None:
    """Every session has `allow_soft_placement`, without which word2vec crashes on a GPU (page 140)."""
    wrap(BaseSession, "__init__", create)
