"""LSTMs that multiply all steps' inputs at once, so that only the state's product is left inside the loop.

The cell still makes the variables, so their names and first values stay. Its own ops are built but never run.
"""

import functools
import inspect
from typing import Any

import tensorflow as tf
import tensorlayer as tl

from tlbook.bridge.namespace import Namespace, tensorflow1, v1


def is_basic(cell: Any) -> bool:
    return type(cell) is v1.nn.rnn_cell.BasicLSTMCell and cell._state_is_tuple and cell._activation is tf.tanh


def prepared(cell: Any, inputs: tf.Tensor) -> tuple[tf.Tensor, Any]:
    """The inputs' share of the gates, as [step, row, gate], and the function that takes a step with one of those."""
    size = cell._num_units
    for_inputs, for_state = tf.split(cell._kernel, [int(inputs.shape[2]), size])
    bias = cell._bias + tf.repeat([0.0, 0.0, float(cell._forget_bias), 0.0], size)

    def step(state: Any, share: tf.Tensor) -> Any:
        let_in, candidate, keep, let_out = tf.split(share + state.h @ for_state, 4, axis=1)
        c = state.c * tf.sigmoid(keep) + tf.sigmoid(let_in) * tf.tanh(candidate)
        return v1.nn.rnn_cell.LSTMStateTuple(c, tf.tanh(c) * tf.sigmoid(let_out))

    by_step = tf.transpose(inputs, [1, 0, 2])
    shares = tf.nn.bias_add(tf.reshape(by_step, [-1, int(inputs.shape[2])]) @ for_inputs, bias)
    return tf.reshape(shares, [tf.shape(inputs)[1], tf.shape(inputs)[0], 4 * size]), step


def unroll_again(layer: Any, n_steps: int, return_last: bool) -> None:
    shares, step = prepared(layer.cell, layer.inputs[:, :n_steps])
    state, outputs = layer.initial_state, []
    for share in tf.unstack(shares, n_steps):
        state = step(state, share)
        outputs.append(state.h)
    whole = state.h if return_last else tf.reshape(tf.concat(outputs, 1), [-1, *layer.outputs.shape.as_list()[1:]])
    layer.outputs, layer.final_state = like((layer.outputs, layer.final_state), (whole, state))
    layer.all_layers[-1] = layer.outputs


def dynamic_rnn(cell: Any, inputs: Any, sequence_length: Any = None, initial_state: Any = None, **options: Any) -> Any:
    """Runs on past each row's end, which is cheaper than a test at each step, and then picks the state at the end."""
    outputs, final_state = v1.nn.dynamic_rnn(cell, inputs, sequence_length, initial_state, **options)
    keep_inputs = keep_outputs = 1.0
    if type(cell) is v1.nn.rnn_cell.DropoutWrapper and cell._state_keep_prob == 1 and not cell._variational_recurrent:
        cell, keep_inputs, keep_outputs = cell.wrapped_cell, cell._input_keep_prob, cell._output_keep_prob
    if options or sequence_length is None or not is_basic(cell) or outputs.dtype != tf.float32:
        return outputs, final_state

    lengths = tf.minimum(tf.cast(sequence_length, tf.int32), tf.shape(inputs)[1])
    is_real = tf.sequence_mask(lengths, tf.shape(inputs)[1])[:, :, None]
    shares, step = prepared(cell, tensorflow1.nn.dropout(tf.where(is_real, inputs, 0.0), keep_inputs))
    first = v1.nn.rnn_cell.LSTMStateTuple(*(tf.convert_to_tensor(part) for part in initial_state))
    states = tf.scan(lambda state, share: like(first, step(state, share)), shares, first)
    ends = tf.stack([lengths, tf.range(tf.size(lengths))], axis=1)
    last = [tf.gather_nd(tf.concat([start[None], steps], 0), ends) for start, steps in zip(first, states, strict=True)]
    by_row = tf.where(is_real, tf.transpose(states.h, [1, 0, 2]), 0.0)
    return like((outputs, final_state), (tensorflow1.nn.dropout(by_row, keep_outputs), type(first)(*last)))


def like(pattern: Any, tensors: Any) -> Any:
    """The tensors, told the shapes that the pattern's are known to have."""
    tf.nest.map_structure(lambda one, model: one.set_shape(model.shape), tensors, pattern)
    return tensors


def install() -> None:
    create = tl.layers.RNNLayer.__init__

    @functools.wraps(create)
    def create_faster(layer: Any, *args: Any, **kwargs: Any) -> None:
        create(layer, *args, **kwargs)
        if is_basic(layer.cell) and layer.outputs.dtype == tf.float32:
            bound = inspect.signature(create).bind(layer, *args, **kwargs)
            bound.apply_defaults()
            with tf.name_scope(f"{layer.name}/unrolled"):
                unroll_again(layer, bound.arguments["n_steps"], bound.arguments["return_last"])

    tl.layers.RNNLayer.__init__ = create_faster
    nn = Namespace("tensorflow.nn", tensorflow1.nn, dynamic_rnn=dynamic_rnn)
    tl.layers.recurrent.tf = Namespace("tensorflow", tensorflow1, nn=nn)
