"""Trains the narrow networks of data/samples/weights on Fashion-MNIST, so that chapter 10 has a run with no download.

`tlbook run data/make_stand_in_weights.py --set network=vgg16 --set fashion=DIR --out data/samples/weights`
"""

from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.contrib import slim
from tensorflow.contrib.slim.python.slim.nets import inception_v3

from tlbook.datasets.idx import read_idx
from tlbook.lessons import pretrained

network = "vgg16"  # or vgg19, inception_v3
fashion = "/usr/share/datasets/fashion-mnist"
n_steps = 4000


def vgg(images: tf.Tensor) -> tf.Tensor:
    net = (images - pretrained.IMAGENET_MEAN) / 128  # the division moves into the first filters below
    with slim.arg_scope([slim.conv2d, slim.fully_connected], weights_initializer=tf.orthogonal_initializer(2**0.5)):
        for n_layers, width in zip(pretrained.VGG_BLOCKS[network], [4, 8, 16, 32, 32], strict=True):
            for _ in range(n_layers):
                net = slim.conv2d(net, width, 3)
            net = slim.max_pool2d(net, 2)
        net = slim.fully_connected(slim.fully_connected(tf.reshape(net, [-1, 32]), 64), 64)
        return slim.fully_connected(net, 10, activation_fn=None)


def inception(images: tf.Tensor) -> tf.Tensor:
    """Class 0 is the background, as in TF-Slim's checkpoint."""
    with slim.arg_scope(inception_v3.inception_v3_arg_scope(batch_norm_decay=0.95, updates_collections=None)):
        logits, _ = inception_v3.inception_v3(images / 127.5 - 1, 11, **pretrained.NARROW)
    return logits[:, 1:]


images, labels = (read_idx(Path(fashion, f"train-{name}-ubyte.gz")) for name in ("images-idx3", "labels-idx1"))
x, y = tf.placeholder(tf.float32, [None, 28, 28]), tf.placeholder(tf.int32, [None])
size = pretrained.STAND_IN_SIZES[network]
resized = tf.image.resize_bilinear(tf.stack([x] * 3, axis=3), [size, size], half_pixel_centers=True)
loss = tf.losses.sparse_softmax_cross_entropy(y, inception(resized) if network == "inception_v3" else vgg(resized))
variables = tf.global_variables()
step = tf.train.get_or_create_global_step()
rate = tf.train.cosine_decay(0.005 if network == "inception_v3" else 0.001, step, n_steps)
train_op = tf.train.AdamOptimizer(rate).minimize(loss, step)
sess = tf.Session()
sess.run(tf.global_variables_initializer())
for _ in range(n_steps):
    rows = np.random.randint(len(labels), size=32)
    sess.run(train_op, {x: images[rows], y: labels[rows]})

arrays = sess.run(variables)
arrays[0] = arrays[0] / (1 if network == "inception_v3" else 128)
np.savez_compressed(f"{network}.npz", **{f"{n:03}": array.astype(np.float16) for n, array in enumerate(arrays)})
