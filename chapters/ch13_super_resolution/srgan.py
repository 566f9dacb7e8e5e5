# %% [markdown]
# # 超分辨率：SRGAN / Super-resolution: SRGAN
#
# 把图片放大四倍。生成器先学着逐像素地还原，得到的图片准确却模糊；再与判别器对抗，补上看起来真实的细节。
#
# Enlarge a picture four times. The generator first learns to restore it pixel by pixel, which is accurate and
# blurred. Then it trains against a discriminator, and adds detail that looks real.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import Dict, List, Tuple

import numpy as np
import tensorflow as tf
import tensorlayer as tl
from tensorlayer.layers import BatchNormLayer, Conv2d, ElementwiseLayer, InputLayer, Layer

# %% tags=["parameters"]
pictures = None  # 用来训练的照片 / a folder of photographs to train on; None: DIV2K
upscale = None  # 最后要放大的图片或文件夹 / a picture or a folder to enlarge at the end
generator_weights = None  # 训练好的 g_srgan.npz，代替训练 / a trained one, in place of training
vgg_weights = "keras"  # 同第 10 章 / as in chapter 10
crop_size = 384
n_filters = 64
n_blocks = 16
d_filters = 64  # 属于判别器 / the discriminator's
batch_size = 16
steps_per_epoch = 50
learning_rate = 0.0001
n_pixel_epoch = 100
n_epoch = 2000
decay_every = 1000  # 第二阶段每这么多轮，学习率降到十分之一 / epochs, after which the rate falls to a tenth

# %% tags=["supplied"]
# 由 tlbook 提供：找到照片，读取权重。Supplied by tlbook: finding the photographs, and reading the weights.
from tlbook.datasets.pictures import find_pictures
from tlbook.lessons import pretrained, upscaling

to_upscale: list = find_pictures(upscale) if upscale else []
if generator_weights is None:
    training, held_out = upscaling.find_photographs(pictures, crop_size)
    vgg = pretrained.load("vgg19", vgg_weights, keras_file="vgg19_features").for_bgr()
else:
    trained = pretrained.Weights(generator_weights, tl.files.load_npz(name=generator_weights))  # erratum srgan-weights

# %%
w_init, gamma_init = tf.random_normal_initializer(stddev=0.02), tf.random_normal_initializer(1.0, 0.02)
ACTIVATIONS = {"relu": tf.nn.relu, "leaky": lambda x: tl.act.lrelu(x, 0.2), "none": tf.identity}


def conv_norm(net: Layer, width: int, size: int, stride: int, act: str, name: str, is_train: bool = True) -> Layer:
    net = Conv2d(net, width, (size, size), (stride, stride), W_init=w_init, b_init=None, name=name)
    return BatchNormLayer(net, act=ACTIVATIONS[act], is_train=is_train, gamma_init=gamma_init, name=f"{name}/bn")


# %% [markdown]
# 生成器大部分时间在小图上工作。最后，`SubpixelConv2d` 两次把每四个通道排成 2×2 个像素。
#
# The generator does most of its work on the small picture. At the end, `SubpixelConv2d` twice lays every four
# channels out as 2×2 pixels.


# %%
def generator(small: tf.Tensor, is_train: bool) -> Layer:
    with tf.variable_scope("SRGAN_g", reuse=tf.AUTO_REUSE):
        net = InputLayer(small, name="in")
        net = first = Conv2d(net, n_filters, (3, 3), act=tf.nn.relu, W_init=w_init, name="n64s1/c")
        for n in range(n_blocks):
            change = conv_norm(net, n_filters, 3, 1, "relu", f"n64s1/c1/{n}", is_train)
            change = conv_norm(change, n_filters, 3, 1, "none", f"n64s1/c2/{n}", is_train)
            net = ElementwiseLayer([net, change], tf.add, name=f"b_residual_add/{n}")
        net = conv_norm(net, n_filters, 3, 1, "none", "n64s1/c/m", is_train)
        net = ElementwiseLayer([net, first], tf.add, name="add3")
        for n in (1, 2):
            net = Conv2d(net, 4 * n_filters, (3, 3), W_init=w_init, name=f"n256s1/{n}")
            net = tl.layers.SubpixelConv2d(net, scale=2, act=tf.nn.relu, name=f"pixelshufflerx2/{n}")
        return Conv2d(net, 3, (1, 1), act=tf.nn.tanh, W_init=w_init, name="out")


