"""Runs a translated listing on the real 2018 stack, in Python 3.6. It reads job.json and writes result.json.

tlbook cannot be imported there. Its helpers that compute something come translated with the job, and those that
draw or save do nothing.
"""

import builtins
import json
import sys
import types
from pathlib import Path
from typing import Any, Dict  # noqa: UP035
from unittest import mock

import gym
import matplotlib
import numpy as np
import tensorflow as tf

matplotlib.use("Agg")
import tensorlayer as tl  # noqa: E402

job = json.loads(Path("job.json").read_text(encoding="utf-8"))
make_game = gym.make


def make_seeded_game(name: str) -> Any:
    game = make_game(name)
    game.seed(job["seed"])
    gym.spaces.prng.seed(job["seed"])
    vars(game).update(vars(game.unwrapped) if "Lake" in name else {})  # its rules, for the evaluation
    return game


def union(left: Any, right: Any) -> Any:
    return {**left, **right} if isinstance(left, dict) else left | right


def stand_in(name: str, **members: Any) -> None:
    sys.modules[name] = mock.Mock(**members)


vars(builtins).update(union=union)
for name in ("tlbook", "tlbook.lessons", "tlbook.lessons.pictures", "tlbook.datasets"):
    stand_in(name)
checkpoint = mock.Mock(epochs=lambda n_epoch, stage="": range(1, n_epoch + 1), save_if_due=lambda: None)
stand_in("tlbook.lessons.checkpoints", Checkpoint=lambda *args, **kwargs: checkpoint)
stand_in("tlbook.datasets.corpus", read_tokens=lambda *args, **kwargs: job["tokens"], split_tokens=str.split)
for name, code in job["helpers"].items():
    sys.modules[name] = types.ModuleType(name)
    exec(code, vars(sys.modules[name]))
vars(sys.modules["tlbook.lessons.frozen_lake"]).update(show_policy=mock.Mock())

gym.make = make_seeded_game
tl.layers.set_keep = tl.layers.LayersConfig.set_keep  # the book's spelling, from 1.7
np.random.seed(job["seed"])
tf.set_random_seed(job["seed"])
variables: Dict[str, Any] = {"__name__": "__main__"}  # noqa: UP006
exec(job["code"], variables)
Path("result.json").write_text(json.dumps({"metrics": {name: float(variables[name]) for name in job["metrics"]}}))
