# %% [markdown]
# # 计算图与会话 / Graphs and sessions
#
# TensorFlow 1 分两步工作：先把计算描述成一张图，再由会话去执行它。
#
# TensorFlow 1 works in two steps: describe the computation as a graph, then have a session run it.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import tensorflow as tf

# %% tags=["parameters"]
n_counts = 3

# %% [markdown]
# 这几行只是在图里添加节点。`product` 知道自己的形状，但还没有值。
#
# These lines only add nodes to the graph. `product` knows its shape, but has no value yet.

# %%
row = tf.constant([[3.0, 3.0]])
column = tf.constant([[2.0], [2.0]])
product = tf.matmul(row, column)
print(product)

# %%
sess = tf.Session()
product_value = sess.run(product)[0, 0]
print("3 * 2 + 3 * 2 =", product_value)

# %% [markdown]
# 变量在两次 `sess.run` 之间保留它的值，网络的权重就是变量。使用之前必须先初始化。
#
# A variable keeps its value from one `sess.run` to the next; a network's weights are variables.
# It has to be initialised first.

# %%
counter = tf.Variable(0.0, name="counter")
count_up = tf.assign(counter, counter + 1)
sess.run(tf.global_variables_initializer())
for _ in range(n_counts):
    print("counter:", sess.run(count_up))
counter_value = sess.run(counter)
