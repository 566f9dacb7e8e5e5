# %% [markdown]
# # 通过 TF-Slim 使用 Inception v3 / Inception v3 through TF-Slim
#
# `SlimNetsLayer` 把 TF-Slim 里现成的整个网络当作 TensorLayer 的一层。
#
# `SlimNetsLayer` makes a whole ready-made network of TF-Slim into one layer of TensorLayer.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl
from tensorflow.contrib.slim.python.slim.nets.inception_v3 import inception_v3, inception_v3_arg_scope

from tlbook.lessons import pretrained
from tlbook.lessons.pretrained.naming import name_pictures, to_classify

# %% tags=["parameters"]
pictures = None  # a picture or a folder of your own; None: examples
weights = "keras"  # Keras's hosted file, or a file such as the book's inception_v3.ckpt

# %% [markdown]
# 层的名字必须与检查点里的作用域相同。它有 1,001 类，0 号是“背景”。辅助分类器只在训练时有用，这里不建。
#
# The layer's name has to be the checkpoint's scope. There are 1,001 classes, of which 0 is the background. The
# auxiliary classifier serves only in training, so it is not built.

# %%
loaded = pretrained.load("inception_v3", weights)
x = tf.placeholder(tf.float32, [None, loaded.image_size, loaded.image_size, 3])
slim_args = {"num_classes": 1 + len(loaded.names), "is_training": False, "create_aux_logits": False}
net = tl.layers.InputLayer(x, name="input_layer")
with tf.contrib.slim.arg_scope(inception_v3_arg_scope()):
    net = tl.layers.SlimNetsLayer(net, inception_v3, slim_args=slim_args | loaded.slim_args, name="InceptionV3")
probs = tf.nn.softmax(net.outputs)

# %%
sess = tf.InteractiveSession()
loaded.assign_to(sess, net.all_params)


# %%
def classify(picture: np.ndarray) -> np.ndarray:
    return sess.run(probs, {x: [picture / 127.5 - 1]})[0, 1:]  # erratum inception-range


accuracy = name_pictures(to_classify(pictures, loaded), loaded, classify)
