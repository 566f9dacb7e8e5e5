"""replay.py OTHER LISTING OPTIONS: takes each optimizer's first steps on the CPU and in another way, to compare.

OTHER is `gpu`; `cpu`; `nudged`, where each weight is one float32 step away; or `faulty`, where one variable's
gradient is 5% too large. Both start from the same weights and batch. Whatever is random (negative samples, dropout
masks, a queue) is drawn once and fed to both. The bridge has TF32 off. Writes replays.json.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np

from tlbook import current, patching
from tlbook.book import source
from tlbook.cli import main
from tlbook.runner import preparation

STEPS = 3
other, *arguments = sys.argv[1:]
device = "gpu" if other == "gpu" else "cpu"
preparation.prepare(current.start(current.Run(current.Settings(device=device), source.read(Path(__file__)))).settings)

from tlbook.bridge import internals  # noqa: E402
from tlbook.bridge.tensorflow import graphs, sessions  # noqa: E402
from tlbook.bridge.tensorflow.namespace import v1  # noqa: E402
from tlbook.bridge.tensorlayer import weights  # noqa: E402
from tlbook.runner import loops, session_hooks  # noqa: E402

plain_run = sessions.plain_run
differentiated, loss_of, replays = [], {}, []


def remembering_differentiate(differentiate, losses, *args, **kwargs):
    gradients = differentiate(losses, *args, **kwargs)
    differentiated.append(v1.nest.flatten(losses)[0])
    return gradients


def remembering_apply(apply_gradients, optimizer, grads_and_vars, *args, **kwargs):
    pairs = list(grads_and_vars)
    train_op = apply_gradients(optimizer, pairs, *args, **kwargs)
    gradients = {var.op.name: getattr(grad, "values", grad) for grad, var in pairs if grad is not None}
    loss_of[train_op] = differentiated[-1], gradients
    return train_op


def replay(session, train_op, loss, gradients, feed):
    variables = session.graph.get_collection(v1.GraphKeys.GLOBAL_VARIABLES)
    start = plain_run(session, variables)
    chance = [op for op in graphs.ancestors([train_op]) if re.search("Random|Sampler|Dequeue", op.type)]
    if not all(map(session.graph.is_fetchable, chance)):  # Keras's dropout is in a branch, and cannot be fed
        chance, feed = [], feed | {tensor: False for tensor in feed if tensor.dtype == v1.bool}
    drawn = [tensor for op in chance for tensor in op.outputs if tensor.dtype != v1.resource]
    feed = feed | dict(zip(drawn, plain_run(session, drawn, feed), strict=True))

    graph_has_queues = bool(session.graph.get_collection(v1.GraphKeys.QUEUE_RUNNERS))

    def steps_on(gpus, values, gradients):
        with v1.Session(graph=session.graph, config=v1.ConfigProto(device_count={"GPU": gpus})) as fresh:
            weights.assign(fresh, variables, values)
            coordinator = v1.train.Coordinator()  # a queue is still read, though what comes out is replaced
            threads = v1.train.start_queue_runners(fresh, coordinator) if graph_has_queues else []
            first = plain_run(fresh, gradients, feed)
            losses = [float(plain_run(fresh, [loss, train_op], feed)[0]) for _ in range(STEPS)]
            coordinator.request_stop()
            coordinator.join(threads)
        return losses, first

    cpu_losses, on_cpu = steps_on(0, start, gradients)
    if other == "faulty":
        name = max(on_cpu, key=lambda name: on_cpu[name].size)
        gradients = gradients | {name: 1.05 * gradients[name]}
    values = list(map(nudged, start)) if other == "nudged" else start
    other_losses, on_other = steps_on(int(device == "gpu"), values, gradients)
    norms = {name: [norm(on_cpu[name]), norm(on_cpu[name] - on_other[name])] for name in on_cpu}
    replays.append({"cell": arguments, "cpu_losses": cpu_losses, "other_losses": other_losses, "gradients": norms})


def norm(values):
    return float(np.linalg.norm(np.float64(values)))


def nudged(values):
    if values.dtype != np.float32:
        return values
    directions = np.random.RandomState(0).choice(np.float32([-np.inf, np.inf]), values.shape)
    return np.where(values == 0, values, np.nextafter(values, directions))


def replaying_run(call, proceed):
    for fetch in v1.nest.flatten(call.fetches):
        if isinstance(fetch, v1.Operation) and fetch in loss_of:
            replay(call.session, fetch, *loss_of.pop(fetch), dict(call.feed_dict or {}))
    return proceed(call)


def while_there_is_news(items, name, run):
    """Ends a training loop once a turn of it has met no new optimizer."""
    for item in items:
        before = (current.run.observed.steps, len(replays))
        yield item
        if current.run.observed.steps > before[0] and len(replays) == before[1]:
            return


@patching.patch()
def replayed_steps():
    patching.wrap(*internals.differentiate.place, remembering_differentiate)
    patching.wrap(v1.train.Optimizer, "apply_gradients", remembering_apply)
    patching.change(session_hooks, "hooks", lambda old: (*old[:-1], replaying_run, old[-1]))
    patching.change(loops, "hooks", lambda old: [*old, while_there_is_news])


replayed_steps.apply()
main(["run", *arguments, f"--device={device}"], standalone_mode=False)
Path("replays.json").write_text(json.dumps(replays))
