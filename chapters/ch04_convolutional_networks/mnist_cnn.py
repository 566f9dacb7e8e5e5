# %% [markdown]
# # 用卷积网络识别手写数字 / A convolutional network for MNIST
#
# 卷积层让同一个小滤波器扫过整张图片，池化层把图片缩小一半。
#
# A convolution slides one small filter over the whole picture, and pooling halves the picture.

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
learning_rate = 0.001
batch_size = 128
n_epoch = 200
print_freq = 5

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 28, 28, 1))
x = tf.placeholder(tf.float32, shape=[None, 28, 28, 1], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")

# %% [markdown]
# 两次池化之后，每张图片变成 7×7×64 = 3,136 个数。
#
# After two poolings each picture is 7×7×64 = 3,136 numbers.

# %%
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.Conv2d(net, 32, (5, 5), (1, 1), act=tf.nn.relu, padding="SAME", name="cnn1")
net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), padding="SAME", name="pool1")
net = tl.layers.Conv2d(net, 64, (5, 5), (1, 1), act=tf.nn.relu, padding="SAME", name="cnn2")
net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), padding="SAME", name="pool2")
net = tl.layers.FlattenLayer(net, name="flatten")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop1")
net = tl.layers.DenseLayer(net, n_units=256, act=tf.nn.relu, name="relu1")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop2")
net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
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
    if epoch == 1 or epoch % print_freq == 0:
        val_loss, val_accuracy = evaluate(X_val, y_val)
        print(f"Epoch {epoch} of {n_epoch}: validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
tl.visualize.CNN2d(sess.run(net.all_params[0]), name="filters", fig_idx="filters")
plt.show()

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 看看它还会认错哪些数字。
#
# See which digits it still gets wrong.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_digits

predictions = tl.utils.predict(sess, net, X_test[:1000], x, tf.argmax(net.outputs, 1))
show_digits("predictions", X_test, predictions, y_test[:1000])
