# %% [markdown]
# # 把表分到多个参数服务器上（书中没有） / The tables on several parameter servers (not in the book)
#
# 模型与 `appendix/click_model` 相同，集群的用法与 `ch09/parameter_server` 相同。每张表按行切开，每个服务器存一段；
# worker 每一步只取回用到的那几行。
#
# The model is that of `appendix/click_model`, and the cluster works as in `ch09/parameter_server`. Each table is cut
# into ranges of rows, one for each server, and a worker fetches only the rows that its batch needs.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import tensorflow as tf
import tensorlayer as tl

from tlbook import slots
from tlbook.lessons import cluster as tasks
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.clicks import Clicks, show_roc
from tlbook.lessons.optimizers import make_optimizer
from tlbook.slots.layers import Inputs, PooledEmbeddingLayer, read_tables

# %% tags=["parameters"]
cluster = None  # "ps=HOST:PORT,HOST:PORT worker=HOST:PORT,HOST:PORT"; None: processes on this computer
task = "worker:0"  # which of those this process is
n_servers = 2  # these two, with no cluster
n_workers = 2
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

# %%
is_worker = not task.startswith("ps")
if is_worker:
    clicks = Clicks(log, field_names, field_sizes, skip_bad_rows=skip_bad_rows, **log_settings)
    dump = slots.Dump(clicks.features, dump_format, slot_ids)
hosts, job, index = tasks.join(cluster, task, n_servers, n_workers)
server = tf.train.Server(tf.train.ClusterSpec(hosts), job_name=job, task_index=index)
if not is_worker:
    tasks.serve()
is_chief = index == 0

# %% [markdown]
# `replica_device_setter` 把变量轮流分给各个服务器，所以每张表的几段会落在不同的服务器上。
#
# `replica_device_setter` deals the variables out to the servers in turn, so a table's shards land on different ones.

# %%
with tf.device(tf.train.replica_device_setter(worker_device=f"/job:worker/task:{index}", cluster=hosts)):
    inputs = Inputs(clicks.fields)
    pooled = [
        PooledEmbeddingLayer(inputs[field.name], 1 + embedding_size, name=f"field{n}", n_shards=len(hosts["ps"]))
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
    global_step = tf.train.get_or_create_global_step()
    train_op = make_optimizer(optimizer, learning_rate, usual_times=0.6).minimize(cost, global_step)
    epochs = tasks.WorkerEpochs(index, len(hosts["worker"]), n_epoch)

# %%
sess = tasks.open_session(server, hosts)
free = ["cluster", "log", "dump_format", "slot_ids", "n_epoch"]
checkpoint = Checkpoint(sess, data=(clicks.identity, [len(hosts[job]) for job in tasks.JOBS]), may_change=free)
if is_chief:
    checkpoint.resume()
tasks.prepare_variables(sess, is_chief)

# %%
for epoch in epochs.remaining(sess):
    print(f"{task}, epoch {epoch}")
    for batch in clicks.training_batches(batch_size, index, len(hosts["worker"])):
        sess.run(train_op, inputs.feed(batch))
        if is_chief and checkpoint.is_due:
            checkpoint.save()

# %% [markdown]
# 主管等其他 worker 结束，让仍在训练的停下，再从所有服务器收齐各段，导出整张表。
# 某个 worker 中途退出时，主管会说明情况，照常保存。
#
# The chief waits for the other workers, stops any that still train, gathers the shards from all the servers, and dumps
# the whole. If a worker has died, it says so, and saves all the same.

# %%
if is_chief:
    epochs.wait_for_all(sess, global_step, checkpoint)
    scores, best, counts = clicks.score(lambda batch: sess.run(logits, inputs.feed(batch)))
    auc, log_loss = scores.auc, scores.log_loss
    best_auc, auc_gap = (best.auc, best.auc - auc) if best else (None, None)
    show_roc("roc", scores, best)
    dump.save(read_tables(sess, pooled), counts)
    tl.files.save_npz(net.all_params, name="dense_layers.npz", sess=sess)
sess.close()
tasks.stop()
