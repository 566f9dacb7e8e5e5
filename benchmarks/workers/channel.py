"""Messages between a worker and the benchmark that started it, whichever Python and NumPy each has."""

import io
import os
import pickle
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

PLAIN = (type(None), bool, int, float, str, bytes, list, tuple, dict, set, slice)


class Channel:
    """Plain values and arrays are copied. Anything else stays where it is, and the other end gets a `Remote`."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.lent: Any = {}
        self.lock = threading.Lock()

    def send(self, message: Any) -> None:
        buffer = io.BytesIO()
        pickler: Any = pickle.Pickler(buffer, protocol=3)
        pickler.persistent_id = self.described
        pickler.dump(message)
        self.connection.send_bytes(buffer.getvalue())

    def receive(self) -> Any:
        unpickler: Any = pickle.Unpickler(io.BytesIO(self.connection.recv_bytes()))
        unpickler.persistent_load = lambda description: self.rebuilt(*description)
        return unpickler.load()

    def described(self, value: Any) -> Any:
        if type(value) in PLAIN or value is set or value is slice:  # pickle makes those two by calling the class
            return None
        if isinstance(value, Remote):
            return "yours", value.key
        if isinstance(value, (np.ndarray, np.generic)):
            return "array", (value.tobytes(), value.dtype.str, value.shape)
        if isinstance(value, Path):
            return "path", str(value)
        self.lent[id(value)] = value
        return "mine", id(value)

    def rebuilt(self, kind: str, content: Any) -> Any:
        if kind == "array":
            return np.frombuffer(content[0], content[1]).reshape(content[2]).copy()[()]
        if kind == "path":
            return Path(content)
        return self.lent[content] if kind == "yours" else Remote(self, content)


class Remote:
    """An object at the other end, which does there whatever is asked of it here."""

    seconds_in_transit = 0.0  # the stopwatch leaves them out

    def __init__(self, channel: Channel, key: int) -> None:
        self.channel, self.key = channel, key

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_subs_tree", "_get_type_vars")):  # NumPy and `typing` ask what it is
            raise AttributeError(name)
        return ask(self.channel, "builtins:getattr", self, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remote) and other.key == self.key

    def __hash__(self) -> int:
        return self.key

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return ask(self.channel, "operator:call", self, *args, **kwargs)

    def __bool__(self) -> bool:
        return ask(self.channel, "builtins:bool", self)

    def __len__(self) -> int:
        return ask(self.channel, "builtins:len", self)

    def __iter__(self) -> Any:
        items = ask(self.channel, "builtins:iter", self)
        while True:
            item = ask(self.channel, "builtins:next", items, None)
            if item is None:
                return
            yield item


def ask(channel: Channel, function: str, *args: Any, **kwargs: Any) -> Any:
    with channel.lock:  # tl.prepro.threading_data asks from many threads
        started = time.perf_counter()
        channel.send(("call", (function, args, kwargs)))
        value, seconds_of_work = channel.receive()
        Remote.seconds_in_transit += time.perf_counter() - started - seconds_of_work
    return value


def to_benchmark() -> Channel:
    return Channel(Connection(int(os.environ["BENCHMARK_CHANNEL"])))
