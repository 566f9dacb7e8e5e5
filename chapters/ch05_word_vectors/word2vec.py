# %% [markdown]
# # Word2vec（5.3 节 / section 5.3）
#
# 用一个词去预测它旁边的词（skip-gram）。上下文相似的词会得到相似的向量。
#
# Predict a word's neighbours from the word (skip-gram). Words in similar contexts end up with similar vectors.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import List

import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
corpus = None  # 你自己的文本文件 / a text file of your own; None: text8
encoding = "utf-8"  # 它的编码 / its encoding
vocabulary_size = 50000
embedding_size = 128
batch_size = 128
skip_window = 1  # 每侧的邻居数 / neighbours on each side
num_skips = 2  # 每个中心词抽几对 / pairs drawn for each centre word
num_sampled = 64  # 负样本数 / negative samples
optimizer = "adagrad"  # 或 / or sgd, momentum, adadelta, rmsprop, adam, lazy_adam, ftrl
learning_rate = None  # None: 适合该优化器的值 / the rate that suits the optimizer
n_epoch = 20
print_freq = 2000
save_freq = 40000


# %%
def read_words(path: str, encoding: str) -> List[str]:
    with open(path, encoding=encoding) as file:
        return file.read().lower().split()


# %% tags=["setup"]
# 书中没有：这个版本还能切分中文、去掉标点。Not in the book: this one also cuts Chinese, and drops punctuation.
from tlbook.datasets.corpus import read_corpus

read_words = read_corpus  # type: ignore[assignment]

# %% [markdown]
# 按词频给词编号。0 号留给词表之外的所有词。
#
# Number the words by frequency. Id 0 stands for every word outside the vocabulary.

# %%
words = tl.files.load_matt_mahoney_text8_dataset() if corpus is None else read_words(corpus, encoding)
vocabulary_size = min(vocabulary_size, len(set(words)) + 1)
data, count, dictionary, reverse_dictionary = tl.nlp.build_words_dataset(words, vocabulary_size, unk_key="_UNK")
print("Most common words:", count[:5])

# %% [markdown]
# 这一层包含词向量表和 NCE 损失：它只需把真正的邻居和随机抽到的几个词区分开，不必对整个词表做 softmax。
#
# One layer holds the table of vectors and the NCE loss, which tells the true neighbour from a few random words
# instead of taking a softmax over the whole vocabulary.

# %%
train_inputs = tf.placeholder(tf.int32, shape=[batch_size])
train_labels = tf.placeholder(tf.int32, shape=[batch_size, 1])
emb_net = tl.layers.Word2vecEmbeddingInputlayer(
    train_inputs,
    train_labels,
    vocabulary_size=vocabulary_size,
    embedding_size=embedding_size,
    num_sampled=min(num_sampled, vocabulary_size),
    E_init=tf.random_uniform_initializer(minval=-1.0, maxval=1.0),
    nce_W_init=tf.truncated_normal_initializer(stddev=1.0 / np.sqrt(embedding_size)),
    nce_b_init=tf.constant_initializer(value=0.0),
    name="word2vec_layer",
)
cost = emb_net.nce_cost

# %% [markdown]
# 书中用的是 Adagrad，学习率为 1.0。没有 `allow_soft_placement` 时，这一行在 2018 年的 GPU 上会崩溃（第 140 页）。
# 另外七种是我们加的。
#
# The book's optimizer is Adagrad, at a rate of 1.0. Without `allow_soft_placement`, that line crashed on a GPU in
# 2018 (page 140). The other seven are our addition.

# %%
usual_rates = {
    "adagrad": 1.0, "sgd": 0.5, "momentum": 0.05, "adadelta": 100.0,
    "rmsprop": 0.03, "adam": 0.003, "lazy_adam": 0.01, "ftrl": 1.0,
}  # fmt: skip
rate = usual_rates[optimizer] if learning_rate is None else learning_rate
if optimizer == "adagrad":
    train_op = tf.train.AdagradOptimizer(rate, initial_accumulator_value=0.1).minimize(cost)
elif optimizer == "sgd":
    train_op = tf.train.GradientDescentOptimizer(rate).minimize(cost)
elif optimizer == "momentum":
    train_op = tf.train.MomentumOptimizer(rate, momentum=0.9).minimize(cost)
elif optimizer == "adadelta":
    train_op = tf.train.AdadeltaOptimizer(rate).minimize(cost)
elif optimizer == "rmsprop":
    train_op = tf.train.RMSPropOptimizer(rate).minimize(cost)
