# %% [markdown]
# # CIFAR-10 与数据增强 / CIFAR-10 with augmentation
#
# 十类彩色小照片。每次训练都把图片随机裁剪、翻转、调亮度，网络就见不到两张完全相同的图片。
#
# Small colour photographs of ten classes. Each is cropped, flipped and brightened at random whenever it is used,
# so the network never sees the same picture twice.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
normalisation = "batch_norm"  # 或 / or lrn
learning_rate = 0.0001
l2_weight = 0.004
batch_size = 128
n_epoch = 50000  # 实际上是直到你叫停 / in effect, until you stop it

# %%
X_train, y_train, X_test, y_test = tl.files.load_cifar10_dataset(shape=(-1, 32, 32, 3))
x = tf.placeholder(tf.float32, shape=[None, 24, 24, 3], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")


# %%
def distort(image: np.ndarray, is_train: bool) -> np.ndarray:
    image = tl.prepro.crop(image, 24, 24, is_random=is_train)  # erratum crop-offset
    if is_train:
        image = tl.prepro.flip_axis(image, axis=1, is_random=True)
        image = tl.prepro.brightness(image, gamma=0.1, gain=1, is_random=True)
    return (image - image.mean()) / max(image.std(), 1e-5)


# %% [markdown]
# 两种规范化：LRN 让同一位置的各个滤波器相互竞争；批规范化把每个滤波器的输出调到均值 0、方差 1，
# 训练时用本批的统计量，测试时用滑动平均，所以网络要建两遍。
#
# Two normalisations. LRN makes the filters at one position compete. Batch normalisation brings each filter's
# output to mean 0 and variance 1, by the batch's statistics in training and by moving averages in testing, so the
# network is built twice.


# %%
def model(images: tf.Tensor, is_train: bool) -> tl.layers.Layer:
    conv_init, dense_init = tf.truncated_normal_initializer(stddev=0.05), tf.truncated_normal_initializer(stddev=0.04)
    bias_init, output_init = tf.constant_initializer(0.1), tf.truncated_normal_initializer(stddev=1 / 192)
    with tf.variable_scope("model", reuse=not is_train):
        net = tl.layers.InputLayer(images, name="input")
        if normalisation == "batch_norm":  # erratum batch-norm-mode
            net = tl.layers.Conv2d(net, 64, (5, 5), padding="SAME", W_init=conv_init, b_init=None, name="cnn1")
            net = tl.layers.BatchNormLayer(net, is_train=is_train, act=tf.nn.relu, name="batch1")
            net = tl.layers.MaxPool2d(net, (3, 3), (2, 2), padding="SAME", name="pool1")
            net = tl.layers.Conv2d(net, 64, (5, 5), padding="SAME", W_init=conv_init, b_init=None, name="cnn2")
            net = tl.layers.BatchNormLayer(net, is_train=is_train, act=tf.nn.relu, name="batch2")
        else:
            net = tl.layers.Conv2d(net, 64, (5, 5), act=tf.nn.relu, padding="SAME", W_init=conv_init, name="cnn1")
            net = tl.layers.MaxPool2d(net, (3, 3), (2, 2), padding="SAME", name="pool1")
            net = tl.layers.LocalResponseNormLayer(net, 4, bias=1.0, alpha=0.001 / 9, beta=0.75, name="norm1")
            net = tl.layers.Conv2d(net, 64, (5, 5), act=tf.nn.relu, padding="SAME", W_init=conv_init, name="cnn2")
            net = tl.layers.LocalResponseNormLayer(net, 4, bias=1.0, alpha=0.001 / 9, beta=0.75, name="norm2")
        net = tl.layers.MaxPool2d(net, (3, 3), (2, 2), padding="SAME", name="pool2")
        net = tl.layers.FlattenLayer(net, name="flatten")
        net = tl.layers.DenseLayer(net, 384, act=tf.nn.relu, W_init=dense_init, b_init=bias_init, name="d1relu")
        net = tl.layers.DenseLayer(net, 192, act=tf.nn.relu, W_init=dense_init, b_init=bias_init, name="d2relu")
        net = tl.layers.DenseLayer(net, 10, act=tf.identity, W_init=output_init, name="output")
    return net


# %%
net_train, net_test = model(x, is_train=True), model(x, is_train=False)
l2 = tf.contrib.layers.l2_regularizer(l2_weight)
penalty = sum(l2(weights) for weights in tl.layers.get_variables_with_name("relu/W"))
cost = tl.cost.cross_entropy(net_train.outputs, y_, name="cost") + penalty
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)

# %%
test_cost = tl.cost.cross_entropy(net_test.outputs, y_, name="test_cost")  # erratum penalty-in-test-loss
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net_test.outputs, 1), y_), tf.float32))
X_centred = tl.prepro.threading_data(X_test, distort, is_train=False)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 这里每轮都看测试集。不要据此挑选设置，否则测试得分会偏高。
#
# The test set is scored after every epoch. Do not choose settings by it, or its score will flatter.


# %%
def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    total = np.zeros(2)
    for start in range(0, len(labels), batch_size):  # erratum partial-batch
        X_batch, y_batch = images[start : start + batch_size], labels[start : start + batch_size]
        scores = sess.run([test_cost, acc], feed_dict={x: X_batch, y_: y_batch})
        total += len(y_batch) * np.array(scores)
    return total / len(labels)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: tl.prepro.threading_data(X_batch, distort, is_train=True), y_: y_batch})
    test_loss, test_accuracy = evaluate(X_centred, y_test)
    print(f"Epoch {epoch}: test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 看看网络实际见到的图片。
#
# See the pictures as the network gets them.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_rows

test_loss, test_accuracy = evaluate(X_centred, y_test)
augmented = tl.prepro.threading_data(X_train[:10], distort, is_train=True)
show_rows("augmentation", {"training pictures": X_train[:10], "augmented": augmented})
