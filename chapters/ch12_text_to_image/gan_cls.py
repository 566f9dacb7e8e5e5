# %% [markdown]
# # 由文字生成图片：GAN-CLS / Pictures from text: GAN-CLS
#
# 生成器除了随机数，还拿到一句话的向量。判别器不但要看图片真不真，还要看它与这句话配不配。
#
# Besides its random numbers, the generator gets a sentence's vector. The discriminator judges not only whether a
# picture is real, but whether it fits the sentence.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import functools
from pathlib import Path
from typing import Dict, List

import numpy as np
import scipy.misc
import tensorflow as tf
import tensorlayer as tl
from tensorlayer.layers import BatchNormLayer, Conv2d, DenseLayer, InputLayer, Layer

# %% tags=["parameters"]
pictures = None  # 你自己的文件夹 / a folder of your own; None: Oxford-102
captions = None  # 每张图片一个 NAME.txt / a folder with NAME.txt for each; None: 在图片旁边 / beside them
encoding = "utf-8"  # 它们的编码 / their encoding
sentence = None  # 最后要画的句子 / to draw at the end
train = True  # False: 只用检查点作画 / only draw, from the checkpoint
image_size = 64
n_filters = 64
text_size = 128
text_stddev = 0.02  # 文本编码器初始权重的大小 / of the text encoder's first weights
z_dim = 512
vocab_size = 8000  # 至少 / at least
batch_size = 64
learning_rate = 0.0002
decay_every = 100  # 每这么多轮学习率减半 / epochs, after which the rate is halved
n_encoder_epoch = 50
n_epoch = 600

# %% [markdown]
# 图片和描述按文件名配对。最后一小部分留作检验。
#
# Pictures and captions are paired by their files' names. The last few are held out.

# %% tags=["supplied"]
# 由 tlbook 提供：找到并读取图片和描述。Supplied by tlbook: finding and reading the pictures and captions.
from tlbook.datasets.captions import Example, find_examples
from tlbook.datasets.pictures import read_rgb

examples = find_examples(pictures, captions, encoding)  # erratum caption-order

