"""Sessions: soft placement for all (the crash of page 140), and the count, time and limit of training steps."""

import functools
import time
from typing import Any

import tensorflow as tf
from tensorflow.python.client.session import BaseSession

from tlbook import current
from tlbook.bridge import failures, graphs, startup
from tlbook.bridge.loops import StopTraining
from tlbook.messages import say

v1 = tf.compat.v1
REFUSED_STEPS_LIMIT = 100  # a loop that is still training by then is one that `loops` cannot end
IN_CALLERS_THREAD = -1

tensorflow_init = BaseSession.__init__
tensorflow_run = BaseSession.run


def create(session: BaseSession, target: str = "", graph: tf.Graph | None = None, config: Any = None) -> None:
    settings = v1.ConfigProto()
    settings.MergeFrom(config or v1.ConfigProto())
    settings.allow_soft_placement = True
    if not (settings.inter_op_parallelism_threads or target or startup.has_gpu()):
        # Faster than handing each op to a pool, and a fixed order makes results repeatable.
        settings.inter_op_parallelism_threads = IN_CALLERS_THREAD
    tensorflow_init(session, target, graph, settings)
    current.run.has_session = True


@functools.lru_cache(maxsize=1024)
def trained_by(op: tf.Operation | None) -> list[str]:
    """The names of the trainable variables that running `op` trains."""
    if op is None:
        return []
    trainable = {variable.op for variable in op.graph.get_collection(v1.GraphKeys.TRAINABLE_VARIABLES)}
    listed = {variable.op for variable in op.graph.get_collection(v1.GraphKeys.GLOBAL_VARIABLES)}
    listed |= {variable.op for variable in op.graph.get_collection(v1.GraphKeys.LOCAL_VARIABLES)}
    # `import_graph_def` lists no variable, so there any may be trainable.
    return [one.name for one in graphs.trained_variables(op) if one in trainable or one not in listed]


def run(
    session: BaseSession, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None
) -> Any:
    run_plainly = functools.partial(tensorflow_run, session)
    try:
        values = run_counted(session, fetches, feed_dict, options, run_metadata)
    except (tf.errors.OpError, ValueError) as error:
        failures.attach_explanation(error, run_plainly, session.graph)
        raise
    if current.run.settings.stop_at_nan:
        failures.check_for_nan(values, run_plainly, session.graph)
    return values


def run_counted(session: BaseSession, fetches: Any, feed_dict: Any, options: Any, run_metadata: Any) -> Any:
    this_run = current.run
    trained = [trained_by(graphs.operation(session.graph, fetch)) for fetch in tf.nest.flatten(fetches)]
    if not any(trained):
        if not this_run.is_playing:
            this_run.last_step_ended = None
        return tensorflow_run(session, fetches, feed_dict, options, run_metadata)
    if this_run.limit_reached:
        return run_without_training(session, fetches, feed_dict, trained)

    started = time.perf_counter()
    unplaced = {name for names in trained for name in names if name not in this_run.placement}
    if unplaced and options is None:
        options, run_metadata = v1.RunOptions(output_partition_graphs=True), v1.RunMetadata()
    values = tensorflow_run(session, fetches, feed_dict, options, run_metadata)
    if unplaced and run_metadata is not None:
        record_placement(unplaced, run_metadata)
    this_run.count_step(started)
    return values


def run_without_training(session: BaseSession, fetches: Any, feed_dict: Any, trained: list[list[str]]) -> Any:
    """Past the limit, a later training phase still gets the losses that it asks for, but updates nothing."""
    current.run.refused_steps += 1
    flat = tf.nest.flatten(fetches)
    is_update_wanted = any(names and not isinstance(f, tf.Operation) for f, names in zip(flat, trained, strict=True))
    if is_update_wanted or current.run.refused_steps > REFUSED_STEPS_LIMIT:
        raise StopTraining
    harmless: list[Any] = [[] if names else fetch for fetch, names in zip(flat, trained, strict=True)]
    values = tensorflow_run(session, harmless, feed_dict)
    return tf.nest.pack_sequence_as(fetches, [None if names else v for v, names in zip(values, trained, strict=True)])


def record_placement(names: set[str], metadata: Any) -> None:
    """Where TensorFlow really put these variables. An op that updates one always runs beside it."""
    nodes = [node for graph in metadata.partition_graphs for node in graph.node if node.name in names]
    placed = {node.name: tf.DeviceSpec.from_string(node.device).device_type.lower() for node in nodes}
    current.run.placement |= placed
    on_cpu = sorted(name for name, device in placed.items() if device == "cpu")
    if on_cpu and startup.has_gpu():
        say("run.trained_on_cpu", names=", ".join(on_cpu))


def install() -> None:
    BaseSession.__init__ = create
    BaseSession.run = run
