# %% [markdown]
# # 去噪自编码器 / A denoising autoencoder
#
# 随机遮住一半像素，却要求重建出完整的图片，网络就只能去学像素之间的关系。
#
# Hide half of the pixels at random and still ask for the whole picture: the network has to learn how pixels
# go together.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import matplotlib.pyplot as plt
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
model = "sigmoid"  # 或 / or relu
batch_size = 128
n_epoch = 200
print_freq = 10

# %%
X_train, _, X_val, _, X_test, _ = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")

# %% [markdown]
# `ReconLayer` 是一个全连接层，自带损失（重建误差、L2 和稀疏惩罚）和学习率为 0.0001 的 Adam。
#
# `ReconLayer` is a dense layer with a loss of its own (reconstruction error, L2 and sparsity), and Adam at 0.0001.

# %%
encode, decode = (tf.nn.sigmoid, tf.nn.sigmoid) if model == "sigmoid" else (tf.nn.relu, tf.nn.softplus)
noisy = tl.layers.DropoutLayer(tl.layers.InputLayer(x, name="input"), keep=0.5, name="denoising1")
encoder = tl.layers.DenseLayer(noisy, n_units=196, act=encode, name=f"{model}1")
recon_layer1 = tl.layers.ReconLayer(encoder, x_recon=x, n_units=784, act=decode, name="recon_layer1")

# %%
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
recon_layer1.pretrain(
    sess, x=x, X_train=X_train, X_val=X_val, denoise_name="denoising1",
    n_epoch=n_epoch, batch_size=batch_size, print_freq=print_freq, save=False,
)  # fmt: skip

# %%
tl.files.save_npz(recon_layer1.all_params, name="model.npz", sess=sess)
tf.train.Saver().save(sess, "./model.ckpt")
tl.visualize.draw_weights(sess.run(encoder.all_params[0])[:, :64], shape=[28, 28], name="weights", fig_idx="weights")
plt.show()

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 给网络看被遮住的测试图片，看它补回了多少。
#
# Show the network test pictures with pixels hidden, and see how much it puts back.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_rows

error = tf.reduce_mean(tf.reduce_sum(tf.squared_difference(recon_layer1.outputs, x), 1))
test_error = sess.run(error, feed_dict={x: X_test, **recon_layer1.all_drop})
hidden, rebuilt = sess.run([noisy.outputs, recon_layer1.outputs], feed_dict={x: X_test[:10], **recon_layer1.all_drop})
show_rows("reconstructions", {"test digits": X_test[:10], "half hidden": hidden, "rebuilt from those": rebuilt})
