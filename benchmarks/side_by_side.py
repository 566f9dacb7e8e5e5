"""Runs one listing in several workers: today's, and its peers'."""

import contextlib
import importlib
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks import inputs, peers
from benchmarks.translate import translated
from benchmarks.workers.channel import Channel
from tlbook import current
from tlbook.book import catalog, plain, source
from tlbook.paths import PACKAGE, ROOT
from tlbook.runner import preparation

PYTHONS = {"today": lambda: sys.executable, "stack_2018": peers.stack_2018, "pytorch": peers.pytorch}
TRANSLATED = ("frozen_lake",)
LENT = [f"tlbook.datasets.{name}" for name in ("corpus", "pictures", "captions", "patients", "sentences")]
LENT += [f"tlbook.lessons.{name}" for name in ("word_vectors", "scans", "tables", "upscaling", "pretrained")]
LENT += ["tlbook.lessons.pretrained.naming", "tlbook.lessons.evaluation"]
LENT += [f"tlbook.lessons.antispam.{name}" for name in ("messages", "vectors", "baselines", "export", "cleaning")]
LOADERS = [f"load_{name}_dataset" for name in ("mnist", "cifar10", "ptb", "celebA", "matt_mahoney_text8")]


@dataclass
class Trial:
    listing: str
    settings: dict[str, Any] = field(default_factory=dict)
    edits: dict[str, str] = field(default_factory=dict)  # to the code, for every worker
    variant: str = ""
    unit: str = "step"  # what the stopwatch times; or a move
    metric: str = ""  # given one, nothing is timed: the listing runs to its end, and this is sent back
    pytorch: str = ""  # the same network in workers/pytorch.py
    is_profiled: bool = False  # see workers/products.py
    is_shown: bool = False  # the 2018 stack runs what `tlbook show` prints, to its end
    seed: int = 0
    mnist: str | None = None


class Worker:
    def __init__(self, name: str, job: dict[str, Any]) -> None:
        ours, theirs = multiprocessing.Pipe()
        self.log = Path(f"{name}.log")
        with theirs, self.log.open("wb") as log:
            self.process = psutil.Popen(
                [PYTHONS[name](), "-m", f"benchmarks.workers.{name}"],
                env=os.environ | {"BENCHMARK_CHANNEL": str(theirs.fileno()), "PYTHONPATH": str(ROOT)},
                pass_fds=[theirs.fileno()],
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.channel = Channel(ours)
        self.channel.send(job)

    def answer(self) -> float:
        """Its next figure. Until then it may call tlbook's helpers; afterwards it is frozen, threads and all."""
        while True:
            try:
                kind, content = self.channel.receive()
            except (EOFError, ConnectionError):
                raise SystemExit(self.log.read_text(encoding="utf-8")[-3000:]) from None
            if kind != "call":
                self.process.suspend()
                return content
            name, args, kwargs = content
            function, started = pkgutil.resolve_name(name), time.perf_counter()
            self.channel.send((function(*args, **kwargs), time.perf_counter() - started))

    def lap(self, seconds: float) -> float:
        """The mean seconds of a turn."""
        self.process.resume()
        self.channel.send(seconds)
        return self.answer()


def job_for_2018(trial: Trial) -> dict[str, Any]:
    current.start(current.Run(current.Settings(data="sample", device="cpu")))
    preparation.prepare(current.run.settings)
    inputs.take_for_mnist(trial.mnist)
    modules = {name: vars(importlib.import_module(name)) for name in LENT}
    path = Path("listing.py")
    return {
        "code": plain.script(source.read(path), trial.settings) if trial.is_shown else translated(path, trial.settings),
        "translated": {f"tlbook.lessons.{name}": translated(PACKAGE / f"lessons/{name}.py", {}) for name in TRANSLATED},
        "lent": {name: {k: v for k, v in members.items() if callable(v)} for name, members in modules.items()},
        "loaders": LOADERS,
    }


@contextlib.contextmanager
def workers_for(trial: Trial, *names: str) -> Iterator[dict[str, Worker]]:
    code = catalog.find(trial.listing).path.read_text(encoding="utf-8")
    for old, new in trial.edits.items():
        assert old in code, f"{trial.listing} no longer has {old}"
        code = code.replace(old, new)
    workers: dict[str, Worker] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(None):
        Path("listing.py").write_text(code, encoding="utf-8")
        try:
            for name in names:
                workers[name] = Worker(name, vars(trial) | (job_for_2018(trial) if name == "stack_2018" else {}))
            yield workers
        finally:
            for worker in workers.values():
                worker.process.kill()
                worker.process.wait()
