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
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.lessons import cluster as tasks
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.evaluation import mean_over
from tlbook.lessons.pictures import show_curves

# %% tags=["parameters"]
cluster = None  # "ps=HOST:PORT worker=HOST:PORT,HOST:PORT"; None: processes on this computer
task = "worker:0"  # which of those this process is
n_servers = 1  # these two, with no cluster
n_workers = 2
n_units = 800
learning_rate = 0.0001
batch_size = 128
n_steps = 20000  # of all workers together

# %% [markdown]
# 每个进程都启动一个 `Server`。参数服务器的工作到此为止，之后只负责应答。0 号 worker 是“主管”。
#
# Every process starts a `Server`. That is all for a parameter server, which from here on only answers. Worker 0 is
# the chief.

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
hosts, job, index = tasks.join(cluster, task, n_servers, n_workers)
server = tf.train.Server(tf.train.ClusterSpec(hosts), job_name=job, task_index=index)
if job == "ps":
    tasks.serve()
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
# 只有主管初始化变量、读写检查点。连接出错时，这个会话会自己重试。
#
# Only the chief initialises the variables, and reads and writes the checkpoint. When the connection fails, this
# session tries again by itself.

# %%
sess = tasks.open_session(server, hosts)
checkpoint = Checkpoint(sess, may_change=["cluster", "n_servers", "n_workers", "n_steps"])
if is_chief:
    checkpoint.resume()
tasks.prepare_variables(sess, is_chief)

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
    if is_chief and checkpoint.is_due:
        checkpoint.save()

# %%
if is_chief:
    sess.keep_weights()  # another worker may still be in its last step
    checkpoint.save()
    test_loss, test_accuracy = mean_over(sess, [cost, acc], {x: X_test, y_: y_test})
    others_share = 1 - len(losses) / (sess.run(global_step) - first_step) if losses else None
    tl.files.save_npz(net.all_params, name="model.npz", sess=sess)
    show_curves("loss", {"loss, mean of the last 20 steps": losses}, "the chief's step", smooth=20)
sess.close()
tasks.stop()
