# %% [markdown]
# # Dropout 之一：送入保留概率 / Dropout 1: feeding the keep probabilities
#
# 同一个网络，自己写训练循环。Dropout 只应在训练时打开，所以保留概率是占位符。
#
# The same network, with a loop of our own. Dropout belongs to training only, so its keep probabilities are
# placeholders.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
learning_rate = 0.0001
batch_size = 500
n_epoch = 500
print_freq = 5

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")

# %%
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DropoutLayer(net, keep=0.8, name="drop1")
net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu1")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop2")
net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu2")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop3")
net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
is_right = tf.equal(tf.argmax(net.outputs, 1), y_)
acc = tf.reduce_mean(tf.cast(is_right, tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net.all_params)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# `net.all_drop` 把每个占位符对应到它的保留概率。评估时把它们全部设为 1，就关掉了 Dropout。
#
# `net.all_drop` maps each placeholder to its keep probability. Setting them all to 1 turns dropout off.

# %%
no_dropout = tl.utils.dict_to_one(net.all_drop)


def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    batches = tl.iterate.minibatches(images, labels, min(batch_size, len(labels)))
    return np.mean([sess.run([cost, acc], feed_dict={x: X, y_: y, **no_dropout}) for X, y in batches], axis=0)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch, y_: y_batch, **net.all_drop})
    if epoch == 1 or epoch % print_freq == 0:
        train_loss, train_accuracy = evaluate(X_train, y_train)
        val_loss, val_accuracy = evaluate(X_val, y_val)
        print(f"Epoch {epoch} of {n_epoch}: train loss {train_loss:.4f}, accuracy {train_accuracy:.4f};", end=" ")
        print(f"validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
