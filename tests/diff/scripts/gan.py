"""Two optimizers that take turns, each with its own variables, and settings in flags."""

import numpy as np
import tensorflow as tf
import tensorlayer as tl

tf.flags.DEFINE_float("learning_rate", 0.0002, "of both optimizers")
FLAGS = tf.flags.FLAGS


def leaky(x):
    return tl.act.lrelu(x, 0.2)


def generator(z):
    with tf.variable_scope("generator"):
        net = tl.layers.InputLayer(z, name="in")
        net = tl.layers.DenseLayer(net, 48, act=tf.nn.relu, name="h0")
        net = tl.layers.DenseLayer(net, 784, act=tf.nn.tanh, name="h1")
    return net.outputs


def discriminator(images, reuse):
    with tf.variable_scope("discriminator", reuse=reuse):
        net = tl.layers.InputLayer(images, name="in")
        net = tl.layers.DenseLayer(net, 36, act=leaky, name="h0")
        net = tl.layers.DenseLayer(net, 1, act=tf.identity, name="h1")
    return net.outputs


X_train = tl.files.load_mnist_dataset()[0]
noise = tf.placeholder(tf.float32, [None, 20])
real = tf.placeholder(tf.float32, [None, 784])
on_fake = discriminator(generator(noise), reuse=False)
on_real = discriminator(real, reuse=True)
d_real = tl.cost.sigmoid_cross_entropy(on_real, tf.ones_like(on_real))
d_fake = tl.cost.sigmoid_cross_entropy(on_fake, tf.zeros_like(on_fake))
g_loss = tl.cost.sigmoid_cross_entropy(on_fake, tf.ones_like(on_fake))
d_vars = tl.layers.get_variables_with_name("discriminator")
g_vars = tl.layers.get_variables_with_name("generator")
d_op = tf.train.AdamOptimizer(FLAGS.learning_rate, beta1=0.5).minimize(d_real + d_fake, var_list=d_vars)
g_op = tf.train.AdamOptimizer(FLAGS.learning_rate, beta1=0.5).minimize(g_loss, var_list=g_vars)

sess = tf.Session()
sess.run(tf.global_variables_initializer())
for images, _ in tl.iterate.minibatches(X_train, X_train, 16):
    z = np.random.normal(size=(len(images), 20))
    sess.run(d_op, {noise: z, real: images})
    for _ in range(2):
        sess.run(g_op, {noise: z})
