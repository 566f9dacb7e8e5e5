# %% [markdown]
# # 反垃圾（一）：词向量 / Anti-spam, part 1: word vectors
#
# 清洗消息，留出测试集，再像第 5 章那样训练词向量。
#
# Clean the messages, hold some out, and train word vectors as in chapter 5.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from collections import Counter

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.lessons.antispam import messages
from tlbook.lessons.antispam.baselines import neighbour_agreement
from tlbook.lessons.antispam.vectors import Vectors
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.optimizers import make_optimizer
from tlbook.lessons.pictures import show_curves
from tlbook.lessons.progress import Progress

# %% tags=["parameters"]
corpus = None  # your own: a table of labels and messages, or a folder with a file for each of two classes
encoding = "utf-8"
label_column = None  # of that table: a name, or a number from 0; None: as its header or its content shows
text_column = None  # likewise; a list joins several
sheet = None  # of an .xlsx that has several
min_count = 3
embedding_size = 200
batch_size = 500
skip_window = 5
num_skips = 10
num_sampled = 64
optimizer = "sgd"  # or another of chapter 5's
learning_rate = 0.1
n_epoch = 50

# %% [markdown]
# 书中的语料只有垃圾短信带标点，网络光看标点就能答对九成。清洗时去掉标点，服务端也用同一个函数。
#
# In the book's corpus only the spam has punctuation, which alone gives nine answers in ten. The cleaning removes
# it, and the service uses the same function.

# %%
table = {"label_column": label_column, "text_column": text_column, "sheet": sheet}
prepared = messages.prepare(corpus, encoding, **table)  # erratum spam-leak
words = messages.Words(prepared.training)  # erratum spam-split
vocabulary_size = 1 + sum(count >= min_count for count in Counter(words).values())
data, _, dictionary, _ = tl.nlp.build_words_dataset(words, vocabulary_size, unk_key="UNK")
print(f"{len(prepared.training)} messages to train on and {len(prepared.test)} to test; {vocabulary_size} words")

# %%
centre_ids = tf.placeholder(tf.int32, shape=[batch_size])
neighbour_ids = tf.placeholder(tf.int32, shape=[batch_size, 1])
emb_net = tl.layers.Word2vecEmbeddingInputlayer(
    centre_ids,
    neighbour_ids,
    vocabulary_size=vocabulary_size,
    embedding_size=embedding_size,
    num_sampled=min(num_sampled, vocabulary_size),
)
train_op = make_optimizer(optimizer, learning_rate).minimize(emb_net.nce_cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
checkpoint = Checkpoint(sess, data=(len(data), sum(data)), may_change=["corpus", "n_epoch"])
step, data_index = checkpoint.resume(0, 0)
losses = []
for step in Progress(range(step + 1, max(1, len(data) * n_epoch // batch_size) + 1)):  # noqa: B020
    centres, neighbours, data_index = tl.nlp.generate_skip_gram_batch(
        data, batch_size, num_skips, skip_window, data_index
    )
    data_index = (data_index - 2 * skip_window - 1) % len(data)  # erratum skip-gram-gap
    losses.append(sess.run([emb_net.nce_cost, train_op], {centre_ids: centres, neighbour_ids: neighbours})[0])
    if checkpoint.is_due:
        checkpoint.save(step, data_index)

checkpoint.save(step, data_index)
vectors = Vectors(list(dictionary), sess.run(emb_net.normalized_embeddings))
messages.save("messages.npz", prepared, vectors)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 训练时没有用到标签。那么，偏向垃圾短信的词，它的近邻也偏向垃圾短信吗？
#
# Training has used no labels. Do the neighbours of a word that leans to spam lean that way too?

# %% tags=["addition"]
agreement = neighbour_agreement(prepared.training, vectors.words, vectors.table)
for index in range(min(20, vocabulary_size - 1), min(220, vocabulary_size), 25):
    nearest = np.argsort(-vectors.table @ vectors.table[index])[1:7]
    print(f"Nearest to {vectors.words[index]}:", ", ".join(vectors.words[one] for one in nearest))
show_curves("loss", {"loss, mean of the last 100 steps": losses}, "step of this run", smooth=100)
