# %% [markdown]
# # 用 Q 网络过冰湖 / FrozenLake with a Q-network
#
# 把 Q 表换成网络：输入所在的格子，输出四个动作的价值。作者称它为 DQN，但它只有一个线性层，没有经验回放和目标网络。
#
# A network takes the Q-table's place: the square goes in, and the four actions' values come out. The authors call
# it a DQN, but it is one linear layer, with no replay memory and no target network.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import gym
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
learning_rate = 0.1
gamma = 0.99
n_episodes = 10000
max_moves = 99

# %%
env = gym.make("FrozenLake-v0")
one_hot = np.eye(16, dtype=np.float32)[:, None]  # 每格一个只有一行的批 / for each square, a batch of one
x = tf.placeholder(tf.float32, [1, 16])
net = tl.layers.InputLayer(x, name="observation")
net = tl.layers.DenseLayer(net, n_units=4, W_init=tf.random_uniform_initializer(0, 0.01), b_init=None, name="q_a_s")

# %%
target = tf.placeholder(tf.float32, [1, 4])
loss = tl.cost.mean_squared_error(target, net.outputs, is_mean=False)
train_op = tf.train.GradientDescentOptimizer(learning_rate).minimize(loss)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)

# %% [markdown]
# 以越来越小的概率 ε 随机行动，用来探索。目标里只改动所选动作的那个值；掉进冰窟或到达终点之后，就没有后续价值了。
#
# With a shrinking chance ε the action is random, to explore. Only the chosen action's value changes in the target.
# Nothing more can be earned after a hole or the goal.

# %%
rewards = []
for episode in range(1, n_episodes + 1):
    state, epsilon = env.reset(), 1 / (episode / 50 + 10)
    for _ in range(max_moves):
        values = sess.run(net.outputs, {x: one_hot[state]})
        action = env.action_space.sample() if np.random.rand() < epsilon else values.argmax()
        next_state, reward, done, _ = env.step(action)
        future = 0 if done else sess.run(net.outputs, {x: one_hot[next_state]}).max()  # erratum terminal-value
        values[0, action] = reward + gamma * future
        sess.run(train_op, {x: one_hot[state], target: values})
        state = next_state
        if done:
            break
    rewards.append(reward)
    if episode % 1000 == 0:
        print(f"Game {episode}: won {np.mean(rewards[-1000:]):.0%} of the last 1,000")

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 训练时的得分里掺着探索。每步都选最好的动作，能有多大把握到达终点？冰面很滑，最好的走法也做不到每次成功，
# 而且箭头常常不指向终点，而是背对着冰窟。
#
# The scores of training include the exploring. How often does always taking the best action reach the goal? The ice
# is slippery, so even the best play sometimes fails, and the arrows often point away from a hole, not at the goal.

# %% tags=["addition"]
from tlbook.lessons.frozen_lake import show_policy, success_rate
from tlbook.lessons.pictures import show_curves

Q = sess.run(net.all_params[0])  # 输入是独热的，权重就是 Q 表 / with one-hot inputs, the weights are a Q-table
greedy_success = success_rate(env, Q.argmax(axis=1), max_moves)  # erratum greedy-policy
best_success = success_rate(env, None, max_moves)
show_policy("policy", env, Q)
show_curves("rewards", {"share won of the last 200 games": rewards}, "game", smooth=200)
