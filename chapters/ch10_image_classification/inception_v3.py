# %% [markdown]
# # 通过 TF-Slim 使用 Inception v3 / Inception v3 through TF-Slim
#
# `SlimNetsLayer` 把 TF-Slim 里现成的整个网络当作 TensorLayer 的一层。
#
# `SlimNetsLayer` makes a whole ready-made network of TF-Slim into one layer of TensorLayer.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import scipy.misc
import tensorflow as tf
import tensorlayer as tl
from tensorflow.contrib.slim.python.slim.nets.inception_v3 import inception_v3, inception_v3_arg_scope

# %% tags=["parameters"]
pictures = None  # 你自己的图片或文件夹 / a picture or a folder of your own; None: 示例 / examples
weights = "keras"  # 或一个文件，如书中的 / or a file, such as the book's inception_v3.ckpt

# %% [markdown]
# 层的名字必须与检查点里的作用域相同。它有 1,001 类，0 号是“背景”。辅助分类器只在训练时有用；
# 权重里没有它时，`loaded.slim_args` 会把它省去。
#
# The layer's name has to be the checkpoint's scope. There are 1,001 classes, of which 0 is the background. The
# auxiliary classifier serves only in training; `loaded.slim_args` leaves it out where the weights lack it.

# %% tags=["supplied"]
# 由 tlbook 提供：读取权重和图片。Supplied by tlbook: reading the weights and the pictures.
from tlbook.datasets.pictures import read_rgb
from tlbook.lessons import pretrained
from tlbook.lessons.pretrained.naming import to_classify

loaded = pretrained.load("inception_v3", weights)
files = to_classify(pictures, loaded)

# %%
x = tf.placeholder(tf.float32, [None, loaded.image_size, loaded.image_size, 3])
slim_args = {"num_classes": 1 + len(loaded.names), "is_training": False}
net = tl.layers.InputLayer(x, name="input_layer")
with tf.contrib.slim.arg_scope(inception_v3_arg_scope()):
    net = tl.layers.SlimNetsLayer(net, inception_v3, slim_args={**slim_args, **loaded.slim_args}, name="InceptionV3")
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
    return sess.run(probs, {x: [picture / 127.5 - 1]})[0, 1:]  # erratum inception-range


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
