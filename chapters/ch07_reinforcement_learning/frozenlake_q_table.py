# %% [markdown]
# # 用 Q 表过冰湖 / FrozenLake with a Q-table
#
# 在 4×4 的冰面上从一角走到另一角，不能掉进冰窟。Q 表记下在每一格做每个动作的价值，不需要神经网络。
#
# Cross 4×4 squares of ice from corner to corner, without falling into a hole. The Q-table holds the value of each
# action on each square; it needs no network.

# %% tags=["setup"]
# 书中没有：让 2018 年的代码在今天运行。Not in the book: makes the code of 2018 run today.
import tlbook

tlbook.setup()

# %%
import gym
import numpy as np

# %% tags=["parameters"]
learning_rate = 0.85
gamma = 0.99
n_episodes = 10000
max_moves = 99

# %%
env = gym.make("FrozenLake-v0")

# %% [markdown]
# 选动作时加一点越来越小的噪声，用来探索。每走一步，就把 Q 值向“奖励加上下一格的最好价值”挪一挪。
#
# A shrinking noise on the choice of action does the exploring. After each move, its Q-value is shifted towards the
# reward plus the best value of the next square.

# %%
Q = np.zeros([env.observation_space.n, env.action_space.n])
rewards = []
for episode in range(1, n_episodes + 1):
    state = env.reset()
    for _ in range(max_moves):
        action = np.argmax(Q[state] + np.random.randn(env.action_space.n) / episode)
        next_state, reward, done, _ = env.step(action)
        Q[state, action] += learning_rate * (reward + gamma * Q[next_state].max() - Q[state, action])
        state = next_state
        if done:
            break
    rewards.append(reward)
    if episode % 1000 == 0:
        print(f"Game {episode}: won {np.mean(rewards[-1000:]):.0%} of the last 1,000")

print(Q.round(3))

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

greedy_success = success_rate(env, Q.argmax(axis=1), max_moves)  # erratum greedy-policy
best_success = success_rate(env, None, max_moves)
show_policy("policy", env, Q)
show_curves("rewards", {"share won of the last 200 games": rewards}, "game", smooth=200)
