"""`sess.run` works out anew, each time, what its fetches and feeds mean. Here a call that repeats skips that."""

from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed import routes, running
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall
from tlbook.patching import TENSORFLOW, patch

SEQUENCES = (list, tuple)


class Plan:
    """One combination of fetches and fed tensors, once TensorFlow has accepted it."""

    def __init__(self, session: Any, fetches: Any, feed_dict: dict[tf.Tensor, Any]) -> None:
        self.kept_alive = tf.nest.flatten(fetches), list(feed_dict)  # the key holds only their ids
        self.handler = internals.fetch_handler(session.graph, fetches, {})
        self.version = session.graph.version  # new ops can make a tensor unfit to feed
        wanted = self.handler.targets(), self.handler.fetches(), list(feed_dict)
        self.faster = running.route_for(session, *wanted) if hasattr(session, "tlbook_twin") else None
        self.as_named = routes.of(*wanted, feed_checks=[])
        self.types = [tensor.dtype.as_numpy_dtype for tensor in feed_dict]
        self.accept_shapes(feed_dict)

    def accept_shapes(self, feed_dict: dict[tf.Tensor, Any]) -> None:
        self.shapes = [np.shape(value) for value in feed_dict.values()]

    def run(self, session: Any, arrays: list[np.ndarray]) -> Any:
        values = running.run_faster(session, self.faster, arrays) if self.faster else None
        if values is None:
            values = running.run_faster(session, self.as_named, arrays)
        return self.handler.build_results(session, values)

    def arrays(self, feed_dict: dict[tf.Tensor, Any]) -> list[np.ndarray] | None:
        """None unless they are as before. TensorFlow then checks them, and says what is wrong."""
        try:
            arrays = list(map(np.asarray, feed_dict.values(), self.types))
        except (TypeError, ValueError, OverflowError, NotImplementedError):
            return None
        for value, array in zip(feed_dict.values(), arrays, strict=True):
            if isinstance(value, int) and array.item() != value:  # such as 2 for a bool
                return None
        return arrays if [array.shape for array in arrays] == self.shapes else None


def key_of(fetches: Any) -> Any:
    return (type(fetches), *map(key_of, fetches)) if isinstance(fetches, SEQUENCES) else id(fetches)


def is_plain(fetches: Any, feed_dict: dict[Any, Any]) -> bool:
    """Lists and tuples of tensors and ops, of which none is also fed, and feeds of numbers."""
    if isinstance(fetches, SEQUENCES):
        return bool(fetches) and all(is_plain(fetch, feed_dict) for fetch in fetches)
    feeds_numbers = all(tf.is_symbolic_tensor(fed) and (fed.dtype.is_numeric or fed.dtype.is_bool) for fed in feed_dict)
    is_fed = any(fetches is fed for fed in feed_dict)
    return feeds_numbers and not is_fed and (tf.is_symbolic_tensor(fetches) or isinstance(fetches, tf.Operation))


def reuse_plan(call: RunCall, proceed: Proceed) -> Any:
    """A hook around `Session.run`."""
    session, fetches = call.session, call.fetches
    is_usual = call.options is None and call.metadata is None and isinstance(call.feed_dict, dict | None)
    if repeated_runs.state != "on" or not is_usual or internals.is_closed.of(session):
        return proceed(call)
    feed_dict, plans = call.feed_dict or {}, vars(session).setdefault("tlbook_plans", {})
    key = key_of(fetches), *map(id, feed_dict)
    plan = plans.get(key)
    if plan and plan.version != session.graph.version:
        plan = None
    if plan and (arrays := plan.arrays(feed_dict)) is not None:
        return plan.run(session, arrays)
    values = proceed(call)
    if plan:  # only the batch's shape is new
        plan.accept_shapes(feed_dict)
    elif is_plain(fetches, feed_dict):
        plans[key] = Plan(session, fetches, feed_dict)
    return values


@patch(TENSORFLOW, needs=[*internals.FOR_TWINS, internals.fetch_handler, internals.is_closed])
def repeated_runs() -> None:
    """Speed: a repeated `sess.run` skips working out its fetches and feeds."""
