# %% [markdown]
# # 堆栈式去噪自编码器 / A stacked denoising autoencoder
#
# 先不用标签，把每个隐层当作自编码器逐层预训练；再用标签微调整个网络。
#
# First pretrain each hidden layer as an autoencoder, without labels. Then fine-tune the whole network with them.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
model = "sigmoid"  # 或 / or relu
learning_rate = 0.0001
batch_size = 128
n_pretrain_epoch = 100
n_epoch = 200
print_freq = 10

# %%
X_train, y_train, X_val, y_val, X_test, y_test = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
y_ = tf.placeholder(tf.int64, shape=[None], name="y_")
encode, decode = (tf.nn.sigmoid, tf.nn.sigmoid) if model == "sigmoid" else (tf.nn.relu, tf.nn.softplus)

# %%
inputs = tl.layers.InputLayer(x, name="input")
net = tl.layers.DropoutLayer(inputs, keep=0.5, name="denoising1")
net = tl.layers.DropoutLayer(net, keep=0.8, name="drop1")
net = tl.layers.DenseLayer(net, n_units=800, act=encode, name=f"{model}1")
recon_layer1 = tl.layers.ReconLayer(net, x_recon=x, n_units=784, act=decode, name="recon_layer1")

# %% [markdown]
# 第二层要从带噪声的输入重建第一层的**干净**输出，所以用同一组权重再算一遍不带噪声的第一层。
#
# The second layer has to rebuild the first layer's **clean** output from a noisy one. So the first layer is
# computed again, with the same weights and no noise.

# %%
with tf.variable_scope(tf.get_variable_scope(), reuse=True):
    clean = tl.layers.DenseLayer(inputs, n_units=800, act=encode, name=f"{model}1")  # erratum stacked-denoising
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop2")
net = tl.layers.DenseLayer(net, n_units=800, act=encode, name=f"{model}2")
recon_layer2 = tl.layers.ReconLayer(net, x_recon=clean.outputs, n_units=800, act=decode, name="recon_layer2")
net = tl.layers.DropoutLayer(net, keep=0.5, name="drop3")
net = tl.layers.DenseLayer(net, n_units=10, act=tf.identity, name="output")

# %%
cost = tl.cost.cross_entropy(net.outputs, y_, name="cost")
acc = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(net.outputs, 1), y_), tf.float32))
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost, var_list=net.all_params)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 预训练时只打开 `denoising1`；微调时正好相反，关掉它，打开其余的 Dropout。
#
# Pretraining has only `denoising1` on. Fine-tuning is the reverse: that is off, and the other dropouts are on.

# %%
recon_layer1.pretrain(
    sess, x=x, X_train=X_train, X_val=X_val, denoise_name="denoising1",
    n_epoch=n_pretrain_epoch, batch_size=batch_size, print_freq=print_freq, save=False,
)  # fmt: skip

# %%
recon_layer2.pretrain(
    sess, x=x, X_train=X_train, X_val=X_val, denoise_name="denoising1",
    n_epoch=n_pretrain_epoch, batch_size=batch_size, print_freq=print_freq, save=False,
)  # fmt: skip

# %%
no_dropout = tl.utils.dict_to_one(net.all_drop)
all_but_noise = {**net.all_drop, tl.layers.LayersConfig.set_keep["denoising1"]: 1}


def evaluate(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """平均损失和准确率。The mean loss and accuracy."""
    total = np.zeros(2)
    for start in range(0, len(labels), batch_size):  # erratum partial-batch
        X_batch, y_batch = images[start : start + batch_size], labels[start : start + batch_size]
        scores = sess.run([cost, acc], feed_dict={x: X_batch, y_: y_batch, **no_dropout})
        total += len(y_batch) * np.array(scores)
    return total / len(labels)


# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, y_batch in tl.iterate.minibatches(X_train, y_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch, y_: y_batch, **all_but_noise})
    if epoch == 1 or epoch % print_freq == 0:
        val_loss, val_accuracy = evaluate(X_val, y_val)
        print(f"Epoch {epoch} of {n_epoch}: validation loss {val_loss:.4f}, accuracy {val_accuracy:.4f}")

# %%
test_loss, test_accuracy = evaluate(X_test, y_test)
print(f"Test loss {test_loss:.4f}, accuracy {test_accuracy:.4f}")
tl.files.save_npz(net.all_params, name="model.npz", sess=sess)
tf.train.Saver().save(sess, "./model.ckpt")
tl.visualize.draw_weights(sess.run(net.all_params[0])[:, :64], shape=[28, 28], name="weights", fig_idx="weights")
plt.show()
