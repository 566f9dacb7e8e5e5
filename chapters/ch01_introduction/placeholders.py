# %% [markdown]
# # 占位符 / Placeholders
#
# 占位符是图的入口：图只建一次，每次运行时送入不同的数据。
#
# A placeholder is a way into the graph: build the graph once, and feed it new data at every run.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import tensorflow as tf

# %% tags=["parameters"]
bias = -1.5

# %% [markdown]
# 一个神经元：加权求和，再经过激活函数。形状里的 `None` 表示一批可以有任意多行。
#
# One neuron: a weighted sum, then an activation. `None` in the shape lets a batch have any number of rows.

# %%
x = tf.placeholder(tf.float32, shape=[None, 2], name="x")
weights = tf.constant([[1.0], [1.0]])
y = tf.nn.sigmoid(10 * (tf.matmul(x, weights) + bias))

# %% [markdown]
# 偏置为 -1.5 时，它计算的是逻辑“与”。把偏置改成 -0.5，就成了“或”。
#
# With a bias of -1.5 it computes AND. Make the bias -0.5 and it computes OR.

# %%
sess = tf.Session()
inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]
outputs = sess.run(y, feed_dict={x: inputs})[:, 0]
for pair, output in zip(inputs, outputs):
    print(pair, "->", f"{output:.3f}")
distance_from_and = abs(outputs - [0, 0, 0, 1]).max()
