# %% [markdown]
# # Dropout 与 DropConnect / Dropout and DropConnect
#
# Dropout 随机去掉单元的输出，DropConnect 随机去掉权重。两者都是为了减少过拟合。
#
# Dropout removes units' outputs at random, and DropConnect removes weights. Both are against overfitting.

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
regulariser = "dropout"  # 或 / or dropconnect
learning_rate = 0.0001
batch_size = 128
n_epoch = 100
print_freq = 5

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")

# %%
net = tl.layers.InputLayer(x, name="input")
if regulariser == "dropout":
    net = tl.layers.DropoutLayer(net, keep=0.8, name="drop1")
    net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu1")
    net = tl.layers.DropoutLayer(net, keep=0.5, name="drop2")
    net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu2")
    net = tl.layers.DropoutLayer(net, keep=0.5, name="drop3")
    net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")
else:  # erratum dropconnect
    net = tl.layers.DropconnectDenseLayer(net, keep=0.8, n_units=800, act=tf.nn.relu, name="dropconnect_relu1")
    net = tl.layers.DropconnectDenseLayer(net, keep=0.5, n_units=800, act=tf.nn.relu, name="dropconnect_relu2")
    net = tl.layers.DropconnectDenseLayer(net, keep=0.5, n_units=10, act=tf.identity, name="output")

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 两种层的保留概率都在 `all_drop` 里，评估时一样设为 1。
#
# Both kinds of layer keep their probability in `all_drop`, and for evaluation it is set to 1.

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
    if epoch == 1 or epoch % print_freq == 0:
        val_loss, val_accuracy = evaluate(X_val, y_val)
        print(f"Epoch {epoch} of {n_epoch}: validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
tl.files.save_npz(net.all_params, name="model.npz", sess=sess)
tf.train.Saver().save(sess, "./model.ckpt")

# %% [markdown]
# 第一层每个单元的 784 个权重可以画成一张图。这里画前 64 个。
#
# The 784 weights of a first-layer unit make a picture. Here are the first 64.

# %%
tl.visualize.draw_weights(sess.run(net.all_params[0])[:, :64], shape=[28, 28], name="weights", fig_idx="weights")
plt.show()
