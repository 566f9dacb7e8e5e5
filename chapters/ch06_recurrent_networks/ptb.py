# %% [markdown]
# # Penn Treebank 语言模型 / The Penn Treebank language model
#
# 两层 LSTM 预测新闻里的下一个词（Zaremba 等，2014）。默认是小模型，`--preset medium` 和 `large` 更大，并加上 dropout。
#
# Two LSTM layers predict the next word of the news (Zaremba and others, 2014). The default is the small model;
# `--preset medium` and `large` are wider, and add dropout.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import Dict, List

import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
init_scale = 0.1
hidden_size = 200
num_steps = 20
keep_prob = 1.0
batch_size = 20
learning_rate = 1.0
full_rate_epochs = 5  # erratum ptb-rate
rate_decay = 0.5  # 之后每轮 / in each later epoch
max_grad_norm = 5
n_epoch = 13

# %%
train_data, valid_data, test_data, vocab_size = tl.files.load_ptb_dataset()
init = tf.random_uniform_initializer(-init_scale, init_scale)

# %% [markdown]
# dropout 只加在层与层之间，不加在时间步之间，所以不会抹掉 LSTM 的记忆。
#
# Dropout stands between layers and never between time steps, so it does not wipe the LSTM's memory.


# %%
def lstm_layer(net: tl.layers.Layer, n_steps: int, is_last: bool, name: str) -> tl.layers.Layer:
    return tl.layers.RNNLayer(
        net,
        cell_fn=tf.contrib.rnn.BasicLSTMCell,
        cell_init_args={"forget_bias": 0.0},
        n_hidden=hidden_size,
        initializer=init,
        n_steps=n_steps,
        return_seq_2d=is_last,
        name=name,
    )


# %%
class Model:
    """每种批的形状建一个，权重共用。One for each shape of batch; they share their weights."""

    def __init__(self, n_rows: int, n_steps: int, is_train: bool) -> None:
        self.x = tf.placeholder(tf.int32, [n_rows, n_steps])
        self.y_ = tf.placeholder(tf.int32, [n_rows, n_steps])
        with tf.variable_scope("model", reuse=not is_train):
            net = tl.layers.EmbeddingInputlayer(self.x, vocab_size, hidden_size, E_init=init, name="embedding")
            net = tl.layers.DropoutLayer(net, keep=keep_prob, is_fix=True, is_train=is_train, name="drop1")
            net = lower = lstm_layer(net, n_steps, is_last=False, name="basic_lstm_layer1")
            net = tl.layers.DropoutLayer(net, keep=keep_prob, is_fix=True, is_train=is_train, name="drop2")
            net = upper = lstm_layer(net, n_steps, is_last=True, name="basic_lstm_layer2")
            net = tl.layers.DropoutLayer(net, keep=keep_prob, is_fix=True, is_train=is_train, name="drop3")
            net = tl.layers.DenseLayer(net, vocab_size, act=tf.identity, W_init=init, b_init=init, name="output")
        self.initial_state = (lower.initial_state, upper.initial_state)
        self.final_state = (lower.final_state, upper.final_state)
        self.cost = tl.cost.cross_entropy_seq(net.outputs, self.y_, n_rows)  # erratum ptb-test-loss


# %%
training = Model(batch_size, num_steps, is_train=True)
validation = Model(batch_size, num_steps, is_train=False)
test = Model(1, 1, is_train=False)

# %%
rate = tf.placeholder(tf.float32, [])
weights = tf.trainable_variables()
gradients, _ = tf.clip_by_global_norm(tf.gradients(training.cost, weights), max_grad_norm)
train_op = tf.train.GradientDescentOptimizer(rate).apply_gradients(zip(gradients, weights))
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 把文本过一遍，返回困惑度。两层的状态都从一批传到下一批。
#
# One pass over a text, which returns its perplexity. Both layers' states pass from one batch to the next.


# %%
def run_epoch(model: Model, ids: List[int], updates: List[tf.Operation], epoch_rate: float = 0) -> float:
    n_rows, n_steps = model.x.shape.as_list()
    state, costs = sess.run(model.initial_state), []
    for x_batch, y_batch in tl.iterate.ptb_iterator(ids, n_rows, n_steps):
        feed_dict = {model.x: x_batch, model.y_: y_batch, model.initial_state: state, rate: epoch_rate}
        batch_cost, state, _ = sess.run([model.cost, model.final_state, updates], feed_dict)
        costs.append(batch_cost)
    return np.exp(np.mean(costs) / n_steps)


# %%
train_curve: Dict[int, float] = {}
valid_curve: Dict[int, float] = {}
for epoch in range(1, n_epoch + 1):
    epoch_rate = learning_rate * rate_decay ** max(epoch - full_rate_epochs, 0)
    train_perplexity = train_curve[epoch] = run_epoch(training, train_data, [train_op], epoch_rate)
    valid_perplexity = valid_curve[epoch] = run_epoch(validation, valid_data, [])
    print(f"Epoch {epoch}: rate {epoch_rate:.3f}, perplexity {train_perplexity:.1f}, validation {valid_perplexity:.1f}")

# %%
test_perplexity = run_epoch(test, test_data, [])
print(f"Test perplexity {test_perplexity:.1f}")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 两条曲线分开的地方，就是网络开始背诵训练文本的地方。
#
# Where the two curves part, the network has begun to learn its training text by heart.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_curves

counts = np.bincount(train_data)
frequency_perplexity = np.exp(-np.log(counts[test_data] / counts.sum()).mean())  # of guessing by frequency alone
show_curves("perplexity", {"training perplexity": train_curve, "validation perplexity": valid_curve}, "epoch")
