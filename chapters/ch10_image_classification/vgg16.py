# %% [markdown]
# # 用 VGG16 识别图片 / Naming pictures with VGG16
#
# 不必自己训练：载入别人在 ImageNet 上训练好的权重，就能认出一千类物体。
#
# No training is needed: with weights that others have trained on ImageNet, it knows a thousand kinds of things.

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
weights = "timm/vgg16.tv_in1k"  # a model hub's name, "keras", or a file such as the book's vgg16_weights.npz

# %% [markdown]
# 图片必须按训练这些权重时的方式来准备，所以大小和均值都随权重而定。第一块有 64 个滤波器，全连接层有 4,096 个单元。
#
# A picture has to be prepared as it was when the weights were trained, so the sizes and the mean come with them.
# The first block has 64 filters, and the dense layers 4,096 units.

# %%
loaded = pretrained.load("vgg16", weights)
x = tf.placeholder(tf.float32, [None, loaded.image_size, loaded.image_size, 3])  # RGB, from 0 to 255
net = tl.layers.InputLayer(x - loaded.mean, name="input")
for block, (n_layers, widening) in enumerate([(2, 1), (2, 2), (3, 4), (3, 8), (3, 8)], 1):
    for n in range(1, n_layers + 1):
        net = tl.layers.Conv2d(net, widening * loaded.n_filters, (3, 3), act=tf.nn.relu, name=f"conv{block}_{n}")
    net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), padding="SAME", name=f"pool{block}")
net = tl.layers.FlattenLayer(net, name="flatten")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc1_relu")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc2_relu")
net = tl.layers.DenseLayer(net, len(loaded.names), act=tf.identity, name="fc3_relu")  # no ReLU, despite the name
probs = tf.nn.softmax(net.outputs)

# %%
sess = tf.InteractiveSession()
loaded.assign_to(sess, net.all_params)


# %%
def classify(picture: np.ndarray) -> np.ndarray:
    return sess.run(probs, {x: [picture]})[0]


accuracy = name_pictures(to_classify(pictures, loaded), loaded, classify)
