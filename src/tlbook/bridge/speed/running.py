"""Puts a twin behind each local session, and sends a run down its faster path where one is found."""

import threading
from typing import Any

import tensorflow as tf

from tlbook.bridge import internals
from tlbook.bridge.speed import routes
from tlbook.bridge.speed.faster_path import COPY, FasterTwin
from tlbook.bridge.speed.shortcuts import REFUSAL
from tlbook.bridge.tensorflow.sessions import BaseSession
from tlbook.patching import TENSORFLOW, patch, wrap

v1 = tf.compat.v1
changing_a_twin = threading.RLock()  # queue runners call from their own threads


def create(init: Any, session: Any, target: str = "", graph: tf.Graph | None = None, config: Any = None) -> None:
    graph = v1.get_default_graph() if graph is None else graph
    if target or type(graph) is not tf.Graph:
        return init(session, target, graph, config)
    # TensorFlow's runtime finds feeds and fetches by name, so the reader's tensors serve for their twins.
    session.tlbook_twin, session.tlbook_routes = FasterTwin(graph), {}
    init(session, target, session.tlbook_twin.graph, config)
    setattr(session, internals.session_graph.attribute, graph)


def extend(ordinary_extend: Any, session: Any) -> None:
    if not hasattr(session, "tlbook_twin"):
        return ordinary_extend(session)
    with changing_a_twin:
        session.tlbook_twin.catch_up()
        ordinary_extend(session)


def is_traced(options: Any) -> bool:
    """A trace names the ops that ran, so they have to be the reader's."""
    return options is not None and bool(v1.RunOptions.FromString(internals.read_buffer(options)).trace_level)


def route_for(session: Any, targets: Any, fetches: Any, fed: list[tf.Tensor]) -> routes.Route | None:
    key = tuple(map(id, (*targets, *fetches, None, *fed)))
    if key not in session.tlbook_routes:
        with changing_a_twin:
            session.tlbook_twin.catch_up()
            route = routes.find(session.tlbook_twin, targets, fetches, fed)
            internals.extend_graph(session)
            session.tlbook_routes[key] = route
    return session.tlbook_routes[key]


def run(ordinary_run: Any, session: Any, handle: Any, targets: Any, fetches: Any, feeds: Any, *rest: Any) -> Any:
    """TensorFlow calls this once it has checked a run's fetches and feeds."""
    if hasattr(session, "tlbook_twin") and not (handle or is_traced(rest[0])):
        route = route_for(session, targets, fetches, [key.deref() for key in feeds])
        if route and (values := run_faster(session, route, list(feeds.values()), *rest)) is not None:
            return values
    return ordinary_run(session, handle, targets, fetches, feeds, *rest)


def run_faster(session: Any, route: routes.Route, arrays: list[Any], options: Any = None, metadata: Any = None) -> Any:
    """None if a shortcut refuses the values."""
    if not all(check(arrays[place]) for place, check in route.feed_checks):
        return None
    return internals.with_errors_translated(session, follow, session, route, arrays, options, metadata)


def follow(session: Any, route: routes.Route, arrays: list[Any], options: Any, metadata: Any) -> Any:
    try:
        feeds = dict(zip(route.fed, arrays, strict=True))
        return internals.run_in_c(session, options, feeds, route.fetches, route.targets, metadata)
    except tf.errors.OpError as error:
        if REFUSAL in error.message:
            return None
        raise type(error)(None, None, error.message.replace(COPY, "")) from None


@patch(TENSORFLOW, needs=internals.FOR_TWINS)
def twin_sessions() -> None:
    """Speed: a session executes a private twin of the graph, which alone holds the faster ops."""
    wrap(BaseSession, "__init__", create)
    wrap(*internals.do_run.place, run)


@patch(TENSORFLOW, needs=internals.FOR_TWINS)
def twins_kept_up() -> None:
    """Speed: a twin gains the ops that the reader's graph gains."""
    wrap(*internals.extend_graph.place, extend)
