# %% [markdown]
# # 用 LSTM 生成文本（6.4 节） / Generating text with an LSTM (section 6.4)
#
# 网络学习预测下一个词。把它预测的词再喂给它，它就能一直写下去。
#
# The network learns to predict the next word. Feed it its own prediction, and it writes on.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import re
from typing import Dict, List, Optional, Tuple

import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
corpus = None  # 你自己的文本文件 / a text file of your own; None: 书中的演讲 / the book's speeches
encoding = "utf-8"  # 它的编码 / its encoding
prompt = "it is a"
n_words = 30  # 续写多少词 / to write after the prompt
hidden_size = 200
batch_size = 20
sequence_length = 20
learning_rate = 1.0
full_rate_epochs = 5
rate_decay = 0.9  # 之后每轮 / in each later epoch
max_grad_norm = 5
n_epoch = 100


# %%
def split_text(text: str) -> List[str]:
    return re.findall(r"\w+(?:'\w+)*|\S", text.lower().replace("’", "'"))  # erratum don-not


def read_text(path: Optional[str]) -> List[str]:
    with open(path or "data/trump/trump_text.txt", encoding=encoding) as file:
        return split_text(file.read())


# %% tags=["setup"]
# 书中没有：这两个版本会自己找到演讲，还能切分中文。Not in the book: these two find the speeches, and also cut Chinese.
from tlbook.datasets.corpus import read_tokens
from tlbook.datasets.sentences import cut_sentence


def split_text(text: str) -> List[str]:  # type: ignore[no-redef]
    return cut_sentence(text, vocab.vocab, with_marks=True)


def read_text(path: Optional[str]) -> List[str]:  # type: ignore[no-redef]
    return read_tokens(path, encoding, least=2 * batch_size * (sequence_length + 1))


# %% [markdown]
# 给每个词和标点编号。文本最后的二十分之一不参加训练，用来检查网络是不是只会背诵。
#
# Number the words and marks. The last twentieth of the text is kept out of training, to show whether the network
# only recites.