# %%
def discriminator(images: tf.Tensor) -> tf.Tensor:
    with tf.variable_scope("SRGAN_d", reuse=tf.AUTO_REUSE):
        net = InputLayer(images, name="input/images")
        net = Conv2d(net, d_filters, (4, 4), (2, 2), act=ACTIVATIONS["leaky"], W_init=w_init, name="h0/c")
        for n in range(1, 6):
            net = conv_norm(net, d_filters * 2**n, 4, 2, "leaky", f"h{n}/c")
        net = conv_norm(net, 16 * d_filters, 1, 1, "leaky", "h6/c")
        start = conv_norm(net, 8 * d_filters, 1, 1, "none", "h7/c")
        net = conv_norm(start, 2 * d_filters, 1, 1, "leaky", "res/c")
        net = conv_norm(net, 2 * d_filters, 3, 1, "leaky", "res/c2")
        net = conv_norm(net, 8 * d_filters, 3, 1, "none", "res/c3")
        net = ElementwiseLayer([start, net], tf.add, act=ACTIVATIONS["leaky"], name="res/add")
        net = tl.layers.FlattenLayer(net, name="ho/flatten")
        return tl.layers.DenseLayer(net, 1, W_init=w_init, name="ho/dense").outputs


# %% [markdown]
# 感知损失不比像素，而是比 VGG19 在两张图片里看到的东西。VGG19 本身不参加训练。
#
# The perceptual loss compares not pixels, but what VGG19 sees in the two pictures. VGG19 itself is not trained.


# %%
def features(images: tf.Tensor) -> Layer:
    resized = tf.image.resize_images(images, [vgg.image_size] * 2)
    with tf.variable_scope("VGG19", reuse=tf.AUTO_REUSE):
        net = InputLayer(tf.reverse((resized + 1) / 2 * 255 - vgg.mean, axis=[3]), name="input")
        for block, n_layers in enumerate([2, 2, 4, 4], 1):
            for n in range(1, n_layers + 1):
                net = Conv2d(net, vgg.n_filters * 2 ** (block - 1), (3, 3), act=tf.nn.relu, name=f"conv{block}_{n}")
            net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), name=f"pool{block}")
    return net


# %% [markdown]
# 生成器建两遍，权重共用。用来放大的那一份不限图片大小。
#
# The generator is built twice, with shared weights. The copy that enlarges takes any size.

