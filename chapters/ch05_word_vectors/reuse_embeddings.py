# %% [markdown]
# # 重用词向量 / Reusing the word vectors
#
# 把 `word2vec` 训练好的表装进一个普通的嵌入层，作为别的网络的输入。
#
# Put the table that `word2vec` trained into a plain embedding layer, as the input of another network.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import os
from typing import Dict, List

import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
model = None  # word2vec 保存的 .npz / the .npz that word2vec saved; None: 最新的 / the newest
sentence = "i am tensor layer"

# %% [markdown]
# 保存的三个数组里，第一个是词向量表；另外两个只在训练时有用。
#
# The first of the three saved arrays is the table of vectors; the other two serve only training.

# %%
stem = os.path.splitext(model or "word2vec.npz")[0]
table = tl.files.load_npz(name=model or "word2vec.npz")[0]
vocabulary = tl.files.load_npy_to_any(name=f"{stem}.npy")
dictionary, reverse_dictionary = vocabulary["dictionary"], vocabulary["reverse_dictionary"]
vocabulary_size, embedding_size = table.shape

# %%
x = tf.placeholder(tf.int32, shape=[None])
emb_net = tl.layers.EmbeddingInputlayer(x, vocabulary_size, embedding_size, name="embedding_layer")
sess = tf.Session()
tl.layers.initialize_global_variables(sess)
tl.files.assign_params(sess, [table], emb_net)

# %% [markdown]
# 词变成编号，编号变成向量。词表里没有的词都是 `_UNK`。
#
# Words become ids, and ids become vectors. A word outside the vocabulary is `_UNK`.


# %%
def to_words(sentence: str, vocabulary: Dict[str, int]) -> List[str]:
    return sentence.lower().split()


# %% tags=["setup"]
# 书中没有：这个版本还能切分中文、去掉标点。Not in the book: this one also cuts Chinese, and drops punctuation.
from tlbook.datasets.sentences import cut_sentence

to_words = cut_sentence

# %%
for text in ["hello", sentence]:
    words = to_words(text, dictionary)
    ids = tl.nlp.words_to_word_ids(words, dictionary, unk_key=reverse_dictionary[0])  # erratum embedding-lookup
    looked_up = sess.run(emb_net.outputs, feed_dict={x: ids})
    print(text, "->", ids, "->", tl.nlp.word_ids_to_words(ids, reverse_dictionary), looked_up.shape)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 检查新的层：它给出的向量应当和保存的完全一样，数字的邻居也仍然是数字。
#
# Check the new layer: its vectors should equal the saved ones, and numbers should still have numbers for neighbours.

# %% tags=["addition"]
from tlbook.datasets.sentences import name_unknown
from tlbook.lessons import word_vectors

name_unknown(words, dictionary)
vectors = sess.run(emb_net.outputs, feed_dict={x: np.arange(vocabulary_size)})
largest_difference = np.abs(vectors - table).max()
number_neighbours = word_vectors.number_neighbours(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dictionary)
