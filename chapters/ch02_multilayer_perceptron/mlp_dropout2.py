# %% [markdown]
# # Dropout 之二：两个网络共用权重 / Dropout 2: two networks that share their weights
#
# 另一种做法：把网络建两遍，训练用的带 Dropout，评估用的不带。
#
# The other way: build the network twice, with dropout for training and without it for evaluation.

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

# %% [markdown]
# `reuse=True` 让第二个网络使用第一个网络的变量。`is_fix=True` 把保留概率固定在图里，不必再送入。
#
# `reuse=True` gives the second network the first one's variables. `is_fix=True` fixes the keep probability in the
# graph, so nothing has to be fed.


# %%
def mlp(x: tf.Tensor, is_train: bool, reuse: bool) -> tl.layers.Layer:
    with tf.variable_scope("MLP", reuse=reuse):
        net = tl.layers.InputLayer(x, name="input")
        net = tl.layers.DropoutLayer(net, keep=0.8, is_fix=True, is_train=is_train, name="drop1")
        net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu1")
        net = tl.layers.DropoutLayer(net, keep=0.5, is_fix=True, is_train=is_train, name="drop2")
        net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu2")
        net = tl.layers.DropoutLayer(net, keep=0.5, is_fix=True, is_train=is_train, name="drop3")
        net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")
    return net


net_train = mlp(x, is_train=True, reuse=False)
net_test = mlp(x, is_train=False, reuse=True)

# %%
cost = tl.cost.cross_entropy(net_train.outputs, y_, name="cost")
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net_train.all_params)
cost_test = tl.cost.cross_entropy(net_test.outputs, y_, name="cost_test")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net_test.outputs, 1), y_), tf.float32))
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)


# %%
def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    batches = tl.iterate.minibatches(images, labels, min(batch_size, len(labels)))
    return np.mean([sess.run([cost_test, acc], feed_dict={x: X, y_: y}) for X, y in batches], axis=0)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch, y_: y_batch})
    if epoch == 1 or epoch % print_freq == 0:
        train_loss, train_accuracy = evaluate(X_train, y_train)
        val_loss, val_accuracy = evaluate(X_val, y_val)
        print(f"Epoch {epoch} of {n_epoch}: train loss {train_loss:.4f}, accuracy {train_accuracy:.4f};", end=" ")
        print(f"validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
