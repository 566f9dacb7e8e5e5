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
from typing import Iterator, List

import numpy as np
import scipy.ndimage
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
volumes = None  # BraTS，或任何带掩膜的 NIfTI 文件夹 / BraTS, or any folder of NIfTI images with masks
mask_label = None  # None: 全部 / all; BraTS: 1 坏死 / necrosis, 2 水肿 / edema, 4 强化区 / enhancing
image_size = 240
n_filters = 64  # 每深一级就加倍 / they double with each level
learning_rate = 0.0001
batch_size = 10
n_epoch = 100

# %% [markdown]
# 必须按病例划分：同一个人的相邻切片几乎一样，若分到两边，得分就会虚高。
#
# The split has to be by patient. One person's neighbouring slices are nearly equal, and would flatter the score
# if they stood on both sides.

# %% tags=["supplied"]
# 由 tlbook 提供：找到并读取各个病例。Supplied by tlbook: finding and reading the patients.
from tlbook.datasets.patients import Patient, find_patients, split
from tlbook.lessons.scans import read_images, read_mask, require_masks

training, validation, test = split(find_patients(volumes))  # erratum u-net-split
require_masks(training, mask_label)
print(f"Patients: {len(training)} to train, {len(validation)} to validate, {len(test)} to test")

# %% [markdown]
# 每个病例是一个（切片，行，列，通道）的数组。各通道只用训练病例的均值和标准差来标准化。
#
# A patient is an array of (slice, row, column, channel). Each channel is standardised by the mean and the deviation
# of the training patients alone.

# %%
means, variances = [], []
for patient in training:
    voxels = read_images(patient).reshape(-1, patient.n_channels)
    means.append(voxels.mean(axis=0, dtype=float))
    variances.append(voxels.var(axis=0, dtype=float))
mean = np.mean(means, axis=0).astype(np.float32)
spread = np.sqrt(np.mean(variances, axis=0) + np.var(means, axis=0) + 1e-12).astype(np.float32)


# %%
def resize(slices: np.ndarray, height: int, width: int) -> np.ndarray:
    if slices.shape[1:3] == (height, width):
        return slices
    steps = np.divide(slices.shape[1:3], (height, width))
    resized = np.empty((len(slices), height, width, slices.shape[3]), np.float32)
    for index, channel in np.ndindex(len(slices), slices.shape[3]):
        resized[index, :, :, channel] = scipy.ndimage.affine_transform(
            slices[index, :, :, channel], np.diag(steps), (steps - 1) / 2, (height, width), order=1, mode="nearest"
        )
    return resized


def images_of(patient: Patient) -> np.ndarray:
    return (resize(read_images(patient), image_size, image_size) - mean) / spread


def slices_of(patient: Patient) -> np.ndarray:
    """掩膜是最后一个通道。The mask is the last channel."""
    mask = resize(read_mask(patient, mask_label).astype(np.float32), image_size, image_size)
    return np.concatenate([images_of(patient), mask], axis=3)


# %% [markdown]
# 所有病例装不进内存，所以每次读入四个，把他们的切片打乱。
#
# All the patients would not fit in memory, so four are read at a time, and their slices are shuffled.


# %%
def batches(patients: List[Patient]) -> Iterator[np.ndarray]:
    waiting: List[np.ndarray] = []
    for count, index in enumerate(np.random.permutation(len(patients)), 1):
        waiting += map(np.copy, slices_of(patients[index]))
        is_last = count == len(patients)
        if count % 4 == 0 or is_last:
            np.random.shuffle(waiting)
            while len(waiting) >= (1 if is_last else batch_size):
                yield np.array([waiting.pop() for _ in waiting[:batch_size]])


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


# %%
def predict(patient: Patient, true: np.ndarray) -> np.ndarray:
    """网络给出的掩膜，与真实的一样大。The network's mask, as large as the true one."""
    images = images_of(patient)
    chances = [sess.run(net.outputs, {x: images[at : at + batch_size]}) for at in range(0, len(images), batch_size)]
    return resize(np.concatenate(chances), true.shape[1], true.shape[2]) > 0.5


def dice_of(patient: Patient) -> float:  # erratum dice-per-batch
    true = read_mask(patient, mask_label)
    predicted = predict(patient, true)
    total = predicted.sum() + true.sum()
    return 2 * (predicted & true).sum() / total if total else 1


# %%
for epoch in range(1, n_epoch + 1):
    losses = []
    for slices in batches(training):
        batch = tl.prepro.threading_data(slices, distort)
        losses.append(sess.run([loss, train_op], {x: batch[..., :-1], y_: batch[..., -1:]})[0])
    scores = ", ".join(f"{dice_of(patient):.3f}" for patient in validation)
    print(f"Epoch {epoch}: loss {np.mean(losses):.3f}, validation Dice by patient {scores}")

tl.files.save_npz(net.all_params, name="u_net.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 给每个测试病例单独打分，并保存预测的掩膜。
#
# Score each test patient, and save the predicted masks.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_rows
from tlbook.lessons.scans import dice_and_iou, save_mask, show_outlines
from tlbook.lessons.tables import write_table

by_patient = {}
for patient in test:
    true = read_mask(patient, mask_label)
    predicted = predict(patient, true)
    by_patient[patient.name] = dice, iou = dice_and_iou(predicted, true)
    print(f"{patient.name}: Dice {dice:.3f}, IoU {iou:.3f}")
    save_mask(patient, predicted)
write_table("patients.csv", ["patient", "dice", "iou"], [[name, *pair] for name, pair in by_patient.items()])
test_dice, test_iou = np.mean(list(by_patient.values()), axis=0)

# %% tags=["addition"]
show_outlines("overlays", read_images(patient), true, predicted)
example = max(slices_of(training[0]), key=lambda one: one[..., -1].sum())
versions = np.array([example] + [distort(example) for _ in range(7)])
show_rows("augmentation", {"a slice, and distorted": versions[..., 0], "its mask": versions[..., -1]})
