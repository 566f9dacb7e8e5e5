"""The values that a script feeds its network. Two scripts that prepare the same input alike feed the same values."""

import functools
import io
import random
from typing import Any

import numpy as np
import tensorflow as tf
from PIL import Image

from tlbook import current
from tlbook.blueprint.model import Fed
from tlbook.blueprint.recorder import phases, playing
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall, plain_run
from tlbook.patching import change, patch, replace, wrap
from tlbook.runner import session_hooks
from tlbook.runner.steps import trained_by

STEPS = 2  # the second shows where the next batch begins
DRAWS = ("normal", "uniform", "randint", "random")

fed: list[Fed] = []
counted = {"training": 0, "prediction": 0}


def summary(kind: str, step: int, values: Any) -> Fed:
    """The checksum weighs each value by its place, so it tells the same values in another order apart."""
    flat = np.asarray(values, float).ravel()
    checksum = flat @ np.random.RandomState(0).normal(size=flat.size) / np.sqrt(flat.size)
    numbers = [float(f"{number:.6g}") for number in (flat.min(), flat.max(), flat.mean(), checksum)]
    return Fed(kind, step, list(np.shape(values)), numbers)


def note_feeds(call: RunCall, proceed: Proceed) -> Any:
    """A hook around `Session.run`. An agent's whole first game counts, since its last move is special."""
    graph = call.session.graph
    feed = phases.flat_feed(graph, call.feed_dict)
    arrays = [value for tensor, value in feed.items() if tensor.op.type == "Placeholder" and np.ndim(value)]
    fetched = [graph.as_graph_element(fetch) for fetch in tf.nest.flatten(call.fetches)]
    is_training = any(trained_by(getattr(fetch, "op", fetch)) for fetch in fetched)
    kind = "training" if is_training else "prediction"
    if arrays and (is_training or any(map(tf.is_tensor, fetched))):  # and not an assignment of weights
        if activity.games and not any(counted.values()):
            give_fixed_weights(call.session)
        counted[kind] += 1
        is_first_game = is_training and activity.games == 1
        if is_first_game or counted[kind] <= (STEPS if is_training and not activity.games else 1):
            fed.extend(summary(kind, counted[kind], array) for array in arrays)
    return proceed(call)


def give_fixed_weights(session: Any) -> None:
    """An agent's weights choose its moves, and so what it is fed."""
    for variable in session.graph.get_collection("trainable_variables"):
        values = np.random.RandomState(0).uniform(0, 0.01, variable.shape)
        plain_run(session, variable.initializer, {variable.initializer.inputs[1]: values})


def found() -> list[Fed]:
    """What training was fed, or else the first prediction. A script with no network has its tables at the end."""
    seen = current.run.observed
    if not seen.has_session:
        return [summary("table", 0, one) for one in seen.namespace.values() if getattr(one, "ndim", 0) == 2]
    return [one for one in fed if one.kind == ("training" if counted["training"] else "prediction")]


def made_up_picture() -> bytes:
    """Smooth, so that two ways of resizing it agree; and pale, so that stretching its contrast shows."""
    rows, columns = np.mgrid[:400, :480]
    waves = [np.sin(rows / 31 + phase) * np.cos(columns / 43 + 2 * phase) for phase in range(3)]
    Image.fromarray(np.uint8(140 + 50 * np.stack(waves, axis=2))).save(file := io.BytesIO(), "png")
    return file.getvalue()


def draw_alike(draw: Any, *args: Any, **kwargs: Any) -> Any:
    """As if just seeded, so that neither earlier draws nor threads matter. A game needs chance to go on."""
    return (draw if activity.games else getattr(np.random.RandomState(0), draw.__name__))(*args, **kwargs)


@patch()
def same_input() -> None:
    picture = made_up_picture()
    wrap(Image, "open", lambda open_picture, *_, **__: open_picture(io.BytesIO(picture)))
    for name in DRAWS:
        change(np.random, name, lambda draw: functools.partial(draw_alike, draw))
    for module in (np.random, random):
        replace(module, shuffle=lambda items: None)
    replace(playing, MOVES_WITHOUT_A_GRAPH=float("inf"))
    change(session_hooks, "hooks", lambda old: (note_feeds, *old))