# %%
n_held_out = min(189, max(2, len(examples) // 10))
training, held_out = examples[:-n_held_out], examples[-n_held_out:]
tl.nlp.create_vocab([words for one in training for words in one.captions], word_counts_output_file="vocab.txt")
vocab = tl.nlp.Vocabulary("vocab.txt")


@functools.lru_cache(10_000)
def thumbnail(path: Path) -> np.ndarray:
    image = read_rgb(path)
    height, width, _ = image.shape
    side = min(height, width)
    top, left = (height - side) // 2, (width - side) // 2
    return scipy.misc.imresize(image[top : top + side, left : left + side], [image_size, image_size])


def as_ids(sentences: List[List[str]]) -> List[List[int]]:
    return tl.prepro.pad_sequences(
        [[*map(vocab.word_to_id, words), vocab.end_id] for words in sentences], padding="post"
    )


# %%
def distort(example: Example) -> np.ndarray:
    image = tl.prepro.flip_axis(thumbnail(example.picture), axis=1, is_random=True)
    image = tl.prepro.rotation(image, rg=16, is_random=True, fill_mode="nearest")
    image = tl.prepro.imresize(image, size=[image_size * 79 // 64] * 2, interp="bilinear")  # erratum contrast-stretch
    return tl.prepro.crop(image, wrg=image_size, hrg=image_size, is_random=True) / np.float32(127.5) - 1


# %% [markdown]
# 四个网络共用的两种构件：带批规范化的卷积，以及残差块。
#
# Two parts serve all four networks: a convolution with batch normalisation, and a residual block.

# %%
w_init, gamma_init = tf.random_normal_initializer(stddev=0.02), tf.random_normal_initializer(1.0, 0.02)
ACTIVATIONS = {"relu": tf.nn.relu, "leaky": lambda x: tl.act.lrelu(x, 0.2), "none": tf.identity}


def conv_norm(net: Layer, width: int, size: int, stride: int, act: str, name: str, is_train: bool = True) -> Layer:
    padding = "VALID" if size == 1 else "SAME"
    net = Conv2d(net, width, (size, size), (stride, stride), padding=padding, W_init=w_init, b_init=None, name=name)
    return BatchNormLayer(
        net, act=ACTIVATIONS[act], is_train=is_train, gamma_init=gamma_init, name=f"{name}/batch_norm"
    )


def residual(start: Layer, act: str, name: str, is_train: bool = True) -> Layer:
    width = int(start.outputs.shape[-1])
    net = conv_norm(start, width // 4, 1, 1, act, f"{name}/conv2d", is_train)
    net = conv_norm(net, width // 4, 3, 1, act, f"{name}/conv2d2", is_train)
    net = conv_norm(net, width, 3, 1, "none", f"{name}/conv2d3", is_train)
    return tl.layers.ElementwiseLayer([start, net], tf.add, act=ACTIVATIONS[act], name=f"{name}/add")


def shrink(images: tf.Tensor, last_act: str, name: str) -> Layer:
    net = InputLayer(images, name=f"{name}input")
    net = Conv2d(net, n_filters, (4, 4), (2, 2), act=ACTIVATIONS["leaky"], W_init=w_init, name=f"{name}h0/conv2d")
    for n, act in enumerate(["leaky", "leaky", last_act], 1):
        net = conv_norm(net, n_filters * 2**n, 4, 2, act, f"{name}h{n}/conv2d")
    return net


# %% [markdown]
# 两个编码器把句子和图片放进同一个空间。
#
# The two encoders put sentences and pictures into one space.


# %%
def encode_text(ids: tf.Tensor) -> tf.Tensor:
    with tf.variable_scope("rnnftxt", reuse=tf.AUTO_REUSE):
        text_init = tf.random_normal_initializer(stddev=text_stddev)
        n_ids = max(vocab_size, vocab.unk_id + 1)  # erratum caption-vocabulary
        net = tl.layers.EmbeddingInputlayer(ids, n_ids, 2 * text_size, E_init=text_init, name="rnn/wordembed")
        net = tl.layers.DynamicRNNLayer(
            net,
            cell_fn=tf.contrib.rnn.BasicLSTMCell,
            n_hidden=text_size,
            initializer=text_init,
            sequence_length=tl.layers.retrieve_seq_length_op2(ids),
            return_last=True,
            name="rnn/dynamic",
        )
    return net.outputs


def encode_picture(images: tf.Tensor) -> tf.Tensor:
    with tf.variable_scope("cnnftxt", reuse=tf.AUTO_REUSE):
        net = tl.layers.FlattenLayer(shrink(images, "leaky", "cnnf/"), name="cnnf/h4/flatten")
        return DenseLayer(net, text_size, W_init=w_init, b_init=None, name="cnnf/h4/embed").outputs


# %%
def generator(z: tf.Tensor, text: tf.Tensor, is_train: bool) -> Layer:
    side = image_size // 16
    with tf.variable_scope("generator", reuse=tf.AUTO_REUSE):
        net = InputLayer(text, name="g_input_txt")
        net = DenseLayer(net, text_size, act=ACTIVATIONS["leaky"], W_init=w_init, name="g_reduce_text/dense")
        net = tl.layers.ConcatLayer([InputLayer(z, name="g_inputz"), net], concat_dim=1, name="g_concat_z_txt")
        net = DenseLayer(net, side * side * 16 * n_filters, W_init=w_init, b_init=None, name="g_h0/dense")
        net = BatchNormLayer(net, is_train=is_train, gamma_init=gamma_init, name="g_h0/batch_norm")
        net = tl.layers.ReshapeLayer(net, [-1, side, side, 16 * n_filters], name="g_h0/reshape")
        net = residual(net, "relu", "g_h1_res", is_train)
        net = tl.layers.UpSampling2dLayer(net, (2, 2), method=1, name="g_h2/upsample2d")  # 1: 最近邻 / nearest
        net = residual(
            conv_norm(net, 8 * n_filters, 3, 1, "none", "g_h2/conv2d", is_train), "relu", "g_h3_res", is_train
        )
        for n, width in [(4, 4 * n_filters), (5, 2 * n_filters)]:
            net = tl.layers.UpSampling2dLayer(net, (2, 2), method=1, name=f"g_h{n}/upsample2d")
            net = conv_norm(net, width, 3, 1, "relu", f"g_h{n}/conv2d", is_train)
        net = tl.layers.UpSampling2dLayer(net, (2, 2), method=1, name="g_ho/upsample2d")
        return Conv2d(net, 3, (3, 3), act=tf.nn.tanh, W_init=w_init, name="g_ho/conv2d")


# %%
def discriminator(images: tf.Tensor, text: tf.Tensor) -> tf.Tensor:
    side = image_size // 16
    with tf.variable_scope("discriminator", reuse=tf.AUTO_REUSE):
        net = residual(shrink(images, "none", "d_"), "leaky", "d_h4_res")
        words = InputLayer(text, name="d_input_txt")
        words = DenseLayer(words, text_size, act=ACTIVATIONS["leaky"], W_init=w_init, name="d_reduce_txt/dense")
        words = tl.layers.ReshapeLayer(words, [-1, 1, 1, text_size], name="d_txt/expand")
        words = tl.layers.TileLayer(words, [1, side, side, 1], name="d_txt/tile")
        net = tl.layers.ConcatLayer([net, words], concat_dim=3, name="d_h3_concat")
        net = conv_norm(net, 8 * n_filters, 1, 1, "leaky", "d_h3/conv2d_2")
        return Conv2d(net, 1, (side, side), (side, side), padding="VALID", W_init=w_init, name="d_ho/conv2d").outputs


# %% [markdown]
# 编码器的目标：配对的图文要比错配的更相似，至少高出 0.2。
#
# The encoders' aim: a true pair has to be more alike than a wrong one, by at least 0.2.

# %%
real, wrong_picture = (tf.placeholder(tf.float32, [None, image_size, image_size, 3]) for _ in range(2))
caption, wrong_caption = (tf.placeholder(tf.int64, [None, None]) for _ in range(2))
z = tf.placeholder(tf.float32, [None, z_dim])
text, wrong_text, seen = encode_text(caption), encode_text(wrong_caption), encode_picture(real)
margin = 0.2 - tl.cost.cosine_similarity(seen, text)
matching_loss = tf.reduce_mean(tf.maximum(0.0, margin + tl.cost.cosine_similarity(seen, wrong_text)))
matching_loss += tf.reduce_mean(
    tf.maximum(0.0, margin + tl.cost.cosine_similarity(encode_picture(wrong_picture), text))
)

# %% [markdown]
# 判别器只接受“真图配对的话”；真图配错的话、假图配对的话都要拒绝。
#
# The discriminator accepts only a real picture with its own sentence. It has to refuse a real picture with a wrong
# sentence, and a made picture with the right one.

# %%
net_g = generator(z, text, is_train=True)
on_made, on_real, on_wrong = (
    discriminator(*pair) for pair in [(net_g.outputs, text), (real, text), (real, wrong_text)]
)
refusals = tl.cost.sigmoid_cross_entropy(on_wrong, tf.zeros_like(on_wrong), name="d_wrong")
refusals += tl.cost.sigmoid_cross_entropy(on_made, tf.zeros_like(on_made), name="d_made")
d_loss = tl.cost.sigmoid_cross_entropy(on_real, tf.ones_like(on_real), name="d_real") + refusals * 0.5
g_loss = tl.cost.sigmoid_cross_entropy(on_made, tf.ones_like(on_made), name="g_made")
sampler = generator(z, text, is_train=False)

# %%
rate = tf.placeholder(tf.float32, [])
encoder_weights = tf.trainable_variables("rnnftxt") + tf.trainable_variables("cnnftxt")
gradients, _ = tf.clip_by_global_norm(tf.gradients(matching_loss, encoder_weights), 10)
encoder_step = tf.train.AdamOptimizer(rate, beta1=0.5).apply_gradients(zip(gradients, encoder_weights))
d_step = tf.train.AdamOptimizer(rate, beta1=0.5).minimize(d_loss, var_list=tf.trainable_variables("discriminator"))
g_step = tf.train.AdamOptimizer(rate, beta1=0.5).minimize(g_loss, var_list=tf.trainable_variables("generator"))
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# “错配”的图片和描述取自别的类别，否则它们可能其实是对的。
#
# The "wrong" pictures and captions come from another class, or they might well be right.


# %%
def next_batch() -> Dict[tf.Tensor, np.ndarray]:
    chosen = [training[index] for index in np.random.randint(len(training), size=batch_size)]
    draws = [training[index] for index in np.random.randint(len(training), size=4 * batch_size)]
    others = [  # erratum wrong-pairs
        next((other for other in draws[n:] if other.group != one.group), draws[n]) for n, one in enumerate(chosen)
    ]
    return {
        real: tl.prepro.threading_data(chosen, distort),
        wrong_picture: tl.prepro.threading_data(others, distort),
        caption: np.array(as_ids([one.captions[np.random.randint(len(one.captions))] for one in chosen])),
        wrong_caption: np.array(as_ids([one.captions[np.random.randint(len(one.captions))] for one in others])),
        z: np.random.normal(size=(batch_size, z_dim)).astype(np.float32),
    }


def draw(words: List[str], count: int = 8) -> np.ndarray:
    """随机数固定，区别只来自句子。From fixed random numbers, so that only the sentence makes a difference."""
    fixed_z = np.random.RandomState(0).normal(size=(count, z_dim))
    return sess.run(sampler.outputs, {z: fixed_z, caption: as_ids([words] * count)})


# %% tags=["setup"]
# 书中没有：不训练时，必须已经有检查点。Not in the book: without training, there has to be a checkpoint.
from tlbook.lessons.checkpoints import require_checkpoint

if not train:
    require_checkpoint()

# %%
tl.files.exists_or_mkdir("samples", verbose=False)
for epoch in range(1, n_epoch + 1 if train else 1):
    for _ in range(max(1, len(training) // batch_size)):
        feed_dict = {**next_batch(), rate: learning_rate * 0.5 ** ((epoch - 1) // decay_every)}
        if epoch <= n_encoder_epoch:
            sess.run(encoder_step, feed_dict)
        d_value, _ = sess.run([d_loss, d_step], feed_dict)
        g_value, _ = sess.run([g_loss, g_step], feed_dict)
    print(f"Epoch {epoch}: discriminator {d_value:.3f}, generator {g_value:.3f}")
    rows = [draw(one.captions[0]) for one in held_out[:8]]
    tl.visualize.save_images(np.concatenate(rows), [len(rows), 8], f"samples/epoch_{epoch:03}.png")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 句子真的起作用了吗？按留出的描述画图，看它是否比别的图片更像描述所属的那一张。瞎画的得分是 0.5。
#
# Does the sentence really steer? Draw each held-out caption, and see whether the result is nearer to that caption's
# own picture than to another. Ignoring the sentence scores 0.5.

# %% tags=["addition"]
from tlbook.datasets.captions import typed_words
from tlbook.datasets.sentences import name_unknown
from tlbook.lessons.evaluation import share_nearer, share_of_right_colour
from tlbook.lessons.pictures import as_bytes, show_rows

drawn = np.concatenate([as_bytes(draw(one.captions[0], count=1)) for one in held_out])
their_own = np.array([thumbnail(one.picture) for one in held_out])
steering, right_colour = share_nearer(drawn, their_own), share_of_right_colour(drawn, their_own)
shown = [typed_words(sentence, vocab.vocab)] if sentence else [one.captions[0] for one in held_out[:5]]
name_unknown([word for words in shown for word in words], vocab.vocab)
show_rows("drawings", {" ".join(words): as_bytes(draw(words)) for words in shown})
