# %% [markdown]
# # 稀疏自编码器 / A sparse autoencoder
#
# 用 196 个数重建 784 个像素，并且要求这 196 个数大多接近 0。
#
# Rebuild 784 pixels from 196 numbers, most of which have to be near 0.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import tensorflow as tf
import tensorlayer as tl

from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.evaluation import mean_over
from tlbook.lessons.pictures import show_rows, show_weights

# %% tags=["parameters"]
activation = "sigmoid"  # or relu
n_hidden = 196
l2_weight = 0.01
kl_weight = 5.0  # for sigmoid
target_activation = 0.15  # for sigmoid
l1_weight = 0.001  # for relu
learning_rate = 0.0001
batch_size = 128
n_epoch = 200
print_freq = 10

# %%
X_train, _, X_val, _, X_test, _ = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")

# %%
encode, decode = (tf.nn.sigmoid, tf.nn.sigmoid) if activation == "sigmoid" else (tf.nn.relu, tf.nn.softplus)
encoder = tl.layers.DenseLayer(tl.layers.InputLayer(x, name="input"), n_units=n_hidden, act=encode, name="encoder")
decoder = tl.layers.DenseLayer(encoder, n_units=784, act=decode, name="decoder")

# %% [markdown]
# 损失有三项：重建误差、权重的 L2 惩罚和稀疏惩罚。sigmoid 单元用 KL 散度把平均激活值拉向目标值；
# ReLU 单元的输出没有上限，改用 L1。
#
# The loss has three terms: the reconstruction error, an L2 penalty on the weights, and sparsity. A KL divergence
# pulls each sigmoid unit's mean activation to the target; ReLU units have no upper bound, so they get L1.

# %%
error = tf.reduce_mean(tf.reduce_sum(tf.squared_difference(decoder.outputs, x), 1))
l2 = tf.contrib.layers.l2_regularizer(l2_weight)
mean_activation = tf.reduce_mean(encoder.outputs)
if activation == "sigmoid":
    rho, rho_hat = target_activation, tf.reduce_mean(encoder.outputs, 0)
    sparsity = kl_weight * tf.reduce_sum(rho * tf.log(rho / rho_hat) + (1 - rho) * tf.log((1 - rho) / (1 - rho_hat)))
else:
    sparsity = l1_weight * mean_activation
cost = error + l2(decoder.all_params[0]) + l2(decoder.all_params[2]) + sparsity

# %%
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
for epoch in Checkpoint(sess, may_change=["n_epoch", "print_freq"]).epochs(n_epoch):
    for X_batch, _ in tl.iterate.minibatches(X_train, X_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch})
    if epoch == 1 or epoch % print_freq == 0:
        print(f"Epoch {epoch} of {n_epoch}: validation loss {mean_over(sess, [cost], {x: X_val})[0]:.3f}")
tl.files.save_npz(decoder.all_params, name="model.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 看看重建的效果，以及每个隐层单元学到的笔画。
#
# See the reconstructions, and the stroke that each hidden unit has learned.

# %% tags=["addition"]
test_error, test_activation = mean_over(sess, [error, mean_activation], {x: X_test})
reconstructions = sess.run(decoder.outputs, feed_dict={x: X_test[:10]})
show_rows("reconstructions", {"test digits": X_test[:10], "rebuilt from the code": reconstructions})
show_weights("weights", sess.run(encoder.all_params[0]))
