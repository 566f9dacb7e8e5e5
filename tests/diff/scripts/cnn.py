"""Convolutions, batch normalisation, a weight penalty and augmentation, in two networks that share weights."""

import numpy as np
import tensorflow as tf
import tensorlayer as tl

batch_size = 32
weight_decay = 0.004

X_train, y_train, X_val, y_val, _, _ = tl.files.load_mnist_dataset(shape=(-1, 28, 28, 1))
x = tf.placeholder(tf.float32, [None, 28, 28, 1])
y_ = tf.placeholder(tf.int64, [None])


def model(images, is_train, reuse):
    weights = tf.truncated_normal_initializer(stddev=0.05)
    with tf.variable_scope("model", reuse=reuse):
        net = tl.layers.InputLayer(images, name="input")
        net = tl.layers.Conv2d(net, 8, (5, 5), padding="SAME", W_init=weights, b_init=None, name="cnn1")
        net = tl.layers.BatchNormLayer(net, act=tf.nn.relu, is_train=is_train, name="batch1")
        net = tl.layers.MaxPool2d(net, (3, 3), strides=(2, 2), padding="SAME", name="pool1")
        net = tl.layers.Conv2d(
            net,
            n_filter=12,
            act=tf.nn.relu,
            padding="SAME",
            name="cnn2",
        )
        net = tl.layers.FlattenLayer(net, name="flatten")
        net = tl.layers.DropoutLayer(net, keep=0.6, is_fix=True, is_train=is_train, name="drop")
        net = tl.layers.DenseLayer(net, 40, act=tf.nn.relu, name="hidden")
        net = tl.layers.DenseLayer(net, 10, act=tf.identity, name="output")
    return net


def distort(image):
    return tl.prepro.shift(image, wrg=0.1, is_random=True)


net_train = model(x, is_train=True, reuse=False)
net_test = model(x, is_train=False, reuse=True)
penalty = tf.contrib.layers.l2_regularizer(weight_decay)(tl.layers.get_variables_with_name("hidden/W")[0])
cost = tl.cost.cross_entropy(net_train.outputs, y_, name="cost") + penalty
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net_test.outputs, 1), y_), tf.float32))
train_op = tf.train.MomentumOptimizer(0.01, 0.9).minimize(cost)

sess = tf.Session()
sess.run(tf.global_variables_initializer())
for epoch in range(100):
    for images, labels in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, {x: np.array([distort(image) for image in images]), y_: labels})
    if (epoch + 1) % 10 == 0:
        print(sess.run(acc, {x: X_val[:100], y_: y_val[:100]}))
