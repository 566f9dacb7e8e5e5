# %% [markdown]
# # 用参数服务器做数据并行 / Data-parallel training on a parameter server
#
# 权重放在参数服务器（ps）上。每个 worker 运行同一份代码：取回权重，用自己那份数据算梯度，再送回去，互不等待。
# 默认在本机启动所有进程；要用多台机器，请看本章的说明页。
#
# The weights live on a parameter server (ps). Every worker runs this same code: it fetches the weights, computes
# gradients on its share of the data and sends them back, waiting for nobody. By default all the processes start on
# this computer; the chapter's page says how to use several.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import Dict, List, Tuple

import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
cluster = None  # "ps=HOST:PORT worker=HOST:PORT,HOST:PORT"; None: 都在本机 / all on this computer
task = "worker:0"  # 本进程是哪一个 / which of those this process is
n_servers = 1  # 这两个用于 tlbook 在本机启动的集群 / these two are for the cluster that tlbook starts
n_workers = 2
n_units = 800
learning_rate = 0.0001
batch_size = 128
n_steps = 20000  # 所有 worker 合计 / of all workers together


# %%
def join_cluster() -> Tuple[Dict[str, List[str]], str, int]:
    """各类进程的地址，以及本进程的类别和序号。Each job's addresses, and this process's job and index."""
    parts = [part.split("=") for part in (cluster or "ps=localhost:2222 worker=localhost:2223").split()]
    hosts = {job: addresses.split(",") for job, addresses in parts}
    if cluster is None:
        tf.train.Server(tf.train.ClusterSpec(hosts), job_name="ps")
    job, index = task.split(":")
    return hosts, job, int(index)


def serve(server: tf.train.Server) -> None:
    server.join()


def open_session(server: tf.train.Server, is_chief: bool) -> tf.Session:
    return tf.train.MonitoredTrainingSession(server.target, is_chief)


# %% tags=["setup"]
# 书中没有：这三个版本会启动本机的其他进程、响应 Ctrl-C、断线重试，并读写检查点。
# Not in the book: these three start the other local processes, hear Ctrl-C, retry a lost connection, and resume.
from tlbook.lessons import cluster as tasks


def join_cluster() -> Tuple[Dict[str, List[str]], str, int]:  # type: ignore[no-redef]
    return tasks.join(cluster, task, n_servers, n_workers)


def serve(server: tf.train.Server) -> None:  # type: ignore[no-redef]
    tasks.serve()


def open_session(server: tf.train.Server, is_chief: bool) -> tf.Session:  # type: ignore[no-redef]
    return tasks.resume(server, hosts, is_chief)


# %% [markdown]
# 每个进程都启动一个 `Server`。参数服务器的工作到此为止，之后只负责应答。0 号 worker 是“主管”。
#
# Every process starts a `Server`. That is all for a parameter server, which from here on only answers. Worker 0 is
# the chief.

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
hosts, job, index = join_cluster()
server = tf.train.Server(tf.train.ClusterSpec(hosts), job_name=job, task_index=index)
if job == "ps":
    serve(server)
is_chief = index == 0

# %% [markdown]
# `replica_device_setter` 把变量放到参数服务器上，其余的计算留在本 worker。
#
# `replica_device_setter` puts the variables on the parameter servers, and leaves the rest with this worker.

# %%
with tf.device(tf.train.replica_device_setter(worker_device=f"/job:worker/task:{index}", cluster=hosts)):
    x = tf.placeholder(tf.float32, shape=[None, 784])
    y_ = tf.placeholder(tf.int64, shape=[None])
    net = tl.layers.InputLayer(x, name="input")
    net = tl.layers.DenseLayer(net, n_units=n_units, act=tf.nn.relu, name="relu1")
    net = tl.layers.DenseLayer(net, n_units=10, name="output")
    cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
    acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
    global_step = tf.train.get_or_create_global_step()
    train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, global_step=global_step)

# %% [markdown]
# 只有主管初始化变量，其他 worker 等它完成。
#
# Only the chief initialises the variables. The other workers wait for that.

# %%
sess = open_session(server, is_chief)

# %%
own_share = np.arange(index, len(X_train), len(hosts["worker"]))
step = first_step = sess.run(global_step)
losses = []
while step < n_steps:
    rows = np.random.choice(own_share, batch_size)
    _, loss, step = sess.run([train_op, cost, global_step], {x: X_train[rows], y_: y_train[rows]})
    losses.append(loss)
    if len(losses) % 200 == 0:
        print(f"Step {step}, {len(losses)} of them by {task}: loss {np.mean(losses[-200:]):.4f}")

# %% tags=["setup"]
# 书中没有：让其他 worker 停下，免得评分时权重还在变。Not in the book: stop the others, so that the weights hold still.
if is_chief:
    tasks.end_training(sess)

# %%
if is_chief:
    test_loss, test_accuracy = sess.run([cost, acc], {x: X_test, y_: y_test})
    print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
    tl.files.save_npz(net.all_params, name="model.npz", sess=sess)
    last_step = sess.run(global_step)
sess.close()

# %% tags=["addition"]
# 书中没有 / Not in the book
from tlbook.lessons.pictures import show_curves

tasks.stop()
if is_chief:
    others_share = 1 - len(losses) / (last_step - first_step) if losses else None
    show_curves("loss", {"loss, mean of the last 20 steps": losses}, "the chief's step", smooth=20)
