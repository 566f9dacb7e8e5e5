# %% [markdown]
# # 用 TFRecord 队列读取 CIFAR-10 / CIFAR-10 through TFRecord queues
#
# 读取和增强都放进图里，由后台线程填充队列，训练时不必再送入数据。
#
# Reading and augmentation are part of the graph. Background threads keep a queue filled, and nothing is fed.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
normalisation = "lrn"  # 或 / or batch_norm
learning_rate = 0.0001
l2_weight = 0.004
batch_size = 128
n_epoch = 50000  # 实际上是直到你叫停 / in effect, until you stop it

# %% [markdown]
# 先把每张图片和它的标签写成一条记录。
#
# First write each picture, with its label, as a record.

# %%
X_train, y_train, X_test, y_test = tl.files.load_cifar10_dataset(shape=(-1, 32, 32, 3))
with tf.python_io.TFRecordWriter("train.cifar10") as writer:
    for picture, answer in zip(X_train, y_train):
        example = tf.train.Example()
        example.features.feature["label"].int64_list.value.append(answer)
        example.features.feature["img_raw"].bytes_list.value.append(picture.tobytes())
        writer.write(example.SerializeToString())

# %%
_, record = tf.TFRecordReader().read(tf.train.string_input_producer(["train.cifar10"]))
fields = {"label": tf.FixedLenFeature([], tf.int64), "img_raw": tf.FixedLenFeature([], tf.string)}
features = tf.parse_single_example(record, fields)
image = tf.reshape(tf.decode_raw(features["img_raw"], tf.float32), [32, 32, 3])

# %%
image = tf.random_crop(image, [24, 24, 3])
image = tf.image.random_flip_left_right(image)
image = tf.image.random_brightness(image, max_delta=63)
image = tf.image.random_contrast(image, lower=0.2, upper=1.8)
image = tf.image.per_image_standardization(image)
images, labels = tf.train.shuffle_batch(
    [image, features["label"]], batch_size, capacity=2000, min_after_dequeue=1000, num_threads=1
)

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
    bias_init, output_init = tf.constant_initializer(0.1), tf.truncated_normal_initializer(stddev=0.04)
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
net_train = model(images, is_train=True)
l2 = tf.contrib.layers.l2_regularizer(l2_weight)
penalty = sum(l2(weights) for weights in tl.layers.get_variables_with_name("relu/W"))
cost = tl.cost.cross_entropy(net_train.outputs, labels, name="cost") + penalty
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)

# %% [markdown]
# 测试集不走队列：循环的队列没有终点，没法保证每张图片恰好算一次。
#
# The test set takes no queue: one that goes round has no end, so it cannot score each picture just once.

# %%
x = tf.placeholder(tf.float32, shape=[None, 32, 32, 3], name="x")  # erratum test-queue
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")
centres = tf.image.resize_image_with_crop_or_pad(x, 24, 24)
net_test = model(tf.map_fn(tf.image.per_image_standardization, centres), is_train=False)
test_cost = tl.cost.cross_entropy(net_test.outputs, y_, name="test_cost")  # erratum penalty-in-test-loss
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net_test.outputs, 1), y_), tf.float32))

# %%
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
coordinator = tf.train.Coordinator()
threads = tf.train.start_queue_runners(sess, coordinator)


# %%
def evaluate(pictures: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    total = np.zeros(2)
    for start in range(0, len(answers), batch_size):  # erratum partial-batch
        X_batch, y_batch = pictures[start : start + batch_size], answers[start : start + batch_size]
        scores = sess.run([test_cost, acc], feed_dict={x: X_batch, y_: y_batch})
        total += len(y_batch) * np.array(scores)
    return total / len(answers)


# %%
for epoch in range(1, n_epoch + 1):
    for _ in range(len(X_train) // batch_size):
        sess.run(train_op)
    test_loss, test_accuracy = evaluate(X_test, y_test)
    print(f"Epoch {epoch}: test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")

# %% tags=["addition"]
# 书中没有 / Not in the book
from tlbook.lessons.pictures import show_rows

test_loss, test_accuracy = evaluate(X_test, y_test)
show_rows("augmentation", {"from the queue": sess.run(images)[:10]})

# %%
coordinator.request_stop()
coordinator.join(threads)
