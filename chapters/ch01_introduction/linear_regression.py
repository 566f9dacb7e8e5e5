# %% [markdown]
# # 线性回归 / Linear regression
#
# 最小的学习过程：一个模型、一个损失、一个优化器、一个循环。后面各章都是这个样子。
#
# Learning at its smallest: a model, a loss, an optimizer and a loop. Every later chapter has this shape.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf

# %% tags=["parameters"]
learning_rate = 0.1
n_steps = 200
print_freq = 20

# %% [markdown]
# 在直线 y = 2x + 1 附近生成一些带噪声的点。模型要自己找出 2 和 1。
#
# Generate noisy points along the line y = 2x + 1. The model has to find the 2 and the 1.

# %%
x_data = np.random.uniform(-1, 1, size=200)
y_data = 2 * x_data + 1 + np.random.normal(scale=0.1, size=200)

# %%
x = tf.placeholder(tf.float32, shape=[None], name="x")
y_ = tf.placeholder(tf.float32, shape=[None], name="y_")
w = tf.Variable(0.0, name="w")
b = tf.Variable(0.0, name="b")
y = w * x + b

# %% [markdown]
# `minimize` 向图里添加求梯度和更新变量的节点。每运行一次 `train_op`，就是一步梯度下降。
#
# `minimize` adds the nodes that take gradients and update the variables. Each run of `train_op` is one step down.

# %%
cost = tf.reduce_mean(tf.square(y - y_))
train_op = tf.train.GradientDescentOptimizer(learning_rate).minimize(cost)
sess = tf.Session()
sess.run(tf.global_variables_initializer())

# %%
for step in range(n_steps):
    _, loss = sess.run([train_op, cost], feed_dict={x: x_data, y_: y_data})
    if step % print_freq == 0:
        print(f"Step {step}: loss {loss:.4f}")
slope, intercept, final_loss = sess.run([w, b, cost], feed_dict={x: x_data, y_: y_data})

# %% tags=["addition"]
# 书中没有 / Not in the book
plt.figure("fit")
plt.scatter(x_data, y_data, s=8, label="data")
plt.plot([-1, 1], [intercept - slope, intercept + slope], "r", label=f"y = {slope:.2f} x + {intercept:.2f}")
plt.legend()
plt.show()
