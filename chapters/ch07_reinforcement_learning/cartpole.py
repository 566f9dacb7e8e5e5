# %% [markdown]
# # 同一个策略梯度，用来立杆（书中没有） / The same policy gradient on CartPole (not in the book)
#
# 左右推动小车，让杆子不倒，最多坚持 200 步。网络、损失和优化器都与乒乓球相同，但几秒钟就能学会。
#
# Push a cart left or right to keep its pole up, for at most 200 moves. The network, loss and optimizer are Pong's,
# but this is learned in seconds.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import List, Tuple

import gym
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
n_hidden = 200
gamma = 0.99
learning_rate = 0.003
decay_rate = 0.99  # 属于 RMSProp / RMSProp's
batch_size = 5  # 每几局更新一次 / games for each update
n_episodes = 600

# %%
x = tf.placeholder(tf.float32, [None, 4])  # 车的位置和速度，杆的角度和速度 / the cart's and the pole's state
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DenseLayer(net, n_units=n_hidden, act=tf.nn.relu, name="hidden")
net = tl.layers.DenseLayer(net, n_units=2, name="output")
action_chances = tf.nn.softmax(net.outputs)

# %%
chosen = tf.placeholder(tf.int32, [None])
returns = tf.placeholder(tf.float32, [None])
loss = tl.rein.cross_entropy_reward_loss(net.outputs, chosen, returns)
train_op = tf.train.RMSPropOptimizer(learning_rate, decay_rate).minimize(loss)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
env = gym.make("CartPole-v0")

# %% [markdown]
# 这里每坚持一步都得 1 分，所以回报要一直累计到一局结束（`mode=1`），而不是像乒乓球那样每得失一分就重算。
#
# Here every move earns 1, so a return adds up to the end of the game (`mode=1`), where Pong's starts again at
# each point.


# %%
def play() -> List[Tuple[np.ndarray, int, float]]:
    """一局里每一步的（状态，动作，回报）。One game, as (state, action, return) for each move."""
    state, done, states, actions, rewards = env.reset(), False, [], [], []
    while not done:
        states.append(state)
        actions.append(tl.rein.choice_action_by_probs(sess.run(action_chances, {x: [state]})[0]))
        state, reward, done, _ = env.step(actions[-1])
        rewards.append(reward)
    return list(zip(states, actions, tl.rein.discount_episode_rewards(np.array(rewards), gamma, mode=1)))


# %%
moves, lengths = [], []
for episode in range(1, n_episodes + 1):
    game = play()
    moves += game
    lengths.append(len(game))
    if episode % batch_size == 0:
        states, actions, discounted = map(np.array, zip(*moves))
        standardised = (discounted - discounted.mean()) / (discounted.std() + 1e-8)
        sess.run(train_op, {x: states, chosen: actions, returns: standardised})
        moves = []
    if episode % 50 == 0:
        print(f"Game {episode}: the last 50 lasted {np.mean(lengths[-50:]):.0f} moves on average")

# %%
mean_length = np.mean([len(play()) for _ in range(20)])

# %% tags=["addition"]
from tlbook.lessons.pictures import show_curves

show_curves("lengths", {"moves, mean of the last 20 games": lengths}, "game", smooth=20)
