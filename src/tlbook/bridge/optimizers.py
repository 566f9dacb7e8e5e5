"""Optimizers that update rows of an embedding table wherever the table is.

TensorFlow has no GPU kernel for Momentum's and RMSProp's sparse updates, so soft placement moves the
whole table to the CPU in silence. Gathering and scattering rows does the same sums on either device.
TensorFlow adds up the gradients of a repeated row before it calls `_apply_sparse`.
"""

import tensorflow as tf
from tensorflow.compat.v1 import train

from tlbook.bridge.startup import has_gpu

v1 = tf.compat.v1


class MomentumOptimizer(train.MomentumOptimizer):
    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        if not has_gpu():  # the CPU has one faster kernel for it
            return super()._apply_sparse(grad, var)
        slot, rows = self.get_slot(var, "momentum"), grad.indices
        rate, momentum = like(var, self._learning_rate_tensor, self._momentum_tensor)
        velocity = momentum * tf.gather(slot, rows) + grad.values
        direction = grad.values + momentum * velocity if self._use_nesterov else velocity
        return tf.group(v1.scatter_update(slot, rows, velocity), v1.scatter_sub(var, rows, rate * direction))


class RMSPropOptimizer(train.RMSPropOptimizer):
    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        if not has_gpu():
            return super()._apply_sparse(grad, var)
        rows = grad.indices
        rate, decay, momentum, epsilon = like(
            var, self._learning_rate_tensor, self._decay_tensor, self._momentum_tensor, self._epsilon_tensor
        )
        new = {"rms": moving_average(self.get_slot(var, "rms"), rows, tf.square(grad.values), decay)}
        variance = new["rms"]
        if self._centered:
            new["mg"] = moving_average(self.get_slot(var, "mg"), rows, grad.values, decay)
            variance -= tf.square(new["mg"])
        previous = tf.gather(self.get_slot(var, "momentum"), rows)
        new["momentum"] = momentum * previous + rate * grad.values * tf.math.rsqrt(variance + epsilon)
        slots = [v1.scatter_update(self.get_slot(var, name), rows, values) for name, values in new.items()]
        return tf.group(*slots, v1.scatter_sub(var, rows, new["momentum"]))


class LazyAdamOptimizer(train.AdamOptimizer):
    """tf.contrib.opt's Adam, which touches only the rows in the batch. Plain Adam rewrites the whole table."""

    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        rows, m_slot, v_slot = grad.indices, self.get_slot(var, "m"), self.get_slot(var, "v")
        rate, beta1, beta2, epsilon = like(var, self._lr_t, self._beta1_t, self._beta2_t, self._epsilon_t)
        beta1_power, beta2_power = like(var, *self._get_beta_accumulators())
        m = moving_average(m_slot, rows, grad.values, beta1)
        v = moving_average(v_slot, rows, tf.square(grad.values), beta2)
        step = rate * tf.sqrt(1 - beta2_power) / (1 - beta1_power) * m / (tf.sqrt(v) + epsilon)
        slots = v1.scatter_update(m_slot, rows, m), v1.scatter_update(v_slot, rows, v)
        return tf.group(*slots, v1.scatter_sub(var, rows, step))


def like(var: tf.Variable, *settings: tf.Tensor) -> list[tf.Tensor]:
    return [tf.cast(setting, var.dtype.base_dtype) for setting in settings]


def moving_average(slot: tf.Variable, rows: tf.Tensor, values: tf.Tensor, decay: tf.Tensor) -> tf.Tensor:
    return decay * tf.gather(slot, rows) + (1 - decay) * values
