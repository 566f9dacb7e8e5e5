"""Explains why a checkpoint could not be restored, and says when a script throws its trained weights away."""

import os
import re
import weakref
from functools import partial
from typing import Any

import tensorflow as tf
import tensorlayer as tl

from tlbook.bridge.tensorflow import graphs
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall
from tlbook.diagnosis.explain import Explanation, attach
from tlbook.messages import say, text
from tlbook.patching import TENSORFLOW, TENSORLAYER, patch, wrap

v1 = tf.compat.v1
MOST_NAMED = 4
# Until their next run with a feed: "restored", or "initialised" where the graph came from a checkpoint.
sessions: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
imported_graphs: weakref.WeakSet[tf.Graph] = weakref.WeakSet()


def why_not_restored(message: str, graph: tf.Graph, path: str | None) -> str:
    if path is None:
        return text("errors.no_checkpoint")
    if (stem := re.sub(r"\.(meta|index|data-\d+-of-\d+)$", "", str(path))) != str(path):
        return text("errors.part_of_checkpoint", path=path, stem=stem)
    if folder := path if os.path.isdir(path) else os.path.basename(path) == "checkpoint" and os.path.dirname(path):
        return text("errors.checkpoint_folder", path=path, folder=folder)
    saved = dict(tf.train.list_variables(path))
    built = {graphs.saved_name(one): one.shape.as_list() for one in graph.get_collection("variables")}
    if missing := re.search(r"Key (\S+) not found", message):
        spare = sorted(saved.keys() - built.keys())[:MOST_NAMED]
        return text("errors.renamed" if spare else "errors.unsaved", name=missing[1], spare=", ".join(spare))
    name = next(name for name, shape in built.items() if saved.get(name, shape) != shape)
    return text("weights.wrong_shape", name=name, wanted=tuple(built[name]), saved=tuple(saved[name]))


def restore(restore_from: Any, saver: Any, sess: Any, save_path: str | None) -> None:
    try:
        restore_from(saver, sess, save_path)
    except (tf.errors.OpError, ValueError) as error:
        cause = partial(why_not_restored, str(error), sess.graph, save_path)
        attach(error, lambda: Explanation(cause(), None))
        raise
    sessions[sess] = "restored"


def assign_params(assign: Any, sess: Any, *args: Any, **kwargs: Any) -> Any:
    ops = assign(sess, *args, **kwargs)
    if sess is not None:
        sessions[sess] = "restored"
    return ops


def import_meta_graph(load: Any, *args: Any, **kwargs: Any) -> Any:
    imported_graphs.add(v1.get_default_graph())
    return load(*args, **kwargs)


def initialises_all(fetches: Any) -> bool:
    if not isinstance(fetches, tf.Operation):
        return False
    initializers = {variable.initializer for variable in fetches.graph.get_collection("trainable_variables")}
    return bool(initializers) and initializers <= set(fetches.control_inputs)


def notice_lost_weights(call: RunCall, proceed: Proceed) -> Any:
    """A hook around `Session.run`."""
    if sessions or imported_graphs:
        session, state = call.session, sessions.get(call.session)
        if initialises_all(call.fetches):
            if sessions.pop(session, None) == "restored":
                say("errors.initialised_after_restoring")
            elif session.graph in imported_graphs:
                sessions[session] = "initialised"
        elif state and call.feed_dict:
            del sessions[session]
            ops = filter(None, (graphs.operation(session.graph, one) for one in tf.nest.flatten(call.fetches)))
            if state == "initialised" and not any("restore" in op.name or graphs.trained_variables(op) for op in ops):
                say("errors.initialised_not_restored")
    return proceed(call)


@patch(TENSORFLOW, TENSORLAYER)
def watched_restoring() -> None:
    """A failed `Saver.restore` is explained. Initialising after restoring, or in its place, is pointed out."""
    wrap(v1.train.Saver, "restore", restore)
    wrap(tl.files, "assign_params", assign_params)
    wrap(tl.files.tf.train, "import_meta_graph", import_meta_graph)
