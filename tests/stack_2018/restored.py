"""Uses the smaller things that the bridge restores, and writes the results to the file given."""

import collections
import json
import math
import sys

import gym
import numpy as np
import tensorflow as tf
from tensorflow.contrib import rnn
from tensorflow.python import pywrap_tensorflow
from tensorflow.python.framework import graph_util
from tensorflow.python.ops import control_flow_ops, rnn_cell


def numbers(*shape):
    return np.float32(np.random.RandomState(0).normal(size=shape))


def computed(build):
    """The variables' names, and the values from fixed weights."""
    with tf.Graph().as_default(), tf.Session() as sess:
        tensor = build()
        for variable in tf.global_variables():
            sess.run(variable.assign(numbers(*variable.shape.as_list())))
        return [sorted(variable.op.name for variable in tf.global_variables()), np.ravel(sess.run(tensor)).tolist()]


def unrolled(make_cell):
    return computed(lambda: tf.nn.dynamic_rnn(make_cell(), tf.constant(numbers(2, 3, 4)), dtype=tf.float32)[0])


def sequence_loss(**options):
    weights = np.float32([[1, 1, 0], [1, 0.5, 1]])
    given = numbers(2, 3, 4), [[0, 1, 2], [3, 2, 1]], weights
    return computed(lambda: tf.contrib.seq2seq.sequence_loss(*map(tf.constant, given), **options))


def decoded():
    cell, inputs = rnn_cell.GRUCell(4), tf.unstack(tf.constant(numbers(3, 2, 4)))
    start = cell.zero_state(2, tf.float32)
    return tf.contrib.legacy_seq2seq.rnn_decoder(inputs, start, cell, lambda output, step: output * step)[0]


class Doubled(gym.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


def short_game():
    env = gym.wrappers.TimeLimit(Doubled(gym.make("CartPole-v0").unwrapped), max_episode_steps=2)
    env.reset()
    return [list(env.step(move)[1:3]) for move in (0, 1)] + [env.action_space.n == 2]


def swing():
    env = gym.make("Pendulum-v0")
    env.reset()
    env.unwrapped.state = np.array([1.0, 0.5])
    observation, reward, _, _ = env.step([1.0])
    return [[], [float(value) for value in list(observation) + [reward]]]


one = np.array([1.5])
games = ["Pong-v0", "Pong-v4", "PongNoFrameskip-v4", "Pendulum-v0"]
close = {
    "block": unrolled(lambda: rnn.LSTMBlockCell(3, forget_bias=0.5)),
    "layer_norm": unrolled(lambda: rnn.LayerNormBasicLSTMCell(3)),
    "no_layer_norm": unrolled(lambda: rnn.LayerNormBasicLSTMCell(3, layer_norm=False)),
    "projection": unrolled(lambda: rnn.OutputProjectionWrapper(rnn.BasicRNNCell(3), 2)),
    "decoder": computed(decoded),
    "embedding": computed(lambda: tf.contrib.layers.embed_sequence([[0, 2]], 3, 2)),
    "normal": computed(lambda: tf.contrib.distributions.Normal(0.0, 2.0).log_prob(1.0)),
    "cond": computed(lambda: control_flow_ops.cond(tf.constant(True), lambda: tf.ones(1), lambda: tf.zeros(1))),
    "loss": sequence_loss(),
    "loss_by_step": sequence_loss(average_across_timesteps=False),
    "loss_by_row": sequence_loss(average_across_batch=False),
    "losses": sequence_loss(average_across_timesteps=False, average_across_batch=False),
    "pendulum": swing(),
}
exact = {
    "limits": [gym.make(name).spec.timestep_limit for name in games],
    "wrappers": short_game(),
    "one_value": ["%.2f %s" % (one, "a"), "%s" % one, float(one), int(one), math.floor(one)],  # noqa: UP031
    "bytes": np.fromstring(np.uint8([7, 9]).tostring(), np.uint8).tolist(),
    "numpy": [np.reshape(np.arange(4), newshape=[2, 2]).tolist(), str(np.Inf), np.linspace(0, 1, 3.0).tolist()],
    "iterable": isinstance([], collections.Iterable),
    "inner": [callable(graph_util.convert_variables_to_constants), callable(pywrap_tensorflow.NewCheckpointReader)],
}
with open(sys.argv[1], "w") as file:
    json.dump({"close": close, "exact": exact}, file, default=bool)
