"""The book's MLP, CNN and PTB network in eager PyTorch, each with its listing's sizes, optimizer and dropout."""

import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from benchmarks.workers.channel import to_benchmark
from benchmarks.workers.stopwatch import Stopwatch

N_EXAMPLES = 4000


def classifier(net: nn.Module, shape: tuple[int, ...], batch_size: int) -> Callable[[], None]:
    images, labels = torch.rand(N_EXAMPLES, *shape), torch.randint(10, (N_EXAMPLES,))
    optimizer = torch.optim.Adam(net.parameters(), 0.0001)

    def step() -> None:
        rows = torch.randint(N_EXAMPLES, (batch_size,))
        optimizer.zero_grad()
        cross_entropy(net(images[rows]), labels[rows]).backward()
        optimizer.step()

    return step


def dense(dropped: float, n_in: int, n_out: int) -> list[nn.Module]:
    return [nn.Dropout(dropped), nn.Linear(n_in, n_out), nn.ReLU()]


def mlp() -> Callable[[], None]:
    layers = dense(0.2, 784, 800) + dense(0.5, 800, 800) + dense(0.5, 800, 10)
    return classifier(nn.Sequential(*layers[:-1]), (784,), 500)


def cnn() -> Callable[[], None]:
    layers: list[nn.Module] = []
    for n_in, n_out in itertools.pairwise([1, 32, 64]):
        layers += [nn.Conv2d(n_in, n_out, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)]
    layers += [nn.Flatten(), *dense(0.5, 3136, 256), *dense(0.5, 256, 10)]
    return classifier(nn.Sequential(*layers[:-1]), (1, 28, 28), 128)


def lstm() -> Callable[[], None]:
    embedding, cells, output = parts = nn.Embedding(10000, 200), nn.LSTM(200, 200, 2), nn.Linear(200, 10000)
    weights = list(nn.ModuleList(parts).parameters())
    optimizer = torch.optim.SGD(weights, 1.0)
    state: Any = None

    def step() -> None:
        nonlocal state
        ids = (10000 ** torch.rand(21, 20)).long() - 1  # as skewed as words
        outputs, state = cells(embedding(ids[:-1]), state)
        state = [part.detach() for part in state]
        optimizer.zero_grad()
        (cross_entropy(output(outputs.flatten(0, 1)), ids[1:].flatten(), reduction="sum") / 20).backward()
        nn.utils.clip_grad_norm_(weights, 5)
        optimizer.step()

    return step


torch.set_flush_denormal(True)  # as TensorFlow does
channel = to_benchmark()
train = {"mlp": mlp, "cnn": cnn, "lstm": lstm}[channel.receive()["pytorch"]]()
stopwatch = Stopwatch(channel)
while True:
    stopwatch.tick()
    train()
