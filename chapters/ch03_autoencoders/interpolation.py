# %% [markdown]
# # 在两个编码之间插值（3.5 节，图 3.10）/ Between two codes (section 3.5, figure 3.10)
#
# 把两个数字编码，沿着两个编码之间的直线走，每一步都解码出来看看。
#
# Encode two digits, walk along the line between their codes, and decode every step.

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
autoencoder = "denoising"  # 或 / or plain
n_hidden = 196
batch_size = 128
n_epoch = 200
print_freq = 10
first_picture = 1
second_picture = 12
n_pictures = 11
l2_weight = 0.01  # 用于 / for plain
learning_rate = 0.0001  # 用于 / for plain

# %% [markdown]
# 先训练上一个示例里的去噪自编码器。`plain` 则是不加噪声、只带 L2 惩罚的自编码器。
#
# First train the denoising autoencoder of the listing before. `plain` is one with no noise, and only an L2 penalty.

# %%
X_train, _, X_val, _, X_test, _ = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, 784], name="x")
net = tl.layers.InputLayer(x, name="input")
if autoencoder == "denoising":
    net = tl.layers.DropoutLayer(net, keep=0.5, name="denoising1")
    encoder = tl.layers.DenseLayer(net, n_units=n_hidden, act=tf.nn.sigmoid, name="sigmoid1")
    recon_layer1 = tl.layers.ReconLayer(encoder, x_recon=x, n_units=784, act=tf.nn.sigmoid, name="recon_layer1")
else:
    encoder = tl.layers.DenseLayer(net, n_units=n_hidden, act=tf.nn.sigmoid, name="sigmoid1")
    recon_layer1 = tl.layers.DenseLayer(encoder, n_units=784, act=tf.nn.sigmoid, name="recon_layer1")
    l2 = tf.contrib.layers.l2_regularizer(l2_weight)
    error = tf.reduce_mean(tf.reduce_sum(tf.squared_difference(recon_layer1.outputs, x), 1))
    cost = error + l2(recon_layer1.all_params[0]) + l2(recon_layer1.all_params[2])
    train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
if autoencoder == "denoising":
    recon_layer1.pretrain(
        sess, x=x, X_train=X_train, X_val=X_val, denoise_name="denoising1",
        n_epoch=n_epoch, batch_size=batch_size, print_freq=print_freq, save=False,
    )  # fmt: skip
else:
    for epoch in range(1, n_epoch + 1):
        for X_batch, _ in tl.iterate.minibatches(X_train, X_train, batch_size, shuffle=True):
            sess.run(train_op, feed_dict={x: X_batch})
        if epoch % print_freq == 0:
            print(f"Epoch {epoch} of {n_epoch}: validation loss {sess.run(cost, feed_dict={x: X_val}):.3f}")

# %% [markdown]
# 保存模型再载入。这样，下面的部分也可以单独写成一个脚本。
#
# Save the model and restore it. What follows could then be a script of its own.

# %%
saver = tf.train.Saver(recon_layer1.all_params)
saver.save(sess, "./model.ckpt")
saver.restore(sess, "./model.ckpt")

# %% [markdown]
# 第二个解码器直接以编码为输入。它是新建的层，必须把训练好的权重赋给它：不赋值会报错，只做初始化则只能解码出噪声。
#
# A second decoder takes codes as its input. It is a new layer, so it has to be given the trained weights:
# without them it stops, and initialised it would only decode noise.

# %%
code = tf.placeholder(tf.float32, shape=[None, n_hidden], name="code")
decoder = tl.layers.InputLayer(code, name="code_input")
decoder = tl.layers.DenseLayer(decoder, n_units=784, act=tf.nn.sigmoid, name="test_recon_layer1")
tl.files.assign_params(sess, sess.run(recon_layer1.all_params[2:]), decoder)  # erratum decoder-weights

# %% [markdown]
# 上面一行在两个编码之间插值；下面一行直接混合像素，作为对照。
#
# The upper row goes between the codes. For comparison, the lower one mixes the pixels themselves.

# %%
ends = X_test[[first_picture, second_picture]]
no_noise = tl.utils.dict_to_one(encoder.all_drop)
first, second = sess.run(encoder.outputs, feed_dict={x: ends, **no_noise})
shares = np.linspace(0, 1, n_pictures)[:, None]
pictures = sess.run(decoder.outputs, feed_dict={code: (1 - shares) * first + shares * second})
blends = (1 - shares) * ends[0] + shares * ends[1]
_, grid = plt.subplots(2, n_pictures, num="interpolation", figsize=(n_pictures, 2))
for axes, picture in zip(grid.flat, [*pictures, *blends]):
    axes.imshow(picture.reshape(28, 28), cmap="gray")
    axes.axis("off")
plt.show()

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 两端的图片应当和第一个解码器给出的一样，并且接近原图。
#
# The two ends should be what the first decoder gives, and close to the digits themselves.

# %% tags=["addition"]
decoder_difference = np.abs(pictures[[0, -1]] - sess.run(recon_layer1.outputs, {x: ends, **no_noise})).max()
end_error = np.square(pictures[[0, -1]] - ends).sum(axis=1).mean()
