"""Trains small networks from fixed weights on fixed data, and writes each step's loss to the file given.

It runs unchanged on the real 2018 stack (Python 3.6), which recorded losses.json, and under the bridge.
README.md beside it says how to record again.
"""

import json
import sys

import numpy as np
import tensorflow as tf
import tensorlayer as tl

STEPS = 8
OPTIMIZERS = {
    "sgd": lambda: tf.train.GradientDescentOptimizer(0.5),
    "momentum": lambda: tf.train.MomentumOptimizer(0.05, 0.9),
    "nesterov": lambda: tf.train.MomentumOptimizer(0.05, 0.9, use_nesterov=True),
    "adagrad": lambda: tf.train.AdagradOptimizer(1.0),
    "adadelta": lambda: tf.train.AdadeltaOptimizer(100.0),
    "rmsprop": lambda: tf.train.RMSPropOptimizer(0.03),
    "centered_rmsprop": lambda: tf.train.RMSPropOptimizer(0.03, momentum=0.5, centered=True),
    "adam": lambda: tf.train.AdamOptimizer(0.01),
    "lazy_adam": lambda: tf.contrib.opt.LazyAdamOptimizer(0.01),
    "ftrl": lambda: tf.train.FtrlOptimizer(1.0),
}


def mlp(random):
    x, y = tf.placeholder(tf.float32, [None, 30]), tf.placeholder(tf.int64, [None])
    net = tl.layers.DropoutLayer(tl.layers.InputLayer(x), 0.8, name="drop")
    net = tl.layers.DenseLayer(net, 20, tf.nn.relu, name="hidden")
    net = tl.layers.DenseLayer(net, 5, name="output")
    feed = {x: random.rand(16, 30), y: random.randint(5, size=16)}
    feed.update(tl.utils.dict_to_one(net.all_drop))
    return tl.cost.cross_entropy(net.outputs, y, name="cost"), [feed]


def word2vec(random):
    """Two batches take turns, so that rows rest between updates; that is where lazy Adam differs from Adam."""
    centres, neighbours = tf.placeholder(tf.int32, [12]), tf.placeholder(tf.int32, [12, 1])
    negatives = tf.placeholder(tf.int64, [5])
    sampled = (negatives, tf.fill([12, 1], 0.2), tf.fill([5], 0.1))
    net = tl.layers.Word2vecEmbeddingInputlayer(centres, neighbours, 20, 8, 5, {"sampled_values": sampled})
    sizes = [(centres, 12), (neighbours, (12, 1)), (negatives, 5)]
    return net.nce_cost, [{tensor: random.randint(20, size=size) for tensor, size in sizes} for _ in range(2)]


def convolutions(random):
    x, y = tf.placeholder(tf.float32, [None, 6, 6, 2]), tf.placeholder(tf.int64, [None])
    net = tl.layers.Conv2d(tl.layers.InputLayer(x), 7, (3, 3), b_init=None, name="convolution")
    net = tl.layers.BatchNormLayer(net, act=tf.nn.relu, is_train=True, name="batch_norm")
    net = tl.layers.LocalResponseNormLayer(net, 2, bias=1.0, alpha=0.5, beta=0.75, name="lrn")
    net = tl.layers.DenseLayer(tl.layers.FlattenLayer(net), 5, name="output")
    cost = tl.cost.cross_entropy(net.outputs, y, name="cost")
    with tf.control_dependencies([cost]):  # so the averages are read after this step's update
        moving = sum(tf.reduce_sum(one.read_value()) for one in tf.global_variables() if "moving" in one.name)
    return cost + moving, [{x: random.rand(8, 6, 6, 2), y: random.randint(5, size=8)}]


def unrolled_lstm(random):
    x, y = tf.placeholder(tf.int32, [3, 5]), tf.placeholder(tf.int32, [3, 5])
    net = tl.layers.EmbeddingInputlayer(x, 1200, 6, name="embedding")
    net = tl.layers.RNNLayer(net, tf.contrib.rnn.BasicLSTMCell, n_hidden=4, n_steps=5, return_seq_2d=True)
    net = tl.layers.DenseLayer(net, 1200, name="output")
    feed = {x: random.randint(1200, size=(3, 5)), y: random.randint(1200, size=(3, 5))}
    return tl.cost.cross_entropy_seq(net.outputs, y, 3), [feed]


def dynamic_lstm(random):
    x, y = tf.placeholder(tf.float32, [None, None, 6]), tf.placeholder(tf.int64, [None])
    lengths = tf.placeholder(tf.int32, [None])
    cell = tf.contrib.rnn.BasicLSTMCell
    net = tl.layers.DynamicRNNLayer(tl.layers.InputLayer(x), cell, n_hidden=4, sequence_length=lengths)
    net = tl.layers.DenseLayer(net, 2, name="output")
    feed = {x: random.rand(4, 5, 6), lengths: [5, 1, 3, 2], y: [0, 1, 1, 0]}
    return tl.cost.cross_entropy(net.outputs, y, name="cost"), [feed]


def losses(build, optimizer):
    random = np.random.RandomState(0)
    with tf.Graph().as_default(), tf.Session() as sess:
        cost, feeds = build(random)
        train_op = OPTIMIZERS[optimizer]().minimize(cost)
        sess.run(tf.global_variables_initializer())
        for variable in tf.trainable_variables():
            sess.run(variable.assign(random.uniform(-0.5, 0.5, variable.shape.as_list())))
        return [float(sess.run([cost, train_op], feeds[step % len(feeds)])[0]) for step in range(STEPS)]


cases = [(mlp, "adam"), (mlp, "sgd")] + [(word2vec, name) for name in OPTIMIZERS]
cases += [(convolutions, "momentum"), (unrolled_lstm, "sgd"), (dynamic_lstm, "sgd")]
with open(sys.argv[1], "w") as file:
    json.dump({build.__name__ + "/" + name: losses(build, name) for build, name in cases}, file, indent=1)
