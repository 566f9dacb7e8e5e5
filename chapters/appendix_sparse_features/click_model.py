# %% [markdown]
# # 用稀疏特征预测点击（书中没有） / Predicting clicks from sparse features (not in the book)
#
# 第 5 章的词向量表，在文本之外最常见的用途是点击率预估：每个特征编号对应表里的一行。
#
# Outside text, chapter 5's table of vectors mostly serves to predict clicks: each feature's id has a row in it.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import slots
from tlbook.lessons.clicks import Clicks, show_roc
from tlbook.lessons.optimizers import make_optimizer
from tlbook.slots.layers import Inputs, PooledEmbeddingLayer, assign_tables, read_tables

# %% tags=["parameters"]
log = None  # your own: a file or a folder, plain or gzipped; None: a generated one
field_names = ["features", "ids_1", "ids_2", "ids_3"]  # a sparse float vector, and then sequences of ids
field_sizes = [55314, 3, 450, 110]  # each takes that many slots, after the one before
log_settings = {"views_column": 1, "click_column": 2, "items_column": 15}  # and any other of slots.ClickLog's
skip_bad_rows = False
dump_format = "named"  # or integer_slots, as parameter-server tools want it
slot_ids = None  # for that: an integer for each name
embedding_size = 8
optimizer = "adagrad"  # or another of chapter 5's
learning_rate = None  # None: a rate that suits the optimizer
batch_size = 128
n_epoch = 2

# %% [markdown]
# 导出格式现在就检查，免得训练完才发现字段名不合要求。
#
# The dump's form is checked now, and not after the training has been done.

# %%
clicks = Clicks(log, field_names, field_sizes, skip_bad_rows=skip_bad_rows, **log_settings)
dump = slots.Dump(clicks.features, dump_format, slot_ids)

# %% [markdown]
# 宽深模型：每一行的第一个数直接加到得分上（宽），其余的送进一个小网络（深），由它学习字段之间的相互作用。
#
# Wide and deep: each row's first number adds straight to the score (wide). The rest go to a small network (deep),
# which learns how the fields act together.

# %%
inputs = Inputs(clicks.fields)
pooled = [
    PooledEmbeddingLayer(inputs[field.name], 1 + embedding_size, name=f"field{n}")
    for n, field in enumerate(clicks.features)
]
wide = tf.add_n([layer.outputs[:, 0] for layer in pooled])
net = tl.layers.InputLayer(tf.concat([layer.outputs[:, 1:] for layer in pooled], axis=1), name="vectors")
net = tl.layers.DenseLayer(
    net,
    32,
    act=tf.nn.relu,
    W_init=tf.random_normal_initializer(stddev=0.5),
    b_init=tf.constant_initializer(0.1),
    name="relu1",
)
net = tl.layers.DenseLayer(net, 1, name="deep")
logits = wide + net.outputs[:, 0]
cost = tl.cost.sigmoid_cross_entropy(logits, tf.cast(inputs["click"], tf.float32), name="cost")

# %%
train_op = make_optimizer(optimizer, learning_rate, usual_times=0.6).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
for epoch in range(1, n_epoch + 1):
    total, n_steps = 0.0, 0
    for batch in clicks.training_batches(batch_size):
        total, n_steps = total + sess.run([cost, train_op], inputs.feed(batch))[0], n_steps + 1
    print(f"Epoch {epoch}: log loss {total / max(n_steps, 1):.4f}")

# %% [markdown]
# 按内容留出十分之一的行用来评分。AUC 是被点击的行排在未被点击的行前面的概率。
# 然后导出出现过的每一行，连同它的字段和计数。
#
# A tenth of the rows, chosen by their content, was held out to score. The AUC is the chance that a clicked row ranks
# above an unclicked one. Then every row of the tables that was seen is dumped, with its field and its counts.

# %%
scores, best, counts = clicks.score(lambda batch: sess.run(logits, inputs.feed(batch)))
auc, log_loss = scores.auc, scores.log_loss
best_auc, auc_gap = (best.auc, best.auc - auc) if best else (None, None)
show_roc("roc", scores, best)
dump.save(read_tables(sess, pooled), counts)
tl.files.save_npz(net.all_params, name="dense_layers.npz", sess=sess)

# %% [markdown]
# 清空所有权重，再从文件载入，预测应当分毫不差。
#
# Wipe the weights and load them from the files. The predictions have to be the very same.

# %% tags=["addition"]
some_rows = inputs.feed(next(iter(clicks.log)))
before = sess.run(logits, some_rows)
tl.layers.initialize_global_variables(sess)
assign_tables(sess, pooled, dump.load({layer.field.name: layer.width for layer in pooled}))
tl.files.load_and_assign_npz(sess, "dense_layers.npz", net)
reloaded_difference = np.abs(sess.run(logits, some_rows) - before).max()
