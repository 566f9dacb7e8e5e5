# %% [markdown]
# # 自己写一个层 / A layer of one's own
#
# 一个层要做三件事：从上一层取输入，算出 `outputs`，再把输出和权重登记到 `all_layers` 和 `all_params` 里。
# 这里的例子是 maxout：每个单元取几个线性函数中的最大值，相当于自己学出激活函数。
#
# A layer does three things: it takes its input from the layer before, computes `outputs`, and enters its output and
# weights in `all_layers` and `all_params`. The example here is maxout: each unit is the largest of a few linear
# functions, and so learns its own activation.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
n_units = 100
n_pieces = 3
learning_rate = 0.001
batch_size = 128
n_epoch = 20


# %%
class MaxoutLayer(tl.layers.Layer):
    def __init__(self, prev_layer: tl.layers.Layer, n_units: int, n_pieces: int, name: str) -> None:
        super().__init__(prev_layer, name=name)  # 复制前面各层的列表 / copies the lists of the layers before
        self.inputs = prev_layer.outputs
        shape = [int(self.inputs.shape[-1]), n_units * n_pieces]
        with tf.variable_scope(name):
            W = tf.get_variable("W", shape, initializer=tf.truncated_normal_initializer(stddev=0.01))
            b = tf.get_variable("b", shape[1:], initializer=tf.constant_initializer(0.0))
        pieces = tf.reshape(tf.matmul(self.inputs, W) + b, [-1, n_units, n_pieces])
        self.outputs = tf.reduce_max(pieces, axis=2)
        self.all_layers.append(self.outputs)
        self.all_params.extend([W, b])


# %% [markdown]
# 它和内置的层用法完全一样。漏登记的权重既不会被下面的 `var_list` 训练，也不会被 `save_npz` 保存。
#
# It is used like any built-in layer. A weight left out of `all_params` would be neither trained by the `var_list`
# below nor saved by `save_npz`.

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784])
y_ = tf.placeholder(tf.int64, shape=[None])
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DropoutLayer(net, keep=0.8, name="drop1")
net = MaxoutLayer(net, n_units, n_pieces, name="maxout")
net = tl.layers.DenseLayer(net, n_units=10, name="output")
net.print_params(details=False)

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net.all_params)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
no_dropout = tl.utils.dict_to_one(net.all_drop)


def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    total = np.zeros(2)
    for start in range(0, len(labels), batch_size):  # erratum partial-batch
        X_batch, y_batch = images[start : start + batch_size], labels[start : start + batch_size]
        scores = sess.run([cost, acc], feed_dict={x: X_batch, y_: y_batch, **no_dropout})
        total += len(y_batch) * np.array(scores)
    return total / len(labels)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch, y_: y_batch, **net.all_drop})
    val_loss, val_accuracy = evaluate(X_val, y_val)
    print(f"Epoch {epoch}: validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
tl.files.save_npz(net.all_params, name="model.npz", sess=sess)
tl.visualize.draw_weights(sess.run(net.all_params[0])[:, :64], shape=[28, 28], name="weights", fig_idx="weights")
plt.show()
