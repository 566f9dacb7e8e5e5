# %% [markdown]
# # 用 NLTK 和 jieba 准备文本 / Preparing text with NLTK and jieba
#
# 网络只认数字。从句子到输入要走四步：分词、建词表、换成编号、补齐长度。
#
# A network takes only numbers. There are four steps from sentences to its input: split them into words, build a
# vocabulary, look the words up, and pad to one length.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import logging

import jieba
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
english = ["Deep learning isn't magic.", "A network learns from examples, and a reader learns from a book."]
chinese = ["我们一起学习深度学习。", "神经网络从数据中学习。"]
embedding_size = 8

# %% [markdown]
# 英文用 NLTK 分词，它会把标点和 n't 分出来。中文的词之间没有空格，由 jieba 按词典切分。
#
# NLTK splits English, and takes off the marks and "n't". Chinese has no spaces between its words, so jieba cuts it
# by a dictionary.

# %%
jieba.setLogLevel(logging.WARNING)
sentences = [tl.nlp.process_sentence(sentence, start_word="<S>", end_word="</S>") for sentence in english]
sentences += [["<S>", *(word for word in jieba.cut(sentence) if word.strip()), "</S>"] for sentence in chinese]
for sentence in sentences:
    print(" | ".join(sentence))

# %% [markdown]
# 0 号留给补齐用的 `<PAD>`，没见过的词都算作 `<UNK>`。
#
# Id 0 is kept for the padding, `<PAD>`, and every unseen word counts as `<UNK>`.

# %%
tl.nlp.create_vocab(sentences, word_counts_output_file="vocab.txt", min_word_count=1)
vocab = tl.nlp.Vocabulary("vocab.txt", start_word="<S>", end_word="</S>", unk_word="<UNK>")
ids = [[vocab.word_to_id(word) for word in sentence] for sentence in sentences]
padded = np.array(tl.prepro.pad_sequences(ids, padding="post", value=vocab.pad_id))
print(padded)
print("An unseen word:", vocab.id_to_word(vocab.word_to_id("tensorlayer")))

# %% [markdown]
# 计算图能从 0 的位置算出每句话的真实长度，递归网络据此跳过补齐的部分。
#
# The graph finds each sentence's true length from the zeros, so that a recurrent network can skip the padding.

# %%
x = tf.placeholder(tf.int32, [None, None])
net = tl.layers.EmbeddingInputlayer(x, vocab.unk_id + 1, embedding_size, name="embedding")
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
vectors, lengths = sess.run([net.outputs, tl.layers.retrieve_seq_length_op2(x)], {x: padded})
print("Lengths:", lengths, "Vectors:", vectors.shape)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 把编号换回词，应当得到原来的句子。
#
# Turning the ids back into words has to give the same sentences.

# %% tags=["addition"]
recovered = [[vocab.id_to_word(word_id) for word_id in row[:n]] for row, n in zip(padded, lengths)]
share_recovered = np.mean([back == sentence for back, sentence in zip(recovered, sentences)])
n_tokens = lengths.sum()
plt.figure("padded_ids", figsize=(9, 3))
plt.imshow(padded > 0, cmap="Blues", vmin=0, vmax=4)
for (row, column), word_id in np.ndenumerate(padded):
    plt.text(column, row, str(word_id), ha="center", va="center")
plt.axis("off")
plt.show()
