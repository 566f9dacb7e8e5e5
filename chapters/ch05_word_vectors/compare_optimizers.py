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

import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.datasets.corpus import read_corpus
from tlbook.lessons.optimizers import OPTIMIZERS, make_optimizer

# %% tags=["parameters"]
corpus = None  # a text file of your own; None: text8
encoding = "utf-8"  # of that file
vocabulary_size = 50000
embedding_size = 128
batch_size = 128
num_steps = 10000

# %%
words = tl.files.load_matt_mahoney_text8_dataset() if corpus is None else read_corpus(corpus, encoding)
vocabulary_size = min(vocabulary_size, len(set(words)) + 1)
data = tl.nlp.build_words_dataset(words, vocabulary_size)[0]

# %% [markdown]
# 每种优化器用一张新的图。随机种子相同，所以初始权重也相同。
#
# Each optimizer gets a new graph. The seed is the same, so the first weights are too.


# %%
def train(optimizer: str) -> tuple[list[float], float]:
    """Returns the loss of every step, and the steps per second."""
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
        train_op = make_optimizer(optimizer).minimize(net.nce_cost)
        tl.layers.initialize_global_variables(sess)
        losses, times = [], [time.perf_counter()]
        for step in range(num_steps):
            start = step * batch_size // 2 % len(data)
            centres, neighbours, _ = tl.nlp.generate_skip_gram_batch(data, batch_size, 2, 1, start)
            losses.append(sess.run([train_op, net.nce_cost], {inputs: centres, labels: neighbours})[1])
            times.append(time.perf_counter())
    return losses, float(1 / np.median(np.diff(times)))


curves, speeds = {}, {}
for name in OPTIMIZERS:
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
