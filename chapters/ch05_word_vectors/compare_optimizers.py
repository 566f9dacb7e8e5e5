# %% [markdown]
# # 比较优化器 / Comparing optimizers
#
# 书中没有。用八种优化器各训练一次同样的 word2vec，起点和数据都相同。
#
# Not in the book. Trains the same word2vec with each of eight optimizers, from the same weights and on the same text.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import time
from typing import List, Tuple

import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
corpus = None  # 你自己的文本文件 / a text file of your own; None: text8
encoding = "utf-8"  # 它的编码 / its encoding
vocabulary_size = 50000
embedding_size = 128
batch_size = 128
num_steps = 10000


# %%
def read_words(path: str, encoding: str) -> List[str]:
    with open(path, encoding=encoding) as file:
        return file.read().lower().split()


# %% tags=["setup"]
# 书中没有：这个版本还能切分中文、去掉标点。Not in the book: this one also cuts Chinese, and drops punctuation.
from tlbook.datasets.corpus import read_corpus

read_words = read_corpus  # type: ignore[assignment]

# %%
words = tl.files.load_matt_mahoney_text8_dataset() if corpus is None else read_words(corpus, encoding)
vocabulary_size = min(vocabulary_size, len(set(words)) + 1)
data = tl.nlp.build_words_dataset(words, vocabulary_size)[0]

# %% [markdown]
# 每种优化器用一张新的图。随机种子相同，所以初始权重也相同。
#
# Each optimizer gets a new graph. The seed is the same, so the first weights are too.

# %%
OPTIMIZERS = {
    "sgd": (tf.train.GradientDescentOptimizer, 0.5),
    "momentum": (lambda rate: tf.train.MomentumOptimizer(rate, momentum=0.9), 0.05),
    "adagrad": (tf.train.AdagradOptimizer, 1.0),
    "adadelta": (tf.train.AdadeltaOptimizer, 100.0),
    "rmsprop": (tf.train.RMSPropOptimizer, 0.03),
    "adam": (tf.train.AdamOptimizer, 0.003),
    "lazy_adam": (tf.contrib.opt.LazyAdamOptimizer, 0.01),
    "ftrl": (tf.train.FtrlOptimizer, 1.0),
}


def train(optimizer: str) -> Tuple[List[float], float]:
    """每一步的损失，以及每秒的步数。The loss of every step, and the steps per second."""
    with tf.Graph().as_default(), tf.Session() as sess:
        inputs, labels = tf.placeholder(tf.int32, [batch_size]), tf.placeholder(tf.int32, [batch_size, 1])
        net = tl.layers.Word2vecEmbeddingInputlayer(
            inputs,
            labels,
            vocabulary_size,
            embedding_size,
            num_sampled=min(64, vocabulary_size),
            nce_W_init=tf.truncated_normal_initializer(stddev=1.0 / np.sqrt(embedding_size)),
        )
        create, rate = OPTIMIZERS[optimizer]
        train_op = create(rate).minimize(net.nce_cost)
        tl.layers.initialize_global_variables(sess)
        losses, times = [], [time.perf_counter()]
        for step in range(num_steps):
            start = step * batch_size // 2 % len(data)
            centres, neighbours, _ = tl.nlp.generate_skip_gram_batch(data, batch_size, 2, 1, start)
            losses.append(sess.run([train_op, net.nce_cost], {inputs: centres, labels: neighbours})[1])
            times.append(time.perf_counter())
    return losses, float(1 / np.median(np.diff(times)))


# %%
curves, speeds = {}, {}
for trial in range(len(OPTIMIZERS)):
    name = list(OPTIMIZERS)[trial]
    curves[name], speeds[name] = train(name)

# %% [markdown]
# 普通的 Adam 每一步都要改写整张表，词表越大越慢；其余七种只更新本批用到的行。
#
# Plain Adam rewrites the whole table at every step, so it slows as the vocabulary grows. The other seven update
# only the rows in the batch.

# %%
final_losses = {name: np.mean(losses[-200:]) for name, losses in curves.items()}
rows = ["| optimizer | learning rate | steps per second | final loss |", "|---|---|---|---|"]
rows += [f"| {name} | {OPTIMIZERS[name][1]} | {speeds[name]:.0f} | {final_losses[name]:.2f} |" for name in curves]
print("\n".join(rows))
with open("optimizers.md", "w", encoding="utf-8") as table:
    print("\n".join(rows), file=table)
worst_final_loss = max(final_losses.values())

# %%
plt.figure("optimizers", figsize=(8, 5))
for name, losses in curves.items():
    window = max(1, len(losses) // 40)
    plt.semilogy(np.arange(window, len(losses) + 1), np.convolve(losses, np.ones(window) / window, "valid"), label=name)
plt.xlabel("step")
plt.ylabel("NCE loss (moving average)")
plt.legend()
plt.show()
