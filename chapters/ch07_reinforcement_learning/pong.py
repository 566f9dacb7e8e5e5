# %% [markdown]
# # 从像素学打乒乓球 / Pong from pixels
#
# 策略梯度：网络给出每个动作的概率，照此打完几局，再让得分前的动作更可能、失分前的动作更不可能。
# 要打上万局才会赢；想在一分钟内看到同一个算法学会东西，请运行 `ch07/cartpole`。
#
# Policy gradient: the network gives each action a probability, plays some games by them, and then makes the actions
# before a won point likelier and those before a lost one less likely. Winning takes over ten thousand games;
# `ch07/cartpole` shows the same algorithm learning within a minute.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
from typing import Dict, List, Optional, Tuple

import gym
import numpy as np
import tensorflow as tf
import tensorlayer as tl

# %% tags=["parameters"]
n_hidden = 200
gamma = 0.99
learning_rate = 0.0001
decay_rate = 0.99  # 属于 RMSProp / RMSProp's
batch_size = 10  # 每几局更新一次 / games for each update
n_episodes = 30000  # CPU 上要好几天 / days on a CPU

# %% [markdown]
# 把画面裁成球场，缩成 80×80，只留下球和球拍。网络看的是前后两帧之差，这样才看得出运动。
#
# Crop the screen to the court, shrink it to 80×80, and keep only the ball and the bats. The network sees the
# difference between two frames, which shows the motion.


# %%
def simplify(screen: np.ndarray) -> np.ndarray:
    red = screen[35:195:2, ::2, 0]
    is_background = (red == 144) | (red == 109) | (red == 0)
    return np.logical_not(is_background).astype(np.int8).ravel()


# %%
x = tf.placeholder(tf.float32, [None, 80 * 80])
net = tl.layers.InputLayer(x, name="input")
net = tl.layers.DenseLayer(net, n_units=n_hidden, act=tf.nn.relu, name="hidden")
net = tl.layers.DenseLayer(net, n_units=3, name="output")
action_chances = tf.nn.softmax(net.outputs)

# %% [markdown]
# 损失是所选动作的交叉熵乘以它的回报，再求和。
#
# The loss is each chosen action's cross-entropy times its return, summed.

# %%
chosen = tf.placeholder(tf.int32, [None])
returns = tf.placeholder(tf.float32, [None])
loss = tl.rein.cross_entropy_reward_loss(net.outputs, chosen, returns)
train_op = tf.train.RMSPropOptimizer(learning_rate, decay_rate).minimize(loss)
sess = tf.InteractiveSession()
tl.layers.initialize_global_variables(sess)
env = gym.make("Pong-v0")


# %%
def play(screens: Optional[List[np.ndarray]] = None) -> List[Tuple[np.ndarray, int, float]]:
    """一局里每一步的（所见，动作，奖励）。One game, as (what the network saw, action, reward) for each move."""
    screen, done, moves = env.reset(), False, []
    previous = simplify(screen)
    while not done:
        frame = simplify(screen)
        motion, previous = frame - previous, frame
        action = tl.rein.choice_action_by_probs(sess.run(action_chances, {x: [motion]})[0])
        screen, reward, done, _ = env.step(action + 1)  # 1 不动，2 向上，3 向下 / 1 stays, 2 goes up, 3 goes down
        moves.append((motion, action, reward))
        if screens is not None:
            screens.append(screen)
    return moves


# %% [markdown]
# 一个动作的回报是它之后第一次得失分的折扣值。标准化之后，好于平均的动作受鼓励，其余的受抑制。
#
# An action's return is the next point, discounted. Once standardised, the returns encourage the actions that did
# better than average, and discourage the others.


# %%
def as_batch(moves: List[Tuple[np.ndarray, int, float]]) -> Dict[tf.Tensor, np.ndarray]:
    motions, actions, rewards = map(np.array, zip(*moves))
    discounted = tl.rein.discount_episode_rewards(rewards, gamma)
    return {x: motions, chosen: actions, returns: (discounted - discounted.mean()) / (discounted.std() + 1e-8)}


# %%
moves, batch, scores = [], {}, []
for episode in range(1, n_episodes + 1):  # erratum pong-resume
    game = play()
    moves += game
    scores.append(sum(reward for _, _, reward in game))
    print(f"Game {episode}: score {scores[-1]:+.0f}, mean of the last 100 {np.mean(scores[-100:]):+.2f}")
    if episode % batch_size == 0:
        batch = as_batch(moves)
        loss_before, _ = sess.run([loss, train_op], batch)
        moves = []

tl.files.save_npz(net.all_params, name="model_pong.npz", sess=sess)

# %% [markdown]
# ## 书中没有 / Not in the book
#
# 录下一局（右边的绿色球拍是我们的）。
#
# Record a game. Ours is the green bat, on the right.

# %% tags=["addition"]
from tlbook.lessons.pictures import show_animation, show_curves, show_rows

screens: List[np.ndarray] = []
game = play(screens)
show_animation("game", screens[:1500:2], seconds_each=0.07)
frames = np.array([simplify(screen) for screen in screens[39:48]]).reshape(-1, 80, 80)
show_rows("frames", {"screen": np.array(screens[40:48]), "simplified": frames[1:], "motion": np.diff(frames, axis=0)})
show_curves("scores", {"score, mean of the last 100 games": scores}, "game", smooth=100)

# %% [markdown]
# 短时间内得分不会变。能检查的是：最近一次更新之后，那一批里回报高的动作确实更可能了（损失下降）。
#
# The score does not move in a short run. What can be checked is that the last update has made its batch's better
# actions likelier, which lowers the loss.

# %% tags=["addition"]
gain_per_move = (loss_before - sess.run(loss, batch)) / len(batch[x]) if batch else None
mean_score = np.mean(scores[-100:])
