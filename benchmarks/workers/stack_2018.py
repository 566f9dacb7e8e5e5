"""Runs a listing on the real 2018 stack.

tlbook cannot be imported there. Its helper that scores a game comes translated with the job, those that read data
are run by the benchmark, and those that draw or save do nothing.
"""

import functools
import sys
import types
from typing import Any
from unittest import mock

import gym
import matplotlib
import nltk
import numpy as np
import tensorflow as tf

from benchmarks.workers.channel import ask, to_benchmark
from benchmarks.workers.stopwatch import Stopwatch

matplotlib.use("Agg")
import matplotlib.pyplot as plt  # noqa: E402
import tensorlayer as tl  # noqa: E402

channel = to_benchmark()
job = channel.receive()
make_game = gym.make


def make_seeded_game(name: str) -> Any:
    game = make_game(name)
    game.seed(job["seed"])
    gym.spaces.prng.seed(job["seed"])
    vars(game).update(vars(game.unwrapped) if "Lake" in name else {})  # its rules, for the evaluation
    return game


def stand_in(name: str, **members: Any) -> None:
    sys.modules[name] = mock.Mock(**members)


for name in ("", ".lessons", ".datasets", ".messages", ".lessons.pictures", ".lessons.antispam"):
    stand_in("tlbook" + name)
stand_in("tlbook.lessons.checkpoints")
for name, code in job["translated"].items():
    sys.modules[name] = types.ModuleType(name)
    exec(code, vars(sys.modules[name]))
vars(sys.modules["tlbook.lessons.frozen_lake"]).update(show_policy=mock.Mock())
for name, members in job["lent"].items():
    stand_in(name, **members)
    package, _, module = name.rpartition(".")
    setattr(sys.modules[package], module, sys.modules[name])
for name in job["loaders"]:  # their hosts are gone
    setattr(tl.files, name, functools.partial(ask, channel, "tensorlayer.files:" + name))

gym.make = make_seeded_game
plt.ion = mock.Mock()  # with no screen it redraws at each stroke, and a map of 500 words takes a quarter of an hour
nltk.tokenize.sent_tokenize = lambda text, language: [text]  # its model is a download
np.random.seed(job["seed"])
tf.set_random_seed(job["seed"])
if not (job["metric"] or job["is_shown"]):
    Stopwatch(channel).watch(job["unit"], gym)
variables: Any = {"__name__": "__main__"}
exec(job["code"], variables)
channel.send(("result", float(variables[job["metric"]]) if job["metric"] else None))
