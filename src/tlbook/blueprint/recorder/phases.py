"""Watches `sess.run`. The first run of each kind becomes a phase of the blueprint."""

import dataclasses
import itertools
import sys
import traceback
from typing import Any

import numpy as np
import tensorflow as tf

from tlbook.blueprint.model import Blueprint, CallSite, Node, Phase
from tlbook.blueprint.recorder import call_sites, calls, feeding, probes, rates, shortening, skip_large_runs, variables
from tlbook.blueprint.recorder.batches import Batches
from tlbook.blueprint.recorder.graph_nodes import LiveNode, NodeMaker, is_read
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge import internals
from tlbook.bridge.readers_code import is_readers, readers_frames
from tlbook.bridge.tensorflow import graphs
from tlbook.bridge.tensorflow.sessions import Proceed, RunCall
from tlbook.patching import change, patch
from tlbook.runner import session_hooks
from tlbook.runner.steps import trained_by


class Recording:
    def __init__(self) -> None:
        self.blueprint = Blueprint()
        self.positions: dict[str, int] = {}  # of nodes, by their content
        self.seen: set[Any] = set()
        self.executed: set[tf.Operation] = set()
        self.changed: set[str] = set()
        self.training_phases: dict[tf.Operation, Phase] = {}
        self.steps: list[tf.Operation] = []
        self.last_batch: dict[tf.Tensor, Any] = {}
        self.training_batch_size: int | None = None
        self.batches = Batches()

    def observe(self, session: Any, fetches: Any, feed_dict: Any) -> None:
        graph = session.graph
        feed = flat_feed(graph, feed_dict)
        fetched = flat_fetches(graph, fetches)
        ops = [getattr(fetch, "op", fetch) for fetch in fetched]
        is_training = any(map(trained_by, ops))
        activity.runs += 1
        activity.steps += is_training
        stack = tuple((frame.f_code, frame.f_lineno) for frame in readers_frames(sys._getframe()))
        scalars = frozenset(tensor for tensor, value in feed.items() if np.ndim(value) == 0 and value == 1)
        if is_training:
            self.last_batch = feed
        if is_training or not self.is_monitoring(feed):
            self.batches.note((stack, tuple(ops)) if is_training else stack, feed, is_training)
        for fetch, op in zip(fetched, ops, strict=True):
            key = (stack, op if trained_by(op) else (graph, op.type, calls.site_of[op].line), scalars)
            is_new = key not in self.seen
            self.seen.add(key)
            executed = graphs.ancestors([op]) if is_new or not is_training else set()
            self.executed |= executed
            activity.discoveries += is_new + self.note_assignments(executed, feed)
            if trained_by(op):
                self.note_step(session, op, feed, is_new)
            elif is_new and not is_training and isinstance(fetch, tf.Tensor) and not self.is_monitoring(feed):
                self.note_evaluation(session, fetch, feed)

    def is_monitoring(self, feed: dict[tf.Tensor, Any]) -> bool:
        """Asking for the loss of the batch that was just trained on is not evaluation."""
        is_same = feed.keys() == self.last_batch.keys() and all(feed[key] is self.last_batch[key] for key in feed)
        return bool(feed) and is_same and any(np.ndim(value) == 0 and value != 1 for value in feed.values())

    def note_assignments(self, executed: set[tf.Operation], feed: dict[tf.Tensor, Any]) -> bool:
        """Initialising a variable does not count as changing it, unless its value is fed."""
        graph_variables = [variable for op in list(executed)[:1] for variable in op.graph.get_collection("variables")]
        initializers = {v.initializer for v in graph_variables if v.initializer.inputs[1] not in feed}
        known = len(self.changed)
        for variable in graphs.updated_variables(executed - initializers):
            self.changed.add(variables.identifier(variable))
            if not variable.outputs[0].shape.ndims:  # perhaps a learning rate
                rates.assignment_sites[variable] = call_sites.here()
        return len(self.changed) > known

    def note_step(self, session: Any, op: tf.Operation, feed: dict[tf.Tensor, Any], is_new: bool) -> None:
        executed = graphs.ancestors([op])
        feed = {tensor: value for tensor, value in feed.items() if tensor.op in executed}  # a script may feed more
        self.training_batch_size = feeding.batch_size(feed) if is_new else self.training_batch_size
        updates = [update for update in calls.update_of if update in executed]
        for update in updates:
            settings = rates.present_values(session, calls.update_of[update], feed)
            if update not in self.training_phases:
                maker = NodeMaker(feed, call_sites.here(), is_training=True)
                live = maker.optimizer(calls.update_of[update], settings)
                rates.add_origins(live.node, calls.update_of[update], maker.feed_site)
                probed = with_batch_size(feed, self.training_batch_size if activity.games else None)
                self.training_phases[update] = self.add_phase("training", session, live, probed)
            self.steps.append(update)
            rates.extend_schedule(self.blueprint.nodes[self.training_phases[update].root], settings)
        if is_new and not updates:  # gradient descent by hand
            maker = NodeMaker(feed, call_sites.here(), is_training=True)
            assignments = [
                one for one in sorted(executed, key=internals.op_number.of) if graphs.updated_variables([one])
            ]
            by_hand = LiveNode(Node("optimizer", "by hand", calls.site_of[op]), None)
            by_hand.inputs = [maker.node_for(assignment.outputs[0]) for assignment in assignments]
            self.add_phase("training", session, by_hand, feed)

    def note_evaluation(self, session: Any, tensor: tf.Tensor, feed: dict[tf.Tensor, Any]) -> None:
        is_assignment = bool(graphs.updated_variables([tensor.op]))
        is_saving = is_read(tensor.op) or tensor.dtype == tf.string  # weights, a checkpoint or a summary
        if is_saving or (is_assignment and calls.update_of):  # the latter sets a rate
            return
        live = NodeMaker(feed, call_sites.here(), is_training=False).node_for(tensor)
        self.add_phase("evaluation", session, live, with_batch_size(feed, self.training_batch_size))

    def add_phase(self, kind: str, session: Any, live: LiveNode, feed: dict[tf.Tensor, Any]) -> Phase:
        probes.probe(session, live, feed)
        site = call_sites.here(with_loop=kind == "training") if session else live.node.site
        phase = Phase(kind, self.add(live, {}), site)
        if live.node.kind == "optimizer":
            prepared = feeding.describe(feed, site) if session else feeding.calls_for_training.values()
            phase.feeding = [self.add(LiveNode(node), {}) for node in prepared]
        if not any((kind, phase.root) == (other.kind, other.root) for other in self.blueprint.phases):
            self.blueprint.phases.append(phase)
        return phase

    def add(self, live: LiveNode, added: dict[LiveNode, int]) -> int:
        """Puts the node and its inputs into the blueprint, where equal nodes are one."""
        if live not in added:
            inputs = [self.add(one, added) for one in live.inputs]
            node = dataclasses.replace(live.node, inputs=list(dict.fromkeys(inputs)) if live.tensor is None else inputs)
            added[live] = self.positions.setdefault(repr(node), len(self.blueprint.nodes))
            if added[live] == len(self.blueprint.nodes):
                self.blueprint.nodes.append(node)
        return added[live]

    def finish(self, is_cut_short: bool, error: BaseException | None) -> Blueprint:
        self.note_rhythm()
        maker = NodeMaker({}, CallSite(), is_training=True)
        for op, update in calls.update_of.items():
            if op not in self.training_phases:
                self.add_phase("unrun", None, maker.optimizer(update, {}), {})
        if is_cut_short or not calls.update_of:  # a half-typed file ends with a layer or a loss
            for tensor in loose_ends(self.executed, error):
                self.add_phase("unrun", None, maker.node_for(tensor), {})
        self.blueprint.counts = list(shortening.counts.values())
        self.blueprint.scorings = list(self.batches.scorings.values())
        self.blueprint.flaws = self.batches.found_flaws()
        self.blueprint.changed = sorted(self.changed)
        return self.blueprint

    def note_rhythm(self) -> None:
        """Where optimizers take turns, as in a GAN: how many steps each takes in its turn."""
        turns = [(update, len(list(steps))) for update, steps in itertools.groupby(self.steps)]
        for update, phase in self.training_phases.items():
            lengths = [length for other, length in turns if other is update]
            if len(lengths) > 1 and phase.feeding:
                self.blueprint.nodes[phase.feeding[0]].facts["steps_in_a_row"] = min(lengths)


