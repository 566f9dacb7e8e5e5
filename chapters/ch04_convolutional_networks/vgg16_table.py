# %% [markdown]
# # 表 4-1：VGG16 的各层（第 96 页）/ Table 4-1: the layers of VGG16 (page 96)
#
# 书上的这张表少了一列。这里建立真正的 VGG16 计算图，从图里把整张表算出来。
#
# The printed table has lost a column. This builds the real VGG16 graph, and computes the whole table from it.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
image_size = 224

# %%
x = tf.placeholder(tf.float32, shape=[None, image_size, image_size, 3], name="x")
layers = [tl.layers.InputLayer(x, name="input")]
for block, (depth, n_filter) in enumerate([(2, 64), (2, 128), (3, 256), (3, 512), (3, 512)], 1):
    for number in range(1, depth + 1):
        layers.append(tl.layers.Conv2d(layers[-1], n_filter, (3, 3), act=tf.nn.relu, name=f"conv{block}_{number}"))
    layers.append(tl.layers.MaxPool2d(layers[-1], (2, 2), (2, 2), name=f"pool{block}"))

# %%
flat = tl.layers.FlattenLayer(layers[-1], name="flatten")
layers.append(tl.layers.DenseLayer(flat, 4096, act=tf.nn.relu, name="fc1_relu"))
layers.append(tl.layers.DenseLayer(layers[-1], 4096, act=tf.nn.relu, name="fc2_relu"))
layers.append(tl.layers.DenseLayer(layers[-1], 1000, act=tf.identity, name="fc3_relu"))

# %% [markdown]
# 内存大多花在前面的卷积层，参数却大多在后面的全连接层。
#
# Most of the memory goes to the first convolutions, and most of the parameters to the dense layers at the end.

# %%
rows = ["| layer | output | values per picture | parameters |", "|---|---|---:|---:|"]  # erratum table-4-1
total_values = total_parameters = 0
for layer in layers:
    shape = layer.outputs.shape.as_list()[1:]
    values, parameters = int(np.prod(shape)), layer.count_params() - total_parameters
    total_values, total_parameters = total_values + values, total_parameters + parameters
    rows.append(f"| {layer.name} | {'×'.join(map(str, shape))} | {values:,} | {parameters:,} |")
rows.append(f"| total | | {total_values:,} | {total_parameters:,} |")

# %%
print("\n".join(rows))
with open("table_4_1.md", "w", encoding="utf-8") as table:
    print("\n".join(rows), file=table)
