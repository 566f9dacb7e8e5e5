# %% [markdown]
# # 用 VGG19 识别图片 / Naming pictures with VGG19
#
# 比 VGG16 多三个卷积层。第 13 章会用它来判断两张图片看起来像不像。
#
# It has three more convolutions than VGG16. Chapter 13 uses it to judge whether two pictures look alike.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.lessons import pretrained
from tlbook.lessons.pretrained.naming import name_pictures, to_classify

# %% tags=["parameters"]
pictures = None  # a picture or a folder of your own; None: examples
weights = "keras"  # Keras's hosted file, a model hub's name, or a file such as the book's vgg19.npy

# %% [markdown]
# 书中的这组权重来自 Caffe，通道顺序是蓝、绿、红。顺序弄反了不会报错，只是认得差一些。
#
# The book's weights for it come from Caffe, whose channels go blue, green, red. The wrong order raises no error;
# it only makes the answers worse.

# %%
loaded = pretrained.load("vgg19", weights).for_bgr()
x = tf.placeholder(tf.float32, [None, loaded.image_size, loaded.image_size, 3])  # RGB, from 0 to 1
net = tl.layers.InputLayer(tf.reverse(x * 255 - loaded.mean, axis=[3]), name="input")
for block, (n_layers, widening) in enumerate([(2, 1), (2, 2), (4, 4), (4, 8), (4, 8)], 1):
    for n in range(1, n_layers + 1):
        net = tl.layers.Conv2d(net, widening * loaded.n_filters, (3, 3), act=tf.nn.relu, name=f"conv{block}_{n}")
    net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), padding="SAME", name=f"pool{block}")
net = tl.layers.FlattenLayer(net, name="flatten")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc6")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc7")
net = tl.layers.DenseLayer(net, len(loaded.names), act=tf.identity, name="fc8")
probs = tf.nn.softmax(net.outputs)

# %%
sess = tf.InteractiveSession()
loaded.assign_to(sess, net.all_params)


# %%
def classify(picture: np.ndarray) -> np.ndarray:
    return sess.run(probs, {x: [picture / 255]})[0]


accuracy = name_pictures(to_classify(pictures, loaded), loaded, classify)
