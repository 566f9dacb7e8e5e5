# %% [markdown]
# # 反垃圾（二）：分类器 / Anti-spam, part 2: the classifier
#
# 三种网络任选其一：RNN 按顺序读词向量，CNN 找三个词的短语，MLP 只看词向量之和。训练之后导出，供服务使用。
#
# Choose one of three networks: the RNN reads the word vectors in order, the CNN looks for phrases of three words,
# and the MLP sees only their sum. Once trained, it is exported for the service.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import Dict, List

import numpy as np
import scipy.sparse
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
word_vectors = None  # ch14/word_vectors 的输出文件夹 / its output folder; None: 最新的 / the newest
network = "rnn"  # 或 / or cnn, mlp
batch_size = 128
learning_rate = None  # None: 书中该网络的值 / the book's for that network
n_epoch = None  # 同上 / likewise

# %% tags=["supplied"]
# 由 tlbook 提供：读取消息和词向量。Supplied by tlbook: reading the messages and their word vectors.
from tlbook.lessons.antispam import messages

(names, training, test), vectors = messages.load(str(word_vectors))
table, word_ids = vectors.table, vectors.ids

# %%
size = table.shape[1]
shape, book_rate, book_epochs = {
    "rnn": ([None, None, size], 0.1, 2),
    "cnn": ([None, 20, size], 0.1, 50),
    "mlp": ([None, size], 0.001, 500),
}[network]


# %%
def rnn(net: tl.layers.Layer, is_train: bool) -> tl.layers.Layer:
    net = tl.layers.DynamicRNNLayer(
        net,
        cell_fn=tf.contrib.rnn.BasicLSTMCell,
        n_hidden=64,
        dropout=0.8 if is_train else None,
        sequence_length=tl.layers.retrieve_seq_length_op(net.outputs),  # 不全为 0 的行 / the rows not all 0
        return_last=True,
        name="dynamic_rnn",
    )
    return tl.layers.DenseLayer(net, n_units=2, name="output")


# %%
def cnn(net: tl.layers.Layer, is_train: bool) -> tl.layers.Layer:
    net = tl.layers.Conv1dLayer(net, act=tf.nn.relu, shape=[3, size, 6], padding="VALID", name="cnn_layer1")
    net = tl.layers.MaxPool1d(net, filter_size=3, strides=3, name="pool_layer1")
    net = tl.layers.FlattenLayer(net, name="flatten_layer")
    net = tl.layers.DropoutLayer(net, keep=0.8, is_fix=True, is_train=is_train, name="drop1")
    return tl.layers.DenseLayer(net, n_units=2, name="output")


# %%
def mlp(net: tl.layers.Layer, is_train: bool) -> tl.layers.Layer:
    net = tl.layers.DropoutLayer(net, keep=0.8, is_fix=True, is_train=is_train, name="drop1")
    net = tl.layers.DenseLayer(net, n_units=200, act=tf.nn.relu, name="relu1")
    net = tl.layers.DropoutLayer(net, keep=0.8, is_fix=True, is_train=is_train, name="drop2")
    net = tl.layers.DenseLayer(net, n_units=200, act=tf.nn.relu, name="relu")
    net = tl.layers.DropoutLayer(net, keep=0.8, is_fix=True, is_train=is_train, name="drop3")
    return tl.layers.DenseLayer(net, n_units=2, name="output_layer")


# %% [markdown]
# 网络建两遍：带 dropout 的用来训练，不带的用来测试和导出。
#
# The network is built twice: with dropout to train, and without it to test and to export.

# %%
x = tf.placeholder(tf.float32, shape, name="x")
y_ = tf.placeholder(tf.int64, [None], name="y_")
build = {"rnn": rnn, "cnn": cnn, "mlp": mlp}[network]
with tf.variable_scope(network, reuse=tf.AUTO_REUSE):
    net_train = build(tl.layers.InputLayer(x, name="input_layer"), is_train=True)
    net_test = build(tl.layers.InputLayer(x, name="input_layer"), is_train=False)  # erratum spam-dropout
predicted = tf.argmax(net_test.outputs, axis=1)
cost = tl.cost.cross_entropy(net_train.outputs, y_, name="cost")
train_op = tf.train.AdamOptimizer(learning_rate or book_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)


# %% [markdown]
# 一条消息变成一串词向量，不够长的用 0 补齐；MLP 拿到的是它们的和。
#
# A message becomes a sequence of word vectors, padded with zeros. The MLP gets their sum.


# %%
def features(sentences: List[List[str]]) -> np.ndarray:
    if network == "cnn":
        sentences = [words[:20] for words in sentences]
    ids = np.array([word_ids.get(word, 0) for words in sentences for word in words])
    lengths = np.array([len(words) for words in sentences])
    if network == "mlp":
        counts = np.ones(len(ids), np.float32), ids, np.append(0, lengths.cumsum())
        return scipy.sparse.csr_matrix(counts, shape=(len(sentences), len(table))) @ table
    padded = np.zeros((len(sentences), 20 if network == "cnn" else lengths.max(), size), np.float32)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = table[ids]
    return padded


def feed(batch: List[messages.Message]) -> Dict[tf.Tensor, np.ndarray]:
    return {x: features([one.words for one in batch]), y_: np.array([one.label for one in batch])}


def accuracy() -> float:
    answers = [sess.run(predicted, feed(test[at : at + batch_size])) for at in range(0, len(test), batch_size)]
    return np.mean(np.concatenate(answers) == [one.label for one in test])


# %%
for epoch in range(1, (n_epoch or book_epochs) + 1):
    order, losses = np.random.permutation(len(training)), []
    for rows in np.array_split(order, range(batch_size, len(order), batch_size)):
        losses.append(sess.run([cost, train_op], feed([training[row] for row in rows]))[0])
    print(f"Epoch {epoch}: loss {np.mean(losses):.4f}")

test_accuracy = accuracy()
print(f"Test accuracy {test_accuracy:.4f}")
tf.train.Saver().save(sess, "./model.ckpt")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 连同词向量一起导出。这个 SavedModel 可以交给 `ch14/service`、TensorFlow Serving 或普通的 TensorFlow 2。
#
# Export it with its word vectors. The SavedModel can go to `ch14/service`, to TensorFlow Serving, or to plain
# TensorFlow 2.

# %% tags=["addition"]
from pathlib import Path

from tlbook.lessons.antispam.export import export

export(Path("model/1"), sess, x, predicted, network, vectors, names)  # erratum spam-export

# %% [markdown]
# 一个准确率好不好，要和简单的办法比一比才知道。
#
# An accuracy means little until it stands beside what simple means achieve.

# %% tags=["addition"]
from tlbook.lessons.antispam.baselines import baselines, show_accuracies

others = baselines(training, test)
linear_accuracy = others["a linear model of the words"]
marks_accuracy = others["three marks, before cleaning"]
length_accuracy = others["length alone"]
show_accuracies("accuracies", others | {f"the {network.upper()}": test_accuracy})
examples = [(one.text, one.label) for one in test[:: 1 + len(test) // 200]]
tl.files.save_any_to_npy(examples, name="model/examples.npy")  # for the service's own check
