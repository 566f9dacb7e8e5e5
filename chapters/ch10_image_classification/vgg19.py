# %% [markdown]
# # 用 VGG19 识别图片 / Naming pictures with VGG19
#
# 比 VGG16 多三个卷积层。第 13 章会用它来判断两张图片看起来像不像。
#
# It has three more convolutions than VGG16. Chapter 13 uses it to judge whether two pictures look alike.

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
pictures = None  # 你自己的图片或文件夹 / a picture or a folder of your own; None: 示例 / examples
weights = "keras"  # 或一个文件，如书中的 / or a file, such as the book's vgg19.npy

# %% [markdown]
# 书中的这组权重来自 Caffe，通道顺序是蓝、绿、红。顺序弄反了不会报错，只是认得差一些。
#
# The book's weights for it come from Caffe, whose channels go blue, green, red. The wrong order raises no error;
# it only makes the answers worse.

# %% tags=["supplied"]
# 由 tlbook 提供：读取权重和图片。Supplied by tlbook: reading the weights and the pictures.
from tlbook.datasets.pictures import read_rgb
from tlbook.lessons import pretrained
from tlbook.lessons.pretrained.naming import to_classify

loaded = pretrained.load("vgg19", weights).for_bgr()
files = to_classify(pictures, loaded)

# %%
x = tf.placeholder(tf.float32, [None, loaded.image_size, loaded.image_size, 3])  # RGB, 0–1
net = tl.layers.InputLayer(tf.reverse(x * 255 - loaded.mean, axis=[3]), name="input")
for block, (n_layers, widening) in enumerate([(2, 1), (2, 2), (4, 4), (4, 8), (4, 8)], 1):
    for n in range(1, n_layers + 1):
        net = tl.layers.Conv2d(net, widening * loaded.n_filters, (3, 3), act=tf.nn.relu, name=f"conv{block}_{n}")
    net = tl.layers.MaxPool2d(net, (2, 2), (2, 2), padding="SAME", name=f"pool{block}")
net = tl.layers.FlattenLayer(net, name="flatten")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc6")
net = tl.layers.DenseLayer(net, loaded.n_units, act=tf.nn.relu, name="fc7")
net = tl.layers.DenseLayer(net, len(loaded.names), act=tf.identity, name="fc8")
probs = tf.nn.softmax(net.outputs)

# %% [markdown]
# 给每个变量找到它的数组，装进网络。不需要初始化。
#
# Find each variable's array, and put them into the network. Nothing has to be initialised.

# %%
params = loaded.fitted_to({variable.op.name: variable.shape.as_list() for variable in net.all_params})
sess = tf.InteractiveSession()
tl.files.assign_params(sess, params, net)


# %%
def prepare(image: np.ndarray) -> np.ndarray:
    if loaded.crop:  # 取中间的正方形；否则压扁整张图 / take a central square; or else squash the whole
        height, width, _ = image.shape
        side = max(1, round(loaded.crop * min(height, width)))
        top, left = (height - side) // 2, (width - side) // 2
        image = image[top : top + side, left : left + side]
    return scipy.misc.imresize(image, [loaded.image_size, loaded.image_size])


def classify(picture: np.ndarray) -> np.ndarray:
    return sess.run(probs, {x: [picture / 255]})[0]


# %%
chances = {}
for number, path in enumerate(files):
    prob = chances[path] = classify(prepare(read_rgb(path)))
    if pictures or number < 6:
        print(f"{path.name}:", ", ".join(f"{loaded.names[one]} {prob[one]:.0%}" for one in np.argsort(-prob)[:5]))

# %% tags=["addition"]
# 书中没有：把答案画出来，并写进表格。Not in the book: draw the answers, and write them into a table.
from tlbook.lessons.pretrained.naming import report

accuracy = report(files, loaded, chances)
