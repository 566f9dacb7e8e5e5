"""LSTMs that multiply all steps' inputs at once, so that only the state's product is left inside the loop."""

from typing import Any

import tensorflow as tf
import tensorlayer as tl

from tlbook.bridge import internals
from tlbook.bridge.speed.dropout import dropped
from tlbook.bridge.speed.shortcuts import Shortcut, is_float32, made_by, provided, watch
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.patching import TENSORFLOW, patch

State = tuple[tf.Tensor, tf.Tensor]  # the cell's c and h


def is_basic(cell: Any, inputs: Any, state: Any) -> bool:
    is_plain = type(cell) is v1.nn.rnn_cell.BasicLSTMCell and isinstance(cell.state_size, tuple)
    is_plain = is_plain and internals.cell_activation.of(cell) is tf.tanh
    return is_plain and is_float32(inputs, rank=3) and all(is_float32(part, rank=2) for part in state or [None])


def fits(cell: Any, inputs: tf.Tensor, state: State) -> tf.Tensor:
    """Whether the state has a row for each of the inputs'."""
    return tf.reduce_all(tf.equal(tf.shape_n(list(state)), [tf.shape(inputs)[0], cell.output_size]))


def shares_of(cell: Any, inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The inputs' share of the gates, as [step, row, gate], and the part of the kernel that is for the state."""
    size, width = cell.output_size, int(inputs.shape[2])
    for_inputs, for_state = tf.split(kernel, [width, size])
    bias += tf.repeat([0.0, 0.0, float(internals.forget_bias.of(cell)), 0.0], size)
    shares = tf.nn.bias_add(tf.reshape(tf.transpose(inputs, [1, 0, 2]), [-1, width]) @ for_inputs, bias)
    return tf.reshape(shares, [tf.shape(inputs)[1], tf.shape(inputs)[0], 4 * size]), for_state


def step(state: State, share: tf.Tensor, for_state: tf.Tensor) -> State:
    let_in, candidate, keep, let_out = tf.split(share + state[1] @ for_state, 4, axis=1)
    c = state[0] * tf.sigmoid(keep) + tf.sigmoid(let_in) * tf.tanh(candidate)
    h = tf.tanh(c) * tf.sigmoid(let_out)
    c.set_shape(state[0].shape)
    h.set_shape(state[1].shape)
    return c, h


@tf.custom_gradient
def unroll(for_state: tf.Tensor, c: tf.Tensor, h: tf.Tensor, *shares: tf.Tensor) -> Any:
    """The last c, and each step's h."""
    first = tf.identity(c), tf.identity(h)
    states = [first]
    for share in shares:
        states.append(step(states[-1], share, for_state))
    results = [states[-1][0], *(h for _, h in states[1:])]

    def gradient(*upstream: Any) -> list[tf.Tensor]:
        by_c, by_h, *deltas = v1.gradients(results, [*first, *shares], list(upstream), stop_gradients=[*first, *shares])
        # The sum of each step's hᵀd is the product of all steps' h and d.
        by_kernel = tf.matmul(tf.concat([h for _, h in states[:-1]], 0), tf.concat(deltas, 0), transpose_a=True)
        return [by_kernel, by_c, by_h, *deltas]

    return results, gradient


def rnn_layer(call: Any, _: None) -> Shortcut | None:
    layer, n_steps, return_last = call.self, call.n_steps, call.return_last
    cell, sizes = layer.cell, layer.outputs.shape.as_list()[1:]
    if not is_basic(cell, layer.inputs, layer.initial_state):
        return None

    def build(inputs: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor, c: tf.Tensor, h: tf.Tensor) -> list[tf.Tensor]:
        inputs, c, h = provided(fits(cell, inputs, (c, h)) & (tf.shape(inputs)[1] >= n_steps), inputs, c, h)
        shares, for_state = shares_of(cell, inputs[:, :n_steps], kernel, bias)
        c, *outputs = unroll(for_state, c, h, *tf.unstack(shares, n_steps))
        return [outputs[-1] if return_last else tf.reshape(tf.concat(outputs, 1), [-1, *sizes]), c, outputs[-1]]

    inputs = [layer.inputs, *cell.weights, *layer.initial_state]
    return Shortcut(inputs, [layer.outputs, *layer.final_state], build)


def dynamic_rnn(call: Any, result: Any) -> Shortcut | None:
    """Runs on past each row's end, which is cheaper than a test at each step, and then picks the state at the end."""
    cell, keeps = call.cell, (1.0, 1.0)
    if type(cell) is v1.nn.rnn_cell.DropoutWrapper:
        keep_inputs, keep_outputs, keep_state, is_variational, seed = (one.of(cell) for one in internals.cell_dropout)
        if is_variational or seed is not None or not (isinstance(keep_state, float) and keep_state == 1):
            return None
        cell, keeps = cell.wrapped_cell, (keep_inputs, keep_outputs)
    is_usual = not call.time_major and all(isinstance(keep, float) for keep in keeps)
    has_lengths = tf.is_symbolic_tensor(call.sequence_length) and call.sequence_length.shape.rank == 1
    if not (is_usual and has_lengths and is_basic(cell, call.inputs, call.initial_state)):
        return None
    randoms = made_by(call, "RandomUniform")  # the kernel's first values, then the masks
    n_masks = sum(keep < 1 for keep in keeps)

    def build(x: tf.Tensor, lengths: tf.Tensor, kernel: tf.Tensor, bias: tf.Tensor, c: tf.Tensor, h: tf.Tensor) -> Any:
        lengths, (n_rows, n_steps, _) = tf.cast(lengths, tf.int32), tf.unstack(tf.shape(x))
        longest = tf.reduce_max(lengths)
        are_lengths = tf.equal(tf.size(lengths), n_rows) & tf.reduce_all(lengths >= 0) & (longest > 0)
        x, lengths, longest, c, h = provided(
            fits(cell, x, (c, h)) & are_lengths & (longest <= n_steps), x, lengths, longest, c, h
        )
        x = dropped(x[:, :longest], float(keeps[0]), randoms[-n_masks]) if keeps[0] < 1 else x[:, :longest]
        shares, for_state = shares_of(cell, x, kernel, bias)
        states = tf.scan(lambda state, share: step(state, share, for_state), shares, (c, h))
        ends = tf.stack([lengths, tf.range(tf.size(lengths))], axis=1)
        last = [tf.gather_nd(tf.concat([one[None], rest], 0), ends) for one, rest in zip((c, h), states, strict=True)]
        by_row = tf.where(tf.sequence_mask(lengths, longest)[:, :, None], tf.transpose(states[1], [1, 0, 2]), 0.0)
        by_row = dropped(by_row, float(keeps[1]), randoms[-1]) if keeps[1] < 1 else by_row
        return [tf.pad(by_row, [[0, 0], [0, n_steps - longest], [0, 0]]), *last]

    inputs = [call.inputs, call.sequence_length, *cell.weights, *call.initial_state]
    return Shortcut(inputs, tf.nest.flatten(result), build)


@patch(
    TENSORFLOW, needs=[*internals.FOR_TWINS, internals.cell_activation, internals.forget_bias, *internals.cell_dropout]
)
def fast_lstms() -> None:
    """Speed: an LSTM multiplies all steps' inputs at once."""
    watch(tl.layers.RNNLayer, "__init__", rnn_layer)
    watch(v1.nn, "dynamic_rnn", dynamic_rnn)