def flat_fetches(graph: tf.Graph, fetches: Any) -> list[Any]:
    """By way of their names, since `tf.initialize_all_variables` and its kin give a proxy of their op."""
    return [graph.as_graph_element(graph.as_graph_element(fetch).name) for fetch in tf.nest.flatten(fetches)]


def flat_feed(graph: tf.Graph, feed_dict: Any) -> dict[tf.Tensor, Any]:
    """A key may be a name, or a tuple such as an LSTM's state."""
    return {graph.as_graph_element(key): value for key, value in internals.flatten_feed(feed_dict or {}).items()}


def with_batch_size(feed: dict[tf.Tensor, Any], size: int | None) -> dict[tf.Tensor, Any]:
    """So that probes do not depend on how many examples a script evaluates at once."""
    is_free = {tensor: bool(tensor.shape.ndims) and tensor.shape.as_list()[0] is None for tensor in feed}
    return {t: np.resize(v, (size, *np.shape(v)[1:])) if size and is_free[t] else v for t, v in feed.items()}


def loose_ends(executed: set[tf.Operation], error: BaseException | None) -> list[tf.Tensor]:
    """What was built and neither used nor run. A placeholder counts only if the call that crashed was given it."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__ if error else None)]
    libraries = [frame for frame in frames if not is_readers(frame.f_code.co_filename)]
    given = {id(value) for frame in libraries for value in frame.f_locals.values()}
    ends = [op for op in calls.site_of if op not in executed and op not in calls.optimizer_ops]
    ends = [op for op in ends if op.outputs and not is_read(op) and (op.inputs or id(op.outputs[0]) in given)]
    tensors = [op.outputs[0] for op in ends if not any(output.consumers() for output in op.outputs)]
    return [tensor for tensor in tensors if not graphs.updated_variables([tensor.op]) and tensor.dtype != tf.string]


recording = Recording()


def record_run(call: RunCall, proceed: Proceed) -> Any:
    """A hook around `Session.run`."""
    try:
        recording.observe(call.session, call.fetches, call.feed_dict)
    except (TypeError, ValueError, tf.errors.OpError):
        proceed(call)  # if the script is at fault, this explains it
        raise
    fetched = flat_fetches(call.session.graph, call.fetches)
    feed, flat_call = flat_feed(call.session.graph, call.feed_dict), dataclasses.replace(call, fetches=fetched)
    values = skip_large_runs.run_or_skip(fetched, feed, lambda: proceed(flat_call))
    if trained := [name for fetch in fetched for name in trained_by(getattr(fetch, "op", fetch))]:
        recording.batches.note_results(call.session, feed, values, trained)
    elif activity.games:
        activity.last_output = next((np.array(one) for one in values if np.ndim(one) == 2), activity.last_output)
    return tf.nest.pack_sequence_as(call.fetches, values)


@patch()
def recorded_runs() -> None:
    change(session_hooks, "hooks", lambda old: (record_run, *old))