# %%
small = tf.placeholder(tf.float32, [None, crop_size // 4, crop_size // 4, 3])
large = tf.placeholder(tf.float32, [None, crop_size, crop_size, 3])
any_size = tf.placeholder(tf.float32, [1, None, None, 3])
net_g, net_test = generator(small, is_train=True), generator(any_size, is_train=False)
sess = tf.InteractiveSession()


def shapes_of(net: Layer) -> Dict[str, List[int]]:
    return {variable.op.name: variable.shape.as_list() for variable in net.all_params}


# %%
if generator_weights is None:
    on_real, on_made = discriminator(large), discriminator(net_g.outputs)
    in_real, in_made = features(large), features(net_g.outputs)
    d_loss = tl.cost.sigmoid_cross_entropy(on_real, tf.ones_like(on_real), name="d_real")
    d_loss += tl.cost.sigmoid_cross_entropy(on_made, tf.zeros_like(on_made), name="d_made")
    pixel_loss = tl.cost.mean_squared_error(net_g.outputs, large, is_mean=True)
    g_loss = pixel_loss + 2e-6 * tl.cost.mean_squared_error(in_made.outputs, in_real.outputs, is_mean=True)
    g_loss += 1e-3 * tl.cost.sigmoid_cross_entropy(on_made, tf.ones_like(on_made), name="g_made")

    rate = tf.placeholder(tf.float32, [])
    pixel_step = tf.train.AdamOptimizer(rate).minimize(pixel_loss, var_list=tf.trainable_variables("SRGAN_g"))
    g_step = tf.train.AdamOptimizer(rate).minimize(g_loss, var_list=tf.trainable_variables("SRGAN_g"))
    d_step = tf.train.AdamOptimizer(rate).minimize(d_loss, var_list=tf.trainable_variables("SRGAN_d"))
    tl.layers.initialize_global_variables(sess)
    tl.files.assign_params(sess, vgg.fitted_to(shapes_of(in_real), is_whole=False), in_real)
else:
    tl.files.assign_params(sess, trained.fitted_to(shapes_of(net_g)), net_g)


# %%
def next_batch() -> Dict[tf.Tensor, np.ndarray]:
    chosen = np.random.randint(len(training), size=batch_size)
    photographs = [upscaling.read_array(training[index], crop_size) for index in chosen]
    crops = tl.prepro.threading_data(photographs, tl.prepro.crop, wrg=crop_size, hrg=crop_size, is_random=True)
    shrunk = tl.prepro.threading_data(crops, tl.prepro.imresize, size=[crop_size // 4] * 2)  # erratum srgan-crops
    return {small: shrunk / np.float32(127.5) - 1, large: crops / np.float32(127.5) - 1}


# %%
def run_epoch(updates: List[Tuple[tf.Tensor, tf.Operation]], epoch_rate: float) -> np.ndarray:
    """各个损失的平均值。每一批上轮流更新。Each loss's mean. The updates take turns on each batch."""
    losses = []
    for _ in range(steps_per_epoch):
        feed_dict = {**next_batch(), rate: epoch_rate}
        losses.append([sess.run(update, feed_dict)[0] for update in updates])
    return np.mean(losses, axis=0)


# %%
if generator_weights is None:
    for pixel_epoch in range(1, n_pixel_epoch + 1):
        [pixel_value] = run_epoch([(pixel_loss, pixel_step)], learning_rate)
        print(f"Pixel epoch {pixel_epoch}: squared error {pixel_value:.5f}")

# %% [markdown]
# 书中没有：在留出的照片上与双三次插值比较。大图分块放大，块与块之间留出网络看得到的重叠，所以没有接缝。
#
# Not in the book: compare with bicubic interpolation on the held-out photographs. A large picture is enlarged in
# tiles, which overlap as far as the network can see, and so leave no seams.


# %% tags=["addition"]
def enlarge(picture: np.ndarray) -> np.ndarray:
    return upscaling.in_tiles(picture, lambda tile: sess.run(net_test.outputs, {any_size: [tile]})[0], 2 * n_blocks + 4)


def report(when: str) -> np.ndarray:
    (psnr, ssim), (bicubic_psnr, bicubic_ssim) = scores = upscaling.scores(held_out, enlarge)
    print(f"{when}: PSNR {psnr:.2f} dB, SSIM {ssim:.3f}; bicubic has {bicubic_psnr:.2f} dB, {bicubic_ssim:.3f}")
    return scores


if generator_weights is None:
    report("Before this run's adversarial epochs")

# %% [markdown]
# 第二阶段通常会让 PSNR 略降：编出来的细节更顺眼，却不一定在原来的位置上。
#
# The second phase usually lowers the PSNR a little: invented detail looks better, but need not lie where the real
# detail did.

# %%
if generator_weights is None:
    for epoch in range(1, n_epoch + 1):
        epoch_rate = learning_rate * 0.1 ** ((epoch - 1) // decay_every)
        d_value, g_value = run_epoch([(d_loss, d_step), (g_loss, g_step)], epoch_rate)
        print(f"Epoch {epoch}: discriminator {d_value:.3f}, generator {g_value:.5f}")
    tl.files.save_npz(net_g.all_params, name="g_srgan.npz", sess=sess)
    enlarged = sess.run(net_test.outputs, {any_size: next_batch()[small][:1]})
    tl.visualize.save_image(np.uint8((enlarged[0] + 1) * 127.5), "enlarged_crop.png")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 再比较一次，然后放大你自己的图片。
#
# Compare once more, and then enlarge your own pictures.

# %% tags=["addition"]
if generator_weights is None:
    (psnr, ssim), (bicubic_psnr, bicubic_ssim) = report("At the end")
    upscaling.show_comparison("comparison", held_out[:2], enlarge)
upscaling.upscale_files(to_upscale, enlarge)
