"""Explains the usual failures of `sess.run`, from the graph and the feed."""

import math
import re
from collections.abc import Collection, Sized
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.bridge.readers_code import is_readers
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall, plain_run
from tlbook.diagnosis.explain import Explanation, attach, describe_place
from tlbook.messages import text

v1 = tf.compat.v1
CAREFUL_LIBRARIES = ("/training/optimizer.py", "/ops/nn_impl.py", "/ops/clip_ops.py")  # their logs and roots are safe


def built_at(op: tf.Operation) -> tuple[str, int] | None:
    frames = [(frame.filename, frame.lineno) for frame in op.traceback or ()]  # an imported op has none
    return next((place for place in reversed(frames) if is_readers(place[0])), None)


def was_built_in(op: tf.Operation, library_folder: str) -> bool:
    return any(library_folder in frame.filename.replace("\\", "/") for frame in op.traceback or ())


def where(op: tf.Operation) -> str:
    place = built_at(op)
    return describe_place(*place) if place else op.name


def uninitialised(run: Any, graph: tf.Graph, name: str) -> Explanation:
    op = graph.get_operation_by_name(name)
    ready = run([v1.is_variable_initialized(variable) for variable in graph.get_collection("variables")])
    if not any(ready):
        can_restore = any(one.type == "RestoreV2" for one in graph.get_operations())
        return Explanation(
            text("errors.never_restored" if can_restore else "errors.never_initialised", name=name), None
        )
    is_optimizers = was_built_in(op, "/training/optimizer.py") or was_built_in(op, "/training/slot_creator.py")
    return Explanation(text("errors.late_optimizer" if is_optimizers else "errors.late_layer", name=name), built_at(op))


def unfed(run: Any, graph: tf.Graph, name: str) -> Explanation:
    op = graph.get_operation_by_name(name)
    key = "errors.unfed_keep" if was_built_in(op, "/tensorlayer/layers/") else "errors.unfed"
    return Explanation(text(key if built_at(op) else "errors.unfed_imported", name=name, built=where(op)), None)


def wrong_shape(run: Any, graph: tf.Graph, fed: str, name: str, wanted: str) -> Explanation:
    op = graph.get_operation_by_name(name)
    values = {"name": name, "built": where(op), "fed": fed, "wanted": wanted.replace("?", "None")}
    sizes, wanted_sizes = re.findall(r"\d+", fed), op.outputs[0].shape.as_list()
    is_batch = list(map(int, sizes[1:])) == wanted_sizes[1:] and len(sizes) == len(wanted_sizes)
    return Explanation(text("errors.wrong_batch" if is_batch else "errors.wrong_shape", **values), None)


def out_of_range(key: str, run: Any, graph: tf.Graph, value: str, size: str) -> Explanation:
    return Explanation(text(key, value=value, size=size, last=int(size) - 1), None)


EXPLAINERS: dict[str, Any] = {
    r"use uninitialized value (\S+)": uninitialised,
    r"must feed a value for placeholder tensor '([^']+)'": unfed,
    r"Cannot feed value of shape (\(.*?\)) for Tensor '?([^:]+):0'?, which has shape '?(\(.*?\))": wrong_shape,
    r"indices\S* = (-?\d+) is not in \[0, (\d+)\)": partial(out_of_range, "errors.id_out_of_range"),
    r"label value of (-?\d+) which .* \[0, (\d+)\)": partial(out_of_range, "errors.label_out_of_range"),
}


def explain(call: RunCall, proceed: Proceed) -> Any:
    """A hook around `Session.run`."""
    try:
        return proceed(call)
    except (tf.errors.OpError, ValueError) as error:
        attach(error, partial(explanation_of, str(error), call))
        raise


def explanation_of(message: str, call: RunCall) -> Explanation | None:
    run, graph = partial(plain_run, call.session), call.session.graph
    if "setting an array element with a sequence" in message:
        return unequal_rows(call.feed_dict)
    for pattern, explainer in EXPLAINERS.items():
        if match := re.search(pattern, message):
            with graph.as_default():
                return explainer(run, graph, *match.groups())
    return None


def unequal_rows(feed: dict[Any, Any]) -> Explanation | None:
    for key, value in feed.items():
        lengths = {len(row) for row in value if isinstance(row, Sized)} if isinstance(value, Collection) else set()
        if len(lengths) > 1:
            name = getattr(key, "name", key)
            return Explanation(text("errors.unequal_rows", name=name, least=min(lengths), most=max(lengths)), None)
    return None


def stop_at_nan(call: RunCall, proceed: Proceed) -> Any:
    """A hook. A NaN among the results may be one metric's 0/0, so it ends the run only if the weights are lost too."""
    values, seen = proceed(call), call.run.observed
    numbers = [value for value in tf.nest.flatten(values) if isinstance(value, np.floating)]
    if all(map(math.isfinite, numbers)) or call.run.settings.is_recording:
        return values
    graph = call.session.graph
    trained = [variable for variable in graph.get_collection("variables") if variable.op.name in seen.placement]
    if all(np.isfinite(weights).all() for weights in plain_run(call.session, trained)):
        return values
    roots_and_logs = [op for op in graph.get_operations() if op.type in ("Log", "Sqrt")]
    risky = [op for op in roots_and_logs if not any(was_built_in(op, library) for library in CAREFUL_LIBRARIES)]
    message = text("errors.nan", steps=seen.steps)
    if risky:
        message += " " + text("errors.nan_suspect", operation=risky[0].type.lower(), built=where(risky[0]))
    error = FloatingPointError(message)
    attach(error, lambda: Explanation(message, None))
    raise error
