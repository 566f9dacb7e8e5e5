# %% [markdown]
# # 稀疏自编码器 / A sparse autoencoder
#
# 用 196 个数重建 784 个像素，并且要求这 196 个数大多接近 0。
#
# Rebuild 784 pixels from 196 numbers, most of which have to be near 0.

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
image_width = 28
input_size = 784
hidden_size = 196
lambda_l2_w = 0.01
kl_weight = 5.0  # 用于 / for sigmoid
target_activation = 0.15  # 用于 / for sigmoid
l1_weight = 0.001  # 用于 / for relu
learning_rate = 0.0001
batch_size = 128
n_epoch = 200
print_interval = 10

# %%
X_train, _, X_val, _, X_test, _ = tl.files.load_mnist_dataset(shape=(-1, 784))
x = tf.placeholder(tf.float32, shape=[None, input_size], name="x")

# %%
encode, decode = (tf.nn.sigmoid, tf.nn.sigmoid) if model == "sigmoid" else (tf.nn.relu, tf.nn.softplus)
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DenseLayer(net, n_units=hidden_size, act=encode, name=f"{model}1")
encoded_img = net.outputs
recon_layer1 = tl.layers.DenseLayer(net, n_units=input_size, act=decode, name="recon_layer1")

# %% [markdown]
# 损失有三项：重建误差、权重的 L2 惩罚和稀疏惩罚。sigmoid 单元用 KL 散度把平均激活值拉向目标值；
# ReLU 单元的输出没有上限，改用 L1。
#
# The loss has three terms: the reconstruction error, an L2 penalty on the weights, and sparsity. A KL divergence
# pulls each sigmoid unit's mean activation to the target; ReLU units have no upper bound, so they get L1.

# %%
error = tf.reduce_mean(tf.reduce_sum(tf.squared_difference(recon_layer1.outputs, x), 1))
l2 = tf.contrib.layers.l2_regularizer(lambda_l2_w)
mean_activation = tf.reduce_mean(encoded_img)
if model == "sigmoid":
    rho, rho_hat = target_activation, tf.reduce_mean(encoded_img, 0)
    sparsity = kl_weight * tf.reduce_sum(rho * tf.log(rho / rho_hat) + (1 - rho) * tf.log((1 - rho) / (1 - rho_hat)))
else:
    sparsity = l1_weight * mean_activation
cost = error + l2(recon_layer1.all_params[0]) + l2(recon_layer1.all_params[2]) + sparsity

# %%
train_op = tf.train.AdamOptimizer(learning_rate).minimize(cost)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %%
for epoch in range(1, n_epoch + 1):
    for X_batch, _ in tl.iterate.minibatches(X_train, X_train, batch_size, shuffle=True):
        sess.run(train_op, feed_dict={x: X_batch})
    if epoch == 1 or epoch % print_interval == 0:
        print(f"Epoch {epoch} of {n_epoch}: validation loss {sess.run(cost, feed_dict={x: X_val}):.3f}")
tl.files.save_npz(recon_layer1.all_params, name="model.npz", sess=sess)

# %% [markdown]
# 看看重建的效果（上面一行是原图），以及隐层单元学到的笔画。
#
# See the reconstructions, under their originals, and the strokes that the hidden units have learned.

# %%
rebuilt = sess.run(recon_layer1.outputs, feed_dict={x: X_test[:10]})
_, grid = plt.subplots(2, 10, num="reconstructions", figsize=(10, 2))
for axes, picture in zip(grid.flat, [*X_test[:10], *rebuilt]):
    axes.imshow(picture.reshape(image_width, image_width), cmap="gray")
    axes.axis("off")
tl.visualize.draw_weights(sess.run(net.all_params[0])[:, :64], shape=[28, 28], name="weights", fig_idx="weights")
plt.show()

# %% tags=["addition"]
# 书中没有 / Not in the book
test_error, test_activation = sess.run([error, mean_activation], feed_dict={x: X_test})
