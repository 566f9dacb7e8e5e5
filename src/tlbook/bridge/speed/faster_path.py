"""Adds to a twin the shortcuts that the reader's graph has notes of, and copies of the ops that come after them."""

from collections.abc import Iterable
from typing import Any

import tensorflow as tf

from tlbook.bridge.speed import gradients, shortcuts
from tlbook.bridge.speed.shortcuts import Shortcut
from tlbook.bridge.speed.twin import Twin
from tlbook.bridge.tensorflow.graphs import sources
from tlbook.walking import in_order

v1 = tf.compat.v1
COPY = "tlbook_copy/"  # before the name of a reader's op that is repeated on the faster path
# Other stateful ops, such as the random ones, keep their state in the op itself, so a copy would start afresh.
STATE_IS_ELSEWHERE = ("Resource", "Variable", "Assert", "CheckNumerics", "PyFunc")


class NoFasterPath(Exception):
    pass


class FasterTwin(Twin):
    def __init__(self, original: tf.Graph) -> None:
        super().__init__(original)
        self.n_noted = 0
        self.faster: dict[Any, Any] = {}  # what stands for each of the reader's ops and tensors on the faster path
        self.shortcut_of: dict[tf.Operation, Shortcut] = {}
        self.waits_for: dict[Shortcut, list[tf.Operation]] = {}

    def extend_faster_path(self, wanted: list[tf.Operation]) -> list[Shortcut]:
        """Builds it as far as these ops, and gives the shortcuts on the way."""
        noted = shortcuts.noted_in(self.original)
        for shortcut in noted[self.n_noted :]:
            self.consider(shortcut)
            self.n_noted += 1
        path = in_order(map(self.step_of, wanted), self.steps_before)
        on_the_way = [step for step in path if isinstance(step, Shortcut)]
        if not on_the_way:
            raise NoFasterPath
        for step in path:
            if isinstance(step, Shortcut):
                self.take(step)
            elif step not in self.faster:
                self.follow(step)
        return on_the_way

    def consider(self, shortcut: Shortcut) -> None:
        """Accepts a shortcut if its inputs and outputs really enclose ops that do only what their types say."""
        given = {tensor.op for tensor in shortcut.inputs}

        def is_inside(op: tf.Operation) -> bool:
            return shortcuts.is_new(op, shortcut.made_after) and op not in given

        inside = in_order([one.op for one in shortcut.outputs], lambda op: filter(is_inside, sources(op)))
        read = {tensor for op in inside for tensor in op.inputs if not is_inside(tensor.op)}
        is_enclosed = self.can_repeat(shortcut) if shortcut.is_backward else read <= set(shortcut.inputs)
        is_usual = not any(map(gradients.is_overridden, inside)) and len({op.device for op in inside}) == 1
        if is_enclosed and is_usual and all(is_inside(op) and op not in self.shortcut_of for op in inside):
            self.shortcut_of |= dict.fromkeys(inside, shortcut)
            self.waits_for[shortcut] = [
                one for op in inside for one in op.control_inputs if one not in self.shortcut_of
            ]

    def can_repeat(self, backward_pass: Shortcut) -> bool:
        """Whether differentiating the twin gives the same: the way from the variables has to be ordinary ops."""
        ends = [self.step_of(tensor.op) for tensor in backward_pass.inputs]
        reached = {op for op in ends if isinstance(op, tf.Operation) and not op.inputs}
        for step in in_order(ends, self.steps_before):
            if reached.intersection(self.steps_before(step)):
                if step.is_backward if isinstance(step, Shortcut) else not gradients.is_ordinary(step):
                    return False
                reached.add(step)
        return True

    def step_of(self, op: tf.Operation) -> Any:
        return self.shortcut_of.get(op, op)

    def steps_before(self, step: Any) -> list[Any]:
        is_shortcut = isinstance(step, Shortcut)
        ops = [tensor.op for tensor in step.inputs] + self.waits_for[step] if is_shortcut else sources(step)
        return list(map(self.step_of, ops))

    def find(self, needed: Iterable[Any]) -> list[Any]:
        """Their twins on the faster path. What is inside a shortcut has none."""
        try:
            return [self.faster[one] for one in needed]
        except KeyError:
            raise NoFasterPath from None

    def take(self, shortcut: Shortcut) -> None:
        if shortcut.outputs[0] in self.faster:
            return
        inputs, waits_for = self.find(shortcut.inputs), self.find(self.waits_for[shortcut])
        with self.graph.as_default(), v1.name_scope("tlbook_shortcut"), tf.device(shortcut.outputs[0].device):
            with tf.control_dependencies(waits_for):
                results = list(zip(shortcut.outputs, shortcut.build(*inputs), strict=True))
            for output, result in results:
                result.set_shape(output.shape)
        for output, result in results:
            self.faster[output], self.faster[output.op] = result, result.op

    def follow(self, op: tf.Operation) -> None:
        """An op is shared by both paths until something that it reads differs."""
        needed = [*op.inputs, *op.control_inputs]
        if not any(map(self.differs, needed)):
            self.faster |= {one: self.same[one] for one in (op, *op.outputs)}
            return
        has_own_state = op.op_def.is_stateful and not any(word in op.type for word in STATE_IS_ELSEWHERE)
        if has_own_state or op.type in ("Enter", "RefEnter"):  # a loop cannot be copied in part
            raise NoFasterPath
        self.find(needed)
        self.copy(op, self.faster, COPY + op.name)

    def differs(self, one: Any) -> bool:
        is_replaced = getattr(one, "op", one) in self.shortcut_of
        return is_replaced or self.faster.get(one, self.same[one]) is not self.same[one]
