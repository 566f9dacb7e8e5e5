"""Judging and drawing a policy for FrozenLake. A policy is an action for each square."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

ARROWS = "←↓→↑"


def success_rate(env: Any, policy: np.ndarray | None, n_moves: int) -> float:
    """The exact chance of reaching the goal within `n_moves`, from the game's own rules. None: of the best play."""
    n_states, n_actions = env.observation_space.n, env.action_space.n
    chance = np.zeros(n_states)  # from each square, with the moves counted so far
    for _ in range(n_moves):
        by_action = np.zeros((n_states, n_actions))
        for state, action in np.ndindex(n_states, n_actions):
            outcomes = env.P[state][action]
            by_action[state, action] = sum(p * (reward if done else chance[to]) for p, to, reward, done in outcomes)
        chance = by_action.max(axis=1) if policy is None else by_action[range(n_states), policy]
    return float(chance[0])


def show_policy(name: str, env: Any, q_values: np.ndarray) -> None:
    """The greedy action on each square, over the square's value."""
    _, axes = plt.subplots(num=name, figsize=(5.5, 4.5), clear=True)
    is_end = np.isin(env.desc, [b"H", b"G"])
    values = np.ma.masked_array(q_values.max(axis=1).reshape(is_end.shape), is_end)
    plt.colorbar(axes.imshow(values, cmap="Wistia"), label="value")
    for state, ((row, column), square) in enumerate(np.ndenumerate(env.desc)):
        label = {b"H": "hole", b"G": "goal"}.get(square, ARROWS[q_values[state].argmax()])
        axes.text(column, row, label, ha="center", va="center", fontsize=18)
    axes.axis("off")
    plt.show()
