# %% [markdown]
# # DCGAN
#
# 生成器把随机数变成图片，判别器分辨图片是真是假。两者轮流训练，假图片就越来越像真的。
#
# A generator turns random numbers into pictures, and a discriminator tells them from real ones. As the two take
# turns to train, the made pictures come to look real.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import scipy.misc
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
pictures = None  # 你自己的文件夹 / a folder of your own; None: CelebA
image_size = 64
n_filters = 64  # 图片每缩小一半就加倍 / they double with each halving of the picture
z_dim = 100
batch_size = 64
learning_rate = 0.0002
beta1 = 0.5
n_epoch = 25
sample_freq = 500

# %% [markdown]
# 图片用到时才读取。CelebA 取中间 108 像素的脸部，你自己的图片取中间最大的正方形。
#
# Pictures are read as they are needed. Of CelebA the central 108 pixels are taken, which hold the face; of your
# own, the largest central square.

# %% tags=["supplied"]
# 由 tlbook 提供：找到并读取图片。Supplied by tlbook: finding and reading the pictures.
from tlbook.datasets.pictures import find_pictures, read_rgb

files = np.array(tl.files.load_celebA_dataset() if pictures is None else find_pictures(pictures, least=batch_size))


# %%
def central_square(image: np.ndarray) -> np.ndarray:
    height, width, _ = image.shape
    side = min(height, width) if pictures else min(height, width, 108)
    top, left = (height - side) // 2, (width - side) // 2
    return scipy.misc.imresize(image[top : top + side, left : left + side], [image_size, image_size])


def read_batch(paths: np.ndarray) -> np.ndarray:
    squares = [central_square(read_rgb(path)) for path in paths]  # erratum contrast-stretch
    return np.array(squares, np.float32) / 127.5 - 1


# %%
w_init, gamma_init = tf.random_normal_initializer(stddev=0.02), tf.random_normal_initializer(1.0, 0.02)


def generator(z: tf.Tensor, is_train: bool, reuse: bool) -> tl.layers.Layer:
    side = image_size // 16  # erratum dcgan-sizes
    norm = {"act": tf.nn.relu, "is_train": is_train, "gamma_init": gamma_init}
    with tf.variable_scope("generator", reuse=reuse):
        net = tl.layers.InputLayer(z, name="g/in")
        net = tl.layers.DenseLayer(net, side * side * 8 * n_filters, W_init=w_init, name="g/h0/lin")
        net = tl.layers.ReshapeLayer(net, [-1, side, side, 8 * n_filters], name="g/h0/reshape")
        net = tl.layers.BatchNormLayer(net, **norm, name="g/h0/batch_norm")
        for n, width in enumerate([4 * n_filters, 2 * n_filters, n_filters], 1):
            net = tl.layers.DeConv2d(net, width, (5, 5), strides=(2, 2), W_init=w_init, name=f"g/h{n}/decon2d")
            net = tl.layers.BatchNormLayer(net, **norm, name=f"g/h{n}/batch_norm")
        net = tl.layers.DeConv2d(net, 3, (5, 5), strides=(2, 2), act=tf.nn.tanh, W_init=w_init, name="g/h4/decon2d")
    return net


# %%
def leaky_relu(x: tf.Tensor) -> tf.Tensor:
    return tl.act.lrelu(x, 0.2)


def discriminator(images: tf.Tensor, reuse: bool) -> tl.layers.Layer:
    norm = {"act": leaky_relu, "is_train": True, "gamma_init": gamma_init}
    with tf.variable_scope("discriminator", reuse=reuse):
        net = tl.layers.InputLayer(images, name="d/in")
        net = tl.layers.Conv2d(net, n_filters, (5, 5), (2, 2), act=leaky_relu, W_init=w_init, name="d/h0/conv2d")
        for n, width in enumerate([2 * n_filters, 4 * n_filters, 8 * n_filters], 1):
            net = tl.layers.Conv2d(net, width, (5, 5), (2, 2), W_init=w_init, name=f"d/h{n}/conv2d")
            net = tl.layers.BatchNormLayer(net, **norm, name=f"d/h{n}/batch_norm")
        net = tl.layers.FlattenLayer(net, name="d/h4/flatten")
        net = tl.layers.DenseLayer(net, 1, W_init=w_init, name="d/h4/lin_sigmoid")  # sigmoid 在损失里 / in the loss
    return net


