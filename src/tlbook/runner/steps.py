"""Counts and times training steps, holds them to their limit, and notes where the variables were trained."""

import dataclasses
import functools
import time
from typing import Any

import tensorflow as tf

from tlbook import current
from tlbook.bridge import startup
from tlbook.bridge.tensorflow import graphs
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall
from tlbook.messages import say
from tlbook.patching import patch, replace
from tlbook.runner.loops import StopTraining

v1 = tf.compat.v1
REFUSED_STEPS_LIMIT = 100  # a loop that is still training by then is one that `loops` cannot end


@functools.lru_cache(maxsize=1024)
def trained_by(op: tf.Operation | None) -> list[str]:
    """The names of the trainable variables that running `op` trains. In an imported graph, any may be trainable."""
    if op is None:
        return []
    listed = {one.op for key in ("variables", "local_variables") for one in op.graph.get_collection(key)}
    fixed = listed - {variable.op for variable in op.graph.get_collection(v1.GraphKeys.TRAINABLE_VARIABLES)}
    return [variable.name for variable in graphs.trained_variables(op) if variable not in fixed]


def count(call: RunCall, proceed: Proceed) -> Any:
    seen = call.run.observed
    seen.has_session = True
    trained = [trained_by(graphs.operation(call.session.graph, fetch)) for fetch in tf.nest.flatten(call.fetches)]
    if not any(trained):
        if not seen.is_playing:
            seen.last_step_ended = None
        return proceed(call)
    if seen.limit_reached:
        return without_training(call, proceed, trained)

    started = time.perf_counter()
    unplaced = {name for names in trained for name in names if name not in seen.placement}
    if unplaced and call.options is None:
        call.options, call.metadata = v1.RunOptions(output_partition_graphs=True), v1.RunMetadata()
    values = proceed(call)
    if unplaced and call.metadata is not None:
        seen.placement |= placement_of(unplaced, call.metadata)
    call.run.count_step(started)
    return values


def without_training(call: RunCall, proceed: Proceed, trained: list[list[str]]) -> Any:
    """Past the limit, a later training phase still gets the losses that it asks for, but updates nothing."""
    call.run.observed.refused_steps += 1
    pairs = list(zip(tf.nest.flatten(call.fetches), trained, strict=True))
    is_update_wanted = any(names and not isinstance(fetch, tf.Operation) for fetch, names in pairs)
    if is_update_wanted or call.run.observed.refused_steps > REFUSED_STEPS_LIMIT:
        raise StopTraining
    values = proceed(dataclasses.replace(call, fetches=[[] if names else fetch for fetch, names in pairs]))
    kept = [None if names else value for value, names in zip(values, trained, strict=True)]
    return tf.nest.pack_sequence_as(call.fetches, kept)


def placement_of(names: set[str], metadata: Any) -> dict[str, str]:
    """Where TensorFlow really put these variables. An op that updates one always runs beside it."""
    nodes = [node for graph in metadata.partition_graphs for node in graph.node if node.name in names]
    placed = {node.name: tf.DeviceSpec.from_string(node.device).device_type.lower() for node in nodes}
    on_cpu = sorted(name for name, device in placed.items() if device == "cpu")
    if on_cpu and startup.has_gpu():
        say("run.trained_on_cpu", names=", ".join(on_cpu))
    return placed


@patch(after="tlbook.bridge.libraries.games")
def counted_moves(games: Any) -> None:
    """A game's moves are part of training. Where no session runs, as with a Q-table, each is a step."""
    move = games.Game.step

    def step(game: Any, action: Any) -> Any:  # a plain function, since a move may take only ten microseconds
        run, seen, started = current.run, current.run.observed, time.perf_counter()
        outcome = move(game, action)
        seen.is_playing, seen.last_step_ended = True, seen.last_step_ended or started
        if not (seen.has_session or seen.limit_reached):
            run.count_step(started)
        return outcome

    replace(games.Game, step)
