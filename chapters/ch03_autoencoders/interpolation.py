# %% [markdown]
# # 在两个编码之间插值（3.5 节，图 3.10）/ Between two codes (section 3.5, figure 3.10)
#
# 把两个数字编码，沿着两个编码之间的直线走，每一步都解码出来看看。
#
# Encode two digits, walk along the line between their codes, and decode every step.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.pictures import show_rows

# %% tags=["parameters"]
n_hidden = 196
l2_weight = 0.01
learning_rate = 0.0001
batch_size = 128
n_epoch = 200
n_pictures = 10

# %% [markdown]
# 先训练一个自编码器。
#
# First train an autoencoder.

# %%
X_train, _, _, _, X_test, _ = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
encoder = tl.layers.DenseLayer(tl.layers.InputLayer(x, name="input"), n_hidden, act=tf.nn.sigmoid, name="encoder")
decoder = tl.layers.DenseLayer(encoder, n_units=784, act=tf.nn.sigmoid, name="decoder")

# %%
l2 = tf.contrib.layers.l2_regularizer(l2_weight)
error = tf.reduce_mean(tf.reduce_sum(tf.squared_difference(decoder.outputs, x), 1))
cost = error + l2(decoder.all_params[0]) + l2(decoder.all_params[2])
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
for _ in Checkpoint(sess, may_change=["n_epoch", "n_pictures"]).epochs(n_epoch):
    for X_batch, _ in tl.iterate.minibatches(X_train, X_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch})

# %% [markdown]
# 第二个解码器直接以编码为输入。它是新建的层，必须把训练好的权重赋给它：不赋值会报错，只做初始化则只能解码出噪声。
#
# A second decoder takes codes as its input. It is a new layer, so it has to be given the trained weights:
# without them it stops, and initialised it would only decode noise.

# %%
code = tf.placeholder(tf.float32, shape=[None, n_hidden], name="code")
code_decoder = tl.layers.DenseLayer(tl.layers.InputLayer(code, name="code_input"), 784, tf.nn.sigmoid, name="decoder2")
tl.files.assign_params(sess, sess.run(decoder.all_params[2:]), code_decoder)  # erratum decoder-weights

# %%
first, second = sess.run(encoder.outputs, feed_dict={x: X_test[:2]})
blends = np.linspace(X_test[0], X_test[1], n_pictures)
pictures = sess.run(code_decoder.outputs, feed_dict={code: np.linspace(first, second, n_pictures)})
show_rows("interpolation", {"between the codes": pictures, "between the pixels": blends})

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 两端的图片应当和第一个解码器给出的一样，并且接近原图。
#
# The two ends should be what the first decoder gives, and close to the digits themselves.

# %% tags=["addition"]
decoder_difference = np.abs(pictures[[0, -1]] - sess.run(decoder.outputs, feed_dict={x: X_test[:2]})).max()
end_error = np.square(pictures[[0, -1]] - X_test[:2]).sum(axis=1).mean()
