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

# %% tags=["parameters"]
corpus = None  # 你自己的表格，或每类一个文件的文件夹 / your own table, or a folder with a file for each class
encoding = "utf-8"
label_column = None  # 列名或从 0 起的列号 / a name, or a number from 0; None: 自动 / as the table shows
text_column = None  # 同上，列表会连接多列 / likewise; a list joins several
sheet = None  # .xlsx 的工作表 / of an .xlsx that has several
min_count = 3
embedding_size = 200
batch_size = 500
skip_window = 5
num_skips = 10
num_sampled = 64
optimizer = "sgd"  # 或第 5 章的其他优化器 / or another of chapter 5's
learning_rate = 0.1
n_epoch = 50

# %% [markdown]
# 书中的语料只有垃圾短信带标点，网络光看标点就能答对九成。清洗时去掉标点，服务端也用同一个函数。
#
# In the book's corpus only the spam has punctuation, which alone gives nine answers in ten. The cleaning removes
# it, and the service uses the same function.

# %% tags=["supplied"]
# 由 tlbook 提供：读取消息，像服务端那样清洗。Supplied by tlbook: reading the messages, cleaned as in the service.
from tlbook.lessons.antispam import messages

table = {"label_column": label_column, "text_column": text_column, "sheet": sheet}
prepared = messages.prepare(corpus, encoding, **table)  # erratum spam-leak
words = messages.Words(prepared.training)  # erratum spam-split

# %%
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
optimizers = {
    "sgd": tf.train.GradientDescentOptimizer,
    "momentum": lambda rate: tf.train.MomentumOptimizer(rate, momentum=0.9),
    "adagrad": tf.train.AdagradOptimizer,
    "adadelta": tf.train.AdadeltaOptimizer,
    "rmsprop": tf.train.RMSPropOptimizer,
    "adam": tf.train.AdamOptimizer,
    "lazy_adam": tf.contrib.opt.LazyAdamOptimizer,
    "ftrl": tf.train.FtrlOptimizer,
}
train_op = optimizers[optimizer](learning_rate).minimize(emb_net.nce_cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
data_index, losses = 0, []
for step in range(1, max(1, len(data) * n_epoch // batch_size) + 1):
    centres, neighbours, data_index = tl.nlp.generate_skip_gram_batch(
        data, batch_size, num_skips, skip_window, data_index
    )
    data_index = (data_index - 2 * skip_window - 1) % len(data)  # erratum skip-gram-gap
    losses.append(sess.run([emb_net.nce_cost, train_op], {centre_ids: centres, neighbour_ids: neighbours})[0])
    if step % 2000 == 0:
        print(f"Step {step}: loss {np.mean(losses[-2000:]):.3f}")
normalised = sess.run(emb_net.normalized_embeddings)

# %% tags=["setup"]
# 书中没有：把消息和词向量存给分类器。Not in the book: save the messages and vectors for the classifier.
from tlbook.lessons.antispam.vectors import Vectors

vectors = Vectors(list(dictionary), normalised)
messages.save("messages.npz", prepared, vectors)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 训练时没有用到标签。那么，偏向垃圾短信的词，它的近邻也偏向垃圾短信吗？
#
# Training has used no labels. Do the neighbours of a word that leans to spam lean that way too?

# %% tags=["addition"]
from tlbook.lessons.antispam.baselines import neighbour_agreement
from tlbook.lessons.pictures import show_curves

agreement = neighbour_agreement(prepared.training, vectors.words, vectors.table)
for index in range(min(20, vocabulary_size - 1), min(220, vocabulary_size), 25):
    nearest = np.argsort(-vectors.table @ vectors.table[index])[1:7]
    print(f"Nearest to {vectors.words[index]}:", ", ".join(vectors.words[one] for one in nearest))
show_curves("loss", {"loss, mean of the last 100 steps": losses}, "step of this run", smooth=100)
