"""Keeps the listings' helpers from downloading weights, starting processes and saving checkpoints in a recording."""

from typing import Any

from tlbook.bridge.namespace import tensorflow1
from tlbook.lessons import cluster, pretrained
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.lessons.cluster import addresses, epochs
from tlbook.lessons.cluster.session import WorkerSession

load_weights = pretrained.load
servers: list[Any] = []


def load_random_weights(network: str, *args: Any, **kwargs: Any) -> pretrained.Weights:
    return load_weights(network, "random")


def join_in_this_process(setting: Any, task: str, n_servers: int, n_workers: int) -> tuple[Any, str, int]:
    hosts = dict(zip(cluster.JOBS, addresses.local_addresses(n_servers, n_workers), strict=True))
    servers.extend(tensorflow1.train.Server(hosts, "ps", index) for index in range(n_servers))
    return hosts, "worker", 0


def install() -> None:
    vars(pretrained).update(load=load_random_weights)
    vars(cluster).update(join=join_in_this_process)
    vars(epochs).update(SILENT_SECONDS=0)
    # The recorder finds the script's line on the stack, so a request stays in the script's thread.
    WorkerSession.within = lambda self, seconds, work: work()  # type: ignore[method-assign]
    WorkerSession.take_copy = WorkerSession.keep_weights = lambda self: None  # type: ignore[method-assign]
    Checkpoint.save = lambda *args: None  # type: ignore[method-assign]
