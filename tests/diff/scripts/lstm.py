"""A carried state, a clipped gradient and a learning rate that decays."""

import numpy as np
import tensorflow as tf
import tensorlayer as tl

batch_size = 4
hidden_size = 24
max_grad_norm = 5
learning_rate = 0.7
decay = 0.8
hold = 3

words = tf.placeholder(tf.int32, [batch_size, 6])
following = tf.placeholder(tf.int32, [batch_size, 6])
net = tl.layers.EmbeddingInputlayer(words, 50, hidden_size, name="embedding")
lstm = tl.layers.RNNLayer(
    net,
    cell_fn=tf.contrib.rnn.BasicLSTMCell,
    cell_init_args={"forget_bias": 0.0},
    n_hidden=hidden_size,
    initializer=tf.random_uniform_initializer(-0.2, 0.2),
    n_steps=6,
    return_seq_2d=True,
    name="lstm",
)
net = tl.layers.DenseLayer(lstm, 50, act=tf.identity, name="output")
losses = tf.nn.sparse_softmax_cross_entropy_with_logits(logits=net.outputs, labels=tf.reshape(following, [-1]))
cost = tf.reduce_sum(losses) / batch_size

rate = tf.Variable(learning_rate, trainable=False)
gradients, _ = tf.clip_by_global_norm(tf.gradients(cost, net.all_params), max_grad_norm)
optimizer = tf.train.GradientDescentOptimizer(rate)
train_op = optimizer.apply_gradients(zip(gradients, net.all_params, strict=True))

sess = tf.InteractiveSession()
sess.run(tf.global_variables_initializer())
text = np.arange(batch_size * 601).reshape(batch_size, -1) % 50
for epoch in range(40):
    sess.run(tf.assign(rate, learning_rate * decay ** max(epoch - hold, 0)))
    state = tl.layers.initialize_rnn_state(lstm.initial_state)
    for start in range(0, 600, 6):
        feed = {words: text[:, start : start + 6], following: text[:, start + 1 : start + 7]}
        feed[lstm.initial_state] = state
        _, state = sess.run([train_op, lstm.final_state], feed)
