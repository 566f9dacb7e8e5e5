"""Restores the recurrent cells that only `tf.contrib.rnn` had, with their variables' names."""

from typing import Any

import tensorflow as tf
import tf_slim

from tlbook.bridge.tensorflow.namespace import v1

cells = v1.nn.rnn_cell


class LSTMBlockCell(cells.LSTMCell):  # type: ignore[name-defined]
    """It was `LSTMCell` as one op."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        super().__init__(num_units, use_peephole, cell_clip, forget_bias=forget_bias, reuse=reuse, name=name)


class LayerNormBasicLSTMCell(cells.RNNCell):  # type: ignore[name-defined]
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: None = None,
        activation: Any = tf.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self.units, self.added_to_forget, self.activation, self.has_norm = (
            num_units,
            forget_bias,
            activation,
            layer_norm,
        )
        self.gain, self.shift, self.keep, self.seed = norm_gain, norm_shift, dropout_keep_prob, dropout_prob_seed

    @property
    def state_size(self) -> Any:
        return cells.LSTMStateTuple(self.units, self.units)

    @property
    def output_size(self) -> int:
        return self.units

    def normalised(self, values: tf.Tensor, scope: str) -> tf.Tensor:
        if not self.has_norm:
            return values
        with v1.variable_scope(scope):
            v1.get_variable("gamma", [self.units], initializer=v1.constant_initializer(self.gain))
            v1.get_variable("beta", [self.units], initializer=v1.constant_initializer(self.shift))
        return tf_slim.layer_norm(values, reuse=True, scope=scope)

    @tf.autograph.experimental.do_not_convert
    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        memory, output = state
        joined = tf.concat([inputs, output], 1)
        gates = tf.matmul(joined, v1.get_variable("kernel", [joined.shape[1], 4 * self.units]))
        if not self.has_norm:
            gates += v1.get_variable("bias", [4 * self.units])
        scopes = ("input", "transform", "forget", "output")
        admit, candidate, forget, emit = map(self.normalised, tf.split(gates, 4, axis=1), scopes)
        candidate = v1.nn.dropout(self.activation(candidate), self.keep, seed=self.seed)
        memory = memory * tf.sigmoid(forget + self.added_to_forget) + tf.sigmoid(admit) * candidate
        memory = self.normalised(memory, "state")
        output = self.activation(memory) * tf.sigmoid(emit)
        return output, cells.LSTMStateTuple(memory, output)


class OutputProjectionWrapper(cells.RNNCell):  # type: ignore[name-defined]
    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(_reuse=reuse)
        self.cell, self.units, self.activation = cell, output_size, activation or tf.identity

    @property
    def state_size(self) -> Any:
        return self.cell.state_size

    @property
    def output_size(self) -> int:
        return self.units

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self.cell.zero_state(batch_size, dtype)

    @tf.autograph.experimental.do_not_convert
    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        output, state = self.cell(inputs, state)
        kernel = v1.get_variable("kernel", [output.shape[1], self.units])
        bias = v1.get_variable("bias", [self.units], initializer=v1.zeros_initializer())
        return self.activation(tf.matmul(output, kernel) + bias), state
