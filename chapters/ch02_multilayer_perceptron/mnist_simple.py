# %% [markdown]
# # 用 `fit` 训练多层感知器 / A multilayer perceptron, trained by `fit`
#
# 识别手写数字。TensorLayer 的 `fit` 和 `test` 替我们写好了训练和测试的循环。
#
# Recognise handwritten digits. TensorLayer's `fit` and `test` supply the training and test loops.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
learning_rate = 0.0001
batch_size = 500
n_epoch = 500
print_freq = 5

# %% [markdown]
# 每张 28×28 的图片被拉直成 784 个数。`y_` 是正确的数字。
#
# Each 28×28 picture is flattened into 784 numbers. `y_` is the right digit.

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")

# %% [markdown]
# 两个隐层，各 800 个单元。`keep` 是 Dropout **保留**一个值的概率。
#
# Two hidden layers of 800 units. `keep` is the probability that dropout **keeps** a value.

# %%
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DropoutLayer(net, keep=0.8, name="drop1")
net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu1")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop2")
net = tl.layers.DenseLayer(net, n_units=800, act=tf.nn.relu, name="relu2")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop3")
net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")

# %% [markdown]
# 输出层不加 softmax，因为 `cross_entropy` 自己会做。
#
# The output layer has no softmax, because `cross_entropy` applies it.

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
is_right = tf.equal(tf.argmax(net.outputs, 1), y_)
acc = tf.reduce_mean(tf.cast(is_right, tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net.all_params)

# %%
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
net.print_params(details=False)
net.print_layers()

# %%
tl.utils.fit(
    sess, net, train_op, cost, X_train, y_train, x, y_, acc=acc,
    batch_size=batch_size, n_epoch=n_epoch, print_freq=print_freq, X_val=X_val, y_val=y_val, eval_train=False,
)  # fmt: skip

# %%
tl.utils.test(sess, net, acc, X_test, y_test, x, y_, batch_size=None, cost=cost)
tl.files.save_npz(net.all_params, name="model.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 看看网络在测试图片上的回答。答错的用红色标出。
#
# See the network's answers for some test pictures. Wrong ones are red.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_digits

predictions = tl.utils.predict(sess, net, X_test, x, tf.argmax(net.outputs, 1))
test_accuracy = (predictions == y_test).mean()
show_digits("predictions", X_test, predictions, y_test)
