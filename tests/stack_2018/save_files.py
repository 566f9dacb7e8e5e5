"""Saves weights and a vocabulary with TensorLayer's own functions, into the current folder."""

import numpy as np
import tensorflow as tf
import tensorlayer as tl

variables = [
    tf.Variable(np.arange(6, dtype=np.float32).reshape(3, 2), name="W"),
    tf.Variable(np.array([0.5, -0.5], np.float32), name="b"),
]
sess = tf.Session()
sess.run(tf.global_variables_initializer())
tl.files.save_npz(variables, name="list.npz", sess=sess)
tl.files.save_npz_dict(variables, name="named.npz", sess=sess)
vocabulary = {"count": [["UNK", 1], ("词", 2)], "reverse": {0: "UNK", 1: "词"}, "data": [1, 0, 1] * 50}
vocabulary.update(vector=np.asfortranarray(np.eye(2, 3)), mean=np.float32(0.25))
tl.files.save_any_to_npy(vocabulary, name="any.npy")