# %%
z = tf.placeholder(tf.float32, [None, z_dim], name="z_noise")
real = tf.placeholder(tf.float32, [None, image_size, image_size, 3], name="real_images")
net_g = generator(z, is_train=True, reuse=False)
net_d = discriminator(net_g.outputs, reuse=False)
on_made, on_real = net_d.outputs, discriminator(real, reuse=True).outputs
sampler = generator(z, is_train=False, reuse=True)

# %% [markdown]
# 判别器希望真图得 1、假图得 0；生成器希望假图得 1。每个优化器只更新自己那个网络。
#
# The discriminator wants 1 for real pictures and 0 for made ones; the generator wants 1 for its own. Each optimizer
# updates its own network only.

# %%
d_loss = tl.cost.sigmoid_cross_entropy(on_real, tf.ones_like(on_real), name="d_real")
d_loss += tl.cost.sigmoid_cross_entropy(on_made, tf.zeros_like(on_made), name="d_made")
g_loss = tl.cost.sigmoid_cross_entropy(on_made, tf.ones_like(on_made), name="g_made")
d_step = tf.train.AdamOptimizer(learning_rate, beta1).minimize(d_loss, var_list=tf.trainable_variables("discriminator"))
g_step = tf.train.AdamOptimizer(learning_rate, beta1).minimize(g_loss, var_list=tf.trainable_variables("generator"))
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 判别器每更新一次，生成器更新两次，免得判别器遥遥领先。样图总用同一组随机数，便于看出变化。
#
# The generator takes two steps for each of the discriminator's, which would otherwise run away from it. The samples
# always come from the same random numbers, so that their change shows.

# %%
fixed_z = np.random.RandomState(0).normal(size=(64, z_dim))
tl.files.exists_or_mkdir("samples", verbose=False)
steps_per_epoch = len(files) // batch_size
for epoch in range(1, n_epoch + 1):  # erratum dcgan-resume
    np.random.shuffle(files)
    for index in range(steps_per_epoch):
        noise = np.random.normal(size=(batch_size, z_dim)).astype(np.float32)
        batch = read_batch(files[index * batch_size : (index + 1) * batch_size])
        d_value, _ = sess.run([d_loss, d_step], {z: noise, real: batch})
        for _ in range(2):
            g_value, _ = sess.run([g_loss, g_step], {z: noise})
        step = (epoch - 1) * steps_per_epoch + index + 1
        if step % sample_freq == 0:  # erratum dcgan-sample-losses
            print(f"Epoch {epoch}, step {step}: discriminator {d_value:.3f}, generator {g_value:.3f}")
            tl.visualize.save_images(sess.run(sampler.outputs, {z: fixed_z}), [8, 8], f"samples/step_{step:06}.png")

tl.files.save_npz(net_g.all_params, name="net_g.npz", sess=sess)
tl.files.save_npz(net_d.all_params, name="net_d.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# GAN 的损失说明不了图片的好坏。这里比较真假两组图片缩略图的分布：0 表示相同，1 相当于每次都画“平均脸”。
#
# A GAN's losses say little about its pictures. This compares the distributions of made and real thumbnails: 0 is
# the same, and 1 is no better than drawing the average picture every time.

# %% tags=["addition"]
from tlbook.lessons.evaluation import thumbnail_distance
from tlbook.lessons.pictures import as_bytes, show_grids_over_time, show_rows

made, some_real = sess.run(sampler.outputs, {z: fixed_z}), read_batch(files[:256])
distance = thumbnail_distance(made, some_real)
tl.visualize.save_images(made, [8, 8], "samples/the_latest.png")
show_grids_over_time("samples", "samples")
show_rows("real_and_made", {"real": as_bytes(some_real[:10]), "made": as_bytes(made[:10])})
