"""Restores the wrappers of 2018's `gym`. Gymnasium's own expect the five values of today's `step`."""

from typing import Any

from tlbook.messages import say_once

Outcome = tuple[Any, float, bool, dict[str, Any]]


class Wrapper:
    def __init__(self, env: Any) -> None:
        self.env = env

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.env, name)

    def reset(self, **options: Any) -> Any:
        return self.env.reset(**options)

    def step(self, action: Any) -> Outcome:
        return self.env.step(action)

    def own_method(self, name: str) -> Any:
        """Until early 2018 it was written with an underscore."""
        return getattr(self, name if hasattr(type(self), name) else f"_{name}")


class ObservationWrapper(Wrapper):
    def reset(self, **options: Any) -> Any:
        return self.own_method("observation")(self.env.reset(**options))

    def step(self, action: Any) -> Outcome:
        observation, reward, done, info = self.env.step(action)
        return self.own_method("observation")(observation), reward, done, info


class RewardWrapper(Wrapper):
    def step(self, action: Any) -> Outcome:
        observation, reward, done, info = self.env.step(action)
        return observation, self.own_method("reward")(reward), done, info


class ActionWrapper(Wrapper):
    def step(self, action: Any) -> Outcome:
        return self.env.step(self.own_method("action")(action))


class TimeLimit(Wrapper):
    def __init__(self, env: Any, max_episode_steps: int) -> None:
        super().__init__(env)
        self._max_episode_steps, self._elapsed_steps = max_episode_steps, 0

    def reset(self, **options: Any) -> Any:
        self._elapsed_steps = 0
        return self.env.reset(**options)

    def step(self, action: Any) -> Outcome:
        observation, reward, done, info = self.env.step(action)
        self._elapsed_steps += 1
        return observation, reward, done or self._elapsed_steps >= self._max_episode_steps, info


class Monitor(Wrapper):
    def __init__(self, env: Any, directory: str, *settings: Any, **options: Any) -> None:
        super().__init__(env)
        say_once("errors.no_monitor", folder=directory)


BASES = (Wrapper, ObservationWrapper, RewardWrapper, ActionWrapper)
