"""Restores `tf.contrib`, from the libraries that its parts moved to."""

import tensorflow as tf
import tf_slim

from tlbook.bridge import optimizers
from tlbook.bridge.namespace import Namespace

slim = tf_slim
layers = Namespace("tensorflow.contrib.layers", tf_slim)
opt = Namespace("tensorflow.contrib.opt", LazyAdamOptimizer=optimizers.LazyAdamOptimizer)
rnn = Namespace("tensorflow.contrib.rnn", tf.compat.v1.nn.rnn_cell)
