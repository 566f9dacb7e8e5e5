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
with open(sys.argv[1], "w") as file:
    json.dump({build.__name__ + "/" + name: losses(build, name) for build, name in cases}, file, indent=1)
