"""Optimizers that update rows of an embedding table wherever the table is.

TensorFlow has no GPU kernel for Momentum's and RMSProp's sparse updates, so soft placement moves the
whole table to the CPU in silence. Gathering and scattering rows does the same sums on either device.
TensorFlow adds up the gradients of a repeated row before it calls `_apply_sparse`.
"""

import tensorflow as tf
from tensorflow.compat.v1 import train

from tlbook.bridge import internals
from tlbook.bridge.startup import has_gpu
from tlbook.bridge.tensorflow.namespace import tensorflow1, v1
from tlbook.patching import TENSORFLOW, patch, replace


class MomentumOptimizer(train.MomentumOptimizer):
    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        if not has_gpu():  # the CPU has one faster kernel for it
            return super()._apply_sparse(grad, var)
        slot, rows = self.get_slot(var, "momentum"), grad.indices
        rate, momentum = like(var, self, internals.momentum_settings)
        velocity = momentum * tf.gather(slot, rows) + grad.values
        direction = grad.values + momentum * velocity if internals.is_nesterov.of(self) else velocity
        return tf.group(v1.scatter_update(slot, rows, velocity), v1.scatter_sub(var, rows, rate * direction))


class RMSPropOptimizer(train.RMSPropOptimizer):
    def _apply_sparse(self, grad: tf.IndexedSlices, var: tf.Variable) -> tf.Operation:
        if not has_gpu():
            return super()._apply_sparse(grad, var)
        rows = grad.indices
        rate, decay, momentum, epsilon = like(var, self, internals.rmsprop_settings)
        new = {"rms": moving_average(self.get_slot(var, "rms"), rows, tf.square(grad.values), decay)}
        variance = new["rms"]
        if "mg" in self.get_slot_names():  # it is centred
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
        rate, beta1, beta2, epsilon = like(var, self, internals.adam_settings)
        beta1_power, beta2_power = (tf.cast(power, rate.dtype) for power in internals.adam_powers(self))
        m = moving_average(m_slot, rows, grad.values, beta1)
        v = moving_average(v_slot, rows, tf.square(grad.values), beta2)
        step = rate * tf.sqrt(1 - beta2_power) / (1 - beta1_power) * m / (tf.sqrt(v) + epsilon)
        slots = v1.scatter_update(m_slot, rows, m), v1.scatter_update(v_slot, rows, v)
        return tf.group(*slots, v1.scatter_sub(var, rows, step))


def like(var: tf.Variable, optimizer: train.Optimizer, settings: list[internals.Name]) -> list[tf.Tensor]:
    """The optimizer's settings, in the variable's type."""
    return [tf.cast(setting.of(optimizer), var.dtype.base_dtype) for setting in settings]


def moving_average(slot: tf.Variable, rows: tf.Tensor, values: tf.Tensor, decay: tf.Tensor) -> tf.Tensor:
    return decay * tf.gather(slot, rows) + (1 - decay) * values


@patch(TENSORFLOW, needs=[*internals.momentum_settings, internals.is_nesterov, *internals.rmsprop_settings])
def tables_on_the_gpu() -> None:
    """Momentum and RMSProp update an embedding table without moving it to the CPU."""
    replace(tensorflow1.train, MomentumOptimizer, RMSPropOptimizer)
