"""Restores `gym` as it was in 2018, on Gymnasium: `reset` returns one value, and `step` four."""

import copy
import functools
import warnings
from typing import Any

import gymnasium
import numpy as np

from tlbook.bridge.libraries import game_wrappers
from tlbook.bridge.tensorflow.namespace import Namespace

SAME_RULES = ("FrozenLake", "FrozenLake8x8", "Pendulum", "CliffWalking", "Blackjack")
RENAMED = {f"{game}-v0": f"{game}-v1" for game in SAME_RULES}
ATTRIBUTES = {"isd": "initial_state_distrib", "steps_beyond_done": "steps_beyond_terminated"}  # then and now


class Game:
    def __init__(self, env: Any) -> None:
        vars(self).update(_env=env, _next_seed=[None])  # a list, which `unwrapped` shares
        self.seed()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_env" not in vars(self):  # `copy` asks before there is a game inside
            raise AttributeError(name)
        sizes = {"nS": self._env.observation_space, "nA": self._env.action_space}
        return int(sizes[name].n) if name in sizes else self._env.get_wrapper_attr(ATTRIBUTES.get(name, name))

    def __setattr__(self, name: str, value: Any) -> None:
        """Reaches the game, or the wrapper that has the name, as the time limit has `_max_episode_steps`."""
        if hasattr(Game, name):  # a script may replace `step` with its own, which calls this one
            return super().__setattr__(name, value)
        name = ATTRIBUTES.get(name, name)
        if not self._env.set_wrapper_attr(name, value, force=False):
            setattr(self._env.unwrapped, name, value)

    @functools.cached_property
    def unwrapped(self) -> "Game":
        """The game without its time limit."""
        game = copy.copy(self)
        vars(game).update(_env=self._env.unwrapped)
        return game

    @property
    def spec(self) -> Any:
        spec = copy.copy(self._env.spec)
        spec.timestep_limit = spec.max_episode_steps
        return spec

    @property
    def env(self) -> "Game":
        return self.unwrapped

    def seed(self, seed: int | None = None) -> list[int | None]:
        self._next_seed[0] = np.random.randint(2**31 - 1) if seed is None else seed
        self._env.action_space.seed(self._next_seed[0])
        return list(self._next_seed)

    def reset(self) -> Any:
        observation, _ = self._env.reset(seed=self._next_seed[0])
        self._next_seed[0] = None
        return observation

    def step(self, action: Any) -> tuple[Any, float, bool, dict[str, Any]]:
        observation, reward, is_over, is_out_of_time, info = self._env.step(action)
        info["TimeLimit.truncated"] = is_out_of_time and not is_over
        return observation, float(reward), bool(is_over or is_out_of_time), info

    def render(self, mode: str = "human", close: bool = False) -> Any:
        """No window opens. A game of letters is printed; `rgb_array` and `ansi` return the picture."""
        game = self._env.unwrapped
        is_text = "ansi" in game.metadata["render_modes"]
        if close or (mode == "human" and not is_text):
            return None
        game.render_mode = "ansi" if mode == "human" else mode
        return print(game.render()) if mode == "human" else game.render()


def make(id: str, **options: Any) -> Game:
    if (name := RENAMED.get(id, id)) not in gymnasium.registry:
        import ale_py  # registers the Atari games

        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # v0 is the book's, and is meant
        return Game(gymnasium.make(name, disable_env_checker=True, **settings_of_2018(id) | options))


def settings_of_2018(id: str) -> dict[str, Any]:
    """An Atari game was cut off after a number of moves, where today it is after 108,000 frames."""
    if id == "Blackjack-v0":
        return {"sab": False}
    if "/" in id or "ale_py" not in str(getattr(gymnasium.registry.get(id), "entry_point", "")):
        return {}
    is_first_version = id.endswith("-v0") and "Deterministic" not in id
    moves = 400_000 if "NoFrameskip" in id else 10_000 if is_first_version else 100_000
    return {"max_episode_steps": moves, "max_num_frames_per_episode": None}


def register(id: str, entry_point: str, **options: Any) -> None:
    """Scripts register a built-in game with other settings, such as a lake that is not slippery."""
    gymnasium.register(id, entry_point.replace("gym.envs.", "gymnasium.envs."), **options)


registration = Namespace("gym.envs.registration", gymnasium.envs.registration, register=register)
envs = Namespace("gym.envs", gymnasium.envs, registration=registration, register=register)
wrappers = Namespace("gym.wrappers", TimeLimit=game_wrappers.TimeLimit, Monitor=game_wrappers.Monitor)
gym = Namespace("gym", gymnasium, make=make, envs=envs, register=register, wrappers=wrappers)
vars(gym).update({kind.__name__: kind for kind in game_wrappers.BASES}, undo_logger_setup=lambda: None)
