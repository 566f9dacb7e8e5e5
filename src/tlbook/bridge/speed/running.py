"""Puts a twin behind each local session, and sends a run down its faster path where one is found."""

import threading
from typing import Any

import tensorflow as tf
from tensorflow.python.client.session import BaseSession, tf_session

from tlbook import current
from tlbook.bridge import sessions
from tlbook.bridge.speed import routes
from tlbook.bridge.speed.faster_path import COPY, FasterTwin
from tlbook.bridge.speed.shortcuts import REFUSAL

v1 = tf.compat.v1
ordinary_init, ordinary_extend, ordinary_run = sessions.tensorflow_init, BaseSession._extend_graph, BaseSession._do_run
changing_a_twin = threading.RLock()  # queue runners call from their own threads


def create(session: BaseSession, target: str, graph: tf.Graph | None, config: Any) -> None:
    graph = v1.get_default_graph() if graph is None else graph
    if target or type(graph) is not tf.Graph or not current.run.settings.speed_ups:
        return ordinary_init(session, target, graph, config)
    # TensorFlow's runtime finds feeds and fetches by name, so the reader's tensors serve for their twins.
    session.tlbook_twin, session.tlbook_routes = FasterTwin(graph), {}
    ordinary_init(session, target, session.tlbook_twin.graph, config)
    session._graph = graph


def extend(session: BaseSession) -> None:
    if not hasattr(session, "tlbook_twin"):
        return ordinary_extend(session)
    with changing_a_twin:
        session.tlbook_twin.catch_up()
        ordinary_extend(session)


def is_traced(options: Any) -> bool:
    """A trace names the ops that ran, so they have to be the reader's."""
    return options is not None and bool(v1.RunOptions.FromString(tf_session.TF_GetBuffer(options)).trace_level)


def route_for(session: BaseSession, targets: Any, fetches: Any, fed: list[tf.Tensor]) -> routes.Route | None:
    key = tuple(map(id, (*targets, *fetches, None, *fed)))
    if key not in session.tlbook_routes:
        with changing_a_twin:
            session.tlbook_twin.catch_up()
            route = routes.find(session.tlbook_twin, targets, fetches, fed)
            extend(session)
            session.tlbook_routes[key] = route
    return session.tlbook_routes[key]


def run(session: BaseSession, handle: Any, targets: Any, fetches: Any, feeds: Any, options: Any, metadata: Any) -> Any:
    """TensorFlow calls this once it has checked a run's fetches and feeds."""
    if hasattr(session, "tlbook_twin") and current.run.settings.speed_ups and not (handle or is_traced(options)):
        route, arrays = route_for(session, targets, fetches, [key.deref() for key in feeds]), list(feeds.values())
        if route and all(check(arrays[place]) for place, check in route.feed_checks):
            values = session._do_call(run_faster, session, route, arrays, options, metadata)
            if values is not None:
                return values
    return ordinary_run(session, handle, targets, fetches, feeds, options, metadata)


def run_faster(session: BaseSession, route: routes.Route, arrays: list[Any], options: Any, metadata: Any) -> Any:
    """None if a shortcut refuses the values."""
    feeds = {tensor._as_tf_output(): array for tensor, array in zip(route.fed, arrays, strict=True)}
    fetches, targets = [tensor._as_tf_output() for tensor in route.fetches], [op._c_op for op in route.targets]
    try:
        return session._call_tf_sessionrun(options, feeds, fetches, targets, metadata)
    except tf.errors.OpError as error:
        if REFUSAL in error.message:
            return None
        raise type(error)(None, None, error.message.replace(COPY, "")) from None


def install() -> None:
    sessions.tensorflow_init = create
    BaseSession._extend_graph, BaseSession._do_run = extend, run
