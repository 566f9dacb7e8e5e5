# %% [markdown]
# # 在 TensorLayer 里使用 Keras 的层 / Keras layers inside TensorLayer
#
# `LambdaLayer` 可以包住任何“张量进、张量出”的函数，并收集它建立的权重。这里用 Keras 重写第 2 章的网络。
#
# `LambdaLayer` wraps any function from a tensor to a tensor, and collects the weights that it makes. Here Keras
# builds chapter 2's network.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import keras
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
learning_rate = 0.0001
batch_size = 128
n_epoch = 200

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784])
y_ = tf.placeholder(tf.int64, shape=[None])

# %% [markdown]
# 注意：Keras 的 `Dropout` 要的是**丢弃**的比例，TensorLayer 要的是**保留**的比例。
#
# Take care: Keras's `Dropout` takes the share to **drop**, and TensorLayer's the share to **keep**.


# %%
def keras_block(values: tf.Tensor) -> tf.Tensor:
    values = keras.layers.Dropout(0.2)(values)  # erratum keras-dropout
    values = keras.layers.Dense(800, activation="relu")(values)
    values = keras.layers.Dropout(0.5)(values)
    values = keras.layers.Dense(800, activation="relu")(values)
    values = keras.layers.Dropout(0.5)(values)
    return keras.layers.Dense(10)(values)


# %%
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.LambdaLayer(net, fn=keras_block, name="keras")
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net.all_params)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# Keras 的 dropout 不归 `all_drop` 管，而是由“学习阶段”控制：训练时送入 1，评估时送入 0。
#
# Keras's dropout is not in `all_drop`. It follows the learning phase: feed 1 to train, and 0 to evaluate.

# %%
phase = keras.backend.learning_phase()


def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    total = np.zeros(2)
    for start in range(0, len(labels), batch_size):  # erratum partial-batch
        X_batch, y_batch = images[start : start + batch_size], labels[start : start + batch_size]
        scores = sess.run([cost, acc], feed_dict={x: X_batch, y_: y_batch, phase: 0})
        total += len(y_batch) * np.array(scores)
    return total / len(labels)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch, y_: y_batch, phase: 1})
    val_loss, val_accuracy = evaluate(X_val, y_val)
    print(f"Epoch {epoch}: validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 最后看一次测试集。
#
# Score the test set, once.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_digits

test_loss, test_accuracy = evaluate(X_test, y_test)
show_digits("predictions", X_test, sess.run(net.outputs, {x: X_test, phase: 0}).argmax(axis=1), y_test)