elif optimizer == "adam":
    train_op = tf.train.AdamOptimizer(rate).minimize(cost)
elif optimizer == "lazy_adam":
    train_op = tf.contrib.opt.LazyAdamOptimizer(rate).minimize(cost)
elif optimizer == "ftrl":
    train_op = tf.train.FtrlOptimizer(rate).minimize(cost)
sess = tf.Session(config=tf.ConfigProto(allow_soft_placement=True))  # erratum adagrad-gpu
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 每一步从文本里取下一批“中心词和邻居”。
#
# Each step takes the next batch of centre words and neighbours from the text.

# %%
num_steps = max(1, len(data) * n_epoch // batch_size)
passes = num_steps * batch_size / num_skips / len(data)  # erratum word2vec-epochs
print(f"{num_steps} steps, {passes:.1f} passes over {len(data)} words")
data_index, losses = 0, []
for step in range(1, num_steps + 1):
    centres, neighbours, data_index = tl.nlp.generate_skip_gram_batch(
        data, batch_size, num_skips, skip_window, data_index
    )
    data_index = (data_index - 2 * skip_window - 1) % len(data)  # erratum skip-gram-gap
    _, loss = sess.run([train_op, cost], feed_dict={train_inputs: centres, train_labels: neighbours})
    losses.append(float(loss))
    if step % print_freq == 0:
        print(f"Step {step} of {num_steps}: loss {np.mean(losses[-print_freq:]):.3f}")
        del losses[1:-1000]  # 只留最初的和最近的 / keep only the first and the latest
    if step % save_freq == 0:
        tl.files.save_npz(emb_net.all_params, name="word2vec.npz", sess=sess)  # erratum save-npz

initial_loss, final_loss = losses[0], np.mean(losses[-1000:])

# %% [markdown]
# 长度为 1 的向量，点积就是余弦相似度。最相似的是词本身，所以跳过它。
#
# For vectors of length 1 the dot product is the cosine similarity. The nearest word is the word itself, so skip it.

# %%
vectors = sess.run(emb_net.normalized_embeddings)
wanted = ["three", "he", "was", "can", "its", "many", "during", "american", "december", "north", "large", "however"]
for word in [word for word in wanted if word in dictionary] or list(dictionary)[1:13]:
    nearest = np.argsort(-vectors @ vectors[dictionary[word]])[1:9]
    print(f"Nearest to {word}:", ", ".join(reverse_dictionary[index] for index in nearest))

# %% [markdown]
# t-SNE 把最常见的 500 个词画到平面上。找一找数字、代词和介词各自聚在哪里。
#
# t-SNE lays the 500 commonest words out in a plane. Look for the numbers, the pronouns and the prepositions.

# %%
tl.visualize.tsne_embedding(vectors, reverse_dictionary, plot_only=500, name="tsne")

# %% [markdown]
# 保存权重和词典，`reuse_embeddings` 会用到它们。
#
# Save the weights and the dictionaries, for `reuse_embeddings`.

# %%
vocabulary = {"data": data, "count": count, "dictionary": dictionary, "reverse_dictionary": reverse_dictionary}
tl.files.save_any_to_npy(vocabulary, name="word2vec.npy")
tl.nlp.save_vocab(count, name="vocab.txt")
tl.files.save_npz(emb_net.all_params, name="word2vec.npz", sess=sess)  # erratum save-npz

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 类比测试（“雅典之于希腊，正如奥斯陆之于？”）需要完整的 text8 和完整的训练，在样本上得分接近 0。
# 数字的邻居是不是数字，则很快就能看出来。
#
# The analogy test ("Athens is to Greece as Oslo is to ...?") needs all of text8 and the full run; on the sample
# it scores near 0. Whether numbers have numbers for neighbours shows much sooner.

# %% tags=["addition"]
from tlbook.lessons import word_vectors

questions = tl.nlp.read_analogies_file("questions-words.txt", dictionary)  # erratum analogy-reader
analogy_accuracy = word_vectors.analogy_accuracy(vectors, questions)
number_neighbours = word_vectors.number_neighbours(vectors, dictionary)

# %% [markdown]
# gensim 可以这样载入：`KeyedVectors.load_word2vec_format("vectors.txt")`。
#
# gensim loads this file with `KeyedVectors.load_word2vec_format("vectors.txt")`.

# %% tags=["addition"]
word_vectors.save_word2vec_text("vectors.txt", vectors, reverse_dictionary)
