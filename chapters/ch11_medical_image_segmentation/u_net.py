# %% [markdown]
# # 用 U-Net 分割脑肿瘤 / Segmenting brain tumours with U-Net
#
# 给每个像素分类。网络先逐级缩小图像以看清全局，再逐级放大，并把同一级的细节接回来。
#
# Every pixel is classified. The network shrinks the image level by level to see the whole, and then enlarges it
# again, joining each level's detail back in.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook.datasets.patients import find_patients, split
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.limits import require_multiple
from tlbook.lessons.pictures import show_rows
from tlbook.lessons.scans import Scans, dice_and_iou, save_mask, show_overlays
from tlbook.lessons.tables import write_table

# %% tags=["parameters"]
volumes = None  # a BraTS folder, or any folder of NIfTI images with masks
mask_label = None  # None: every label; in BraTS 1 is necrosis, 2 edema and 4 the enhancing tumour
image_size = 240
n_filters = 64  # of the first level; each deeper one doubles them
learning_rate = 0.0001
batch_size = 10
n_epoch = 100

# %% [markdown]
# 必须按病例划分：同一个人的相邻切片几乎一样，若分到两边，得分就会虚高。
#
# The split has to be by patient. One person's neighbouring slices are nearly equal, and would flatter the score
# if they stood on both sides.

# %%
require_multiple("image_size", image_size, 16)
training, validation, test = split(find_patients(volumes))  # erratum u-net-split
scans = Scans(training, image_size, mask_label)
print(f"Patients: {len(training)} to train, {len(validation)} to validate, {len(test)} to test")

# %% [markdown]
# 病例很少，所以每次都随机变形。各通道和掩膜必须做同样的变形。
#
# Patients are few, so each slice is distorted at random. Its channels and its mask have to move together.


# %%
def distort(one_slice: np.ndarray) -> np.ndarray:
    scale = image_size / 240
    planes = np.split(one_slice, one_slice.shape[2], axis=2)
    planes = tl.prepro.flip_axis_multi(planes, axis=1, is_random=True)
    planes = tl.prepro.elastic_transform_multi(planes, 720 * scale**2, 24 * scale, is_random=True)
    planes = tl.prepro.rotation_multi(planes, rg=20, is_random=True, fill_mode="constant")
    planes = tl.prepro.shift_multi(planes, wrg=0.1, hrg=0.1, is_random=True, fill_mode="constant")
    planes = tl.prepro.shear_multi(planes, 0.05, is_random=True, fill_mode="constant")
    planes = tl.prepro.zoom_multi(planes, zoom_range=[0.9, 1.1], is_random=True, fill_mode="constant")
    return np.concatenate([*planes[:-1], planes[-1] > 0.5], axis=2)  # erratum elastic-warp


# %%
def two_convolutions(net: tl.layers.Layer, level: int, name: str) -> tl.layers.Layer:
    for n in (1, 2):
        net = tl.layers.Conv2d(net, n_filters * 2 ** (level - 1), (3, 3), act=tf.nn.relu, name=f"{name}{level}_{n}")
    return net


# %%
x = tf.placeholder(tf.float32, [None, image_size, image_size, training[0].n_channels], name="input_image")
y_ = tf.placeholder(tf.float32, [None, image_size, image_size, 1], name="target_segment")
with tf.variable_scope("u_net"):
    net = tl.layers.InputLayer(x, name="inputs")
    skips = {}
    for level in (1, 2, 3, 4):
        skips[level] = two_convolutions(net, level, "conv")
        net = tl.layers.MaxPool2d(skips[level], (2, 2), name=f"pool{level}")
    net = two_convolutions(net, 5, "conv")
    for level in (4, 3, 2, 1):
        net = tl.layers.DeConv2d(net, n_filters * 2 ** (level - 1), (3, 3), strides=(2, 2), name=f"deconv{level}")
        net = tl.layers.ConcatLayer([net, skips[level]], concat_dim=3, name=f"concat{level}")
        net = two_convolutions(net, level, "uconv")
    net = tl.layers.Conv2d(net, 1, (1, 1), act=tf.nn.sigmoid, name="uconv1")

# %% [markdown]
# 肿瘤只占很少的像素，全答“不是”也有很高的准确率。Dice 系数只看预测与答案的重叠，不受这个影响。
#
# A tumour has so few pixels that "no" everywhere would be highly accurate. The Dice coefficient looks only at the
# overlap of the prediction and the answer.

# %%
loss = 1 - tl.cost.dice_coe(net.outputs, y_, axis=[0, 1, 2, 3])
train_op = tf.train.AdamOptimizer(learning_rate).minimize(loss)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)


def predict(images: np.ndarray) -> np.ndarray:
    return sess.run(net.outputs, {x: images})


# %%
checkpoint = Checkpoint(sess, data=[one.name for one in training], may_change=["volumes", "n_epoch"])
for epoch in checkpoint.epochs(n_epoch):
    losses = []
    for slices in scans.batches(training, batch_size):
        batch = tl.prepro.threading_data(slices, distort)
        losses.append(sess.run([loss, train_op], {x: batch[..., :-1], y_: batch[..., -1:]})[0])
        checkpoint.save_if_due()
    scores = [dice_and_iou(scans.predicted(one, predict, batch_size), scans.mask(one)) for one in validation]
    print(f"Epoch {epoch}: loss {np.mean(losses):.3f}, validation Dice {np.mean(scores, axis=0)[0]:.3f}")

tl.files.save_npz(net.all_params, name="u_net.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 给每个测试病例单独打分，并保存预测的掩膜。
#
# Score each test patient, and save the predicted masks.

# %% tags=["addition"]
by_patient = {}
for patient in test:  # erratum dice-per-batch
    predicted = scans.predicted(patient, predict, batch_size)
    by_patient[patient.name] = dice, iou = dice_and_iou(predicted, scans.mask(patient))
    print(f"{patient.name}: Dice {dice:.3f}, IoU {iou:.3f}")
    save_mask(patient, predicted)
write_table("patients.csv", ["patient", "dice", "iou"], [[name, *pair] for name, pair in by_patient.items()])
test_dice, test_iou = np.mean(list(by_patient.values()), axis=0)

# %% tags=["addition"]
show_overlays("overlays", scans, patient, predicted)
example = max(scans.slices(training[0]), key=lambda one: one[..., -1].sum())
versions = np.array([example] + [distort(example) for _ in range(7)])
show_rows("augmentation", {"a slice, and distorted": versions[..., 0], "its mask": versions[..., -1]})