# %%
one_batch = batch_size * (sequence_length + 1)
words = read_text(corpus)
tl.nlp.create_vocab([words], word_counts_output_file="vocab.txt", min_word_count=1)
vocab = tl.nlp.Vocabulary("vocab.txt", unk_word="<UNK>")
vocab_size = vocab.unk_id + 1
data = [vocab.word_to_id(word) for word in words]
n_valid = max(len(data) // 20, one_batch)  # erratum training-perplexity
train_data, valid_data = data[:-n_valid], data[-n_valid:]

# %% [markdown]
# 网络建两遍，权重共用：训练时一次读 20 个词，写作时一次读一个词。
#
# The network is built twice, with shared weights: it reads 20 words at a time to train, and one at a time to write.


# %%
def model(ids: tf.Tensor, reuse: bool) -> Tuple[tl.layers.Layer, tl.layers.Layer]:
    init = tf.random_uniform_initializer(-0.1, 0.1)
    with tf.variable_scope("model", reuse=reuse):
        net = tl.layers.EmbeddingInputlayer(ids, vocab_size, hidden_size, E_init=init, name="embedding")
        lstm = tl.layers.RNNLayer(
            net,
            cell_fn=tf.contrib.rnn.BasicLSTMCell,
            cell_init_args={"forget_bias": 0.0},
            n_hidden=hidden_size,
            initializer=init,
            n_steps=int(ids.shape[1]),
            return_seq_2d=True,
            name="lstm1",
        )
        net = tl.layers.DenseLayer(lstm, vocab_size, act=tf.identity, W_init=init, b_init=init, name="output")
    return net, lstm


# %%
x = tf.placeholder(tf.int32, [batch_size, sequence_length])
y_ = tf.placeholder(tf.int32, [batch_size, sequence_length])
one_word = tf.placeholder(tf.int32, [1, 1])
net, lstm = model(x, reuse=False)
writer, writer_lstm = model(one_word, reuse=True)
next_word = tf.nn.softmax(writer.outputs)

# %% [markdown]
# 损失沿时间**求和**，再对批取平均。梯度太大时按比例缩小，免得一步毁掉已经学到的东西。
#
# The loss is **summed** over time and averaged over the batch. A gradient that is too large is scaled down, so that
# one step cannot undo what was learned.

# %%
losses = tf.contrib.legacy_seq2seq.sequence_loss_by_example(
    [net.outputs], [tf.reshape(y_, [-1])], [tf.ones([batch_size * sequence_length])]
)
cost = tf.reduce_sum(losses) / batch_size  # erratum sequence-loss-mean
rate = tf.placeholder(tf.float32, [])
gradients, _ = tf.clip_by_global_norm(tf.gradients(cost, net.all_params), max_grad_norm)
train_op = tf.train.GradientDescentOptimizer(rate).apply_gradients(zip(gradients, net.all_params))
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 困惑度相当于网络在多少个词之间犹豫。LSTM 的状态从一批传到下一批，每轮开始时清零。
#
# Perplexity is the number of words between which the network hesitates. The LSTM's state passes from one batch to
# the next, and starts each epoch at zero.


# %%
def run_epoch(ids: List[int], updates: List[tf.Operation], epoch_rate: float = 0) -> float:
    state, costs = tl.layers.initialize_rnn_state(lstm.initial_state), []
    for x_batch, y_batch in tl.iterate.ptb_iterator(ids, batch_size, sequence_length):
        feed_dict = {x: x_batch, y_: y_batch, lstm.initial_state: state, rate: epoch_rate}
        batch_cost, state, _ = sess.run([cost, lstm.final_state, updates], feed_dict)
        costs.append(batch_cost)
    return np.exp(np.mean(costs) / sequence_length)


# %% [markdown]
# 每次从最可能的 k 个词里抽一个。k = 1 容易原地打转；k 越大越多样，也越不通顺。
#
# Each word is drawn from the k likeliest. With k = 1 the text tends to go in circles; a larger k is more varied,
# and makes less sense.


# %%
def write(top_k: int) -> str:
    typed = split_text(prompt)  # erratum prompt-cleaning
    ids = [vocab.word_to_id(word) for word in typed] or data[:1]
    state = tl.layers.initialize_rnn_state(writer_lstm.initial_state)
    for position in range(len(ids) + n_words - 1):
        feed_dict = {one_word: [[ids[position]]], writer_lstm.initial_state: state}
        chances, state = sess.run([next_word, writer_lstm.final_state], feed_dict)
        if position == len(ids) - 1:
            ids.append(tl.nlp.sample_top(chances[0], top_k=min(top_k, vocab_size)))
    return " ".join(vocab.id_to_word(word_id) for word_id in ids)


# %%
train_curve: Dict[int, float] = {}
valid_curve: Dict[int, float] = {}
for epoch in range(1, n_epoch + 1):
    epoch_rate = learning_rate * rate_decay ** max(epoch - full_rate_epochs, 0)
    train_perplexity = train_curve[epoch] = run_epoch(train_data, [train_op], epoch_rate)
    valid_perplexity = valid_curve[epoch] = run_epoch(valid_data, [])
    print(f"Epoch {epoch}: rate {epoch_rate:.3f}, perplexity {train_perplexity:.1f}, held out {valid_perplexity:.1f}")
    print("   ", write(top_k=5))

# %%
for top_k in (1, 3, 5, 10):
    print(f"Top {top_k}: {write(top_k)}")
tl.files.save_npz(net.all_params, name="model_generate_text.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 只按词频猜、不看上文，困惑度是多少？网络要低于这个数，才算学到了语序。
#
# What perplexity comes of guessing by frequency, blind to the words before? The network has learned word order
# only if it is below that.

# %% tags=["addition"]
from tlbook.datasets.sentences import name_unknown
from tlbook.lessons.pictures import show_curves

name_unknown(split_text(prompt), vocab.vocab)
valid_perplexity = run_epoch(valid_data, [])
counts = np.bincount(train_data, minlength=vocab_size) + 1
frequency_perplexity = np.exp(-np.log(counts[valid_data] / counts.sum()).mean())
curves = {"training perplexity": train_curve, "held-out perplexity": valid_curve}
show_curves("perplexity", {**curves, "by frequency alone": dict.fromkeys(valid_curve, frequency_perplexity)}, "epoch")
