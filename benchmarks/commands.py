"""What a reader waits for besides training: commands, loading, augmentation, and the service's replies."""

import contextlib
import functools
import gzip
import io
import itertools
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import requests

import tlbook
from benchmarks import inputs
from benchmarks.figures import with_spread
from tlbook.book import catalog
from tlbook.datasets import manifest
from tlbook.datasets.corpus import read_corpus

REPEATS, ENOUGH_SECONDS = 5, 5
AUGMENTATIONS: dict[str, Any] = {"crop": {"wrg": 24, "hrg": 24}, "brightness": {"gamma": 0.1}, "rotation": {}}
Work = Iterator[tuple[str, Callable[[], Any]]]


def python(*arguments: Any) -> Callable[[], Any]:
    return functools.partial(subprocess.run, [sys.executable, *map(str, arguments)], check=True, capture_output=True)


def command(*arguments: Any) -> Callable[[], Any]:
    return python("-m", "tlbook", *arguments)


def until_first_step(listing_id: str) -> None:
    arguments = [sys.executable, "-m", "tlbook", "run", listing_id, "--quick", "--max-steps=1", "--lang=en"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert any("ends early" in line for line in process.stdout or [])
        process.kill()


def commands() -> Work:
    for name in ("list", "errata", "--help"):
        yield f"`tlbook {name}`", command(name)
    yield "`import tensorflow`, bare", python("-c", "import tensorflow")
    for name in ("ch02/mnist_simple", "ch05/word2vec", "ch06/ptb"):
        yield f"`tlbook run {name} --quick`, to the end of the first step", functools.partial(until_first_step, name)
    for name in ("ch02/mnist_simple", "ch13/srgan"):
        Path("mine.py").write_bytes(catalog.find(name).path.read_bytes() + b"\n")
        yield f"`tlbook diff` of a copy of `{name}`", command("diff", "mine.py", name, "--timeout=120")
    yield "`tlbook upstream ch02/mnist_simple`", command("upstream", "ch02/mnist_simple")
    yield "`tlbook upstream`, every listing", command("upstream")


def other_listings() -> Work:
    """Those with no row beside the 2018 stack: they train nothing, or are not in the book."""
    names = ["ch01/graphs_and_sessions", "ch01/placeholders", "ch04/vgg16_table", "ch05/compare_optimizers"]
    names += ["ch09/text_preparation", "ch09/parameter_server", "appendix/click_model"]
    for name in [*names, "appendix/click_model_distributed"]:
        yield f"`tlbook run {name} --quick`", command("run", name, "--quick")
    for name in ("vgg16", "vgg19", "inception_v3"):
        full_size = command("run", f"ch10/{name}", "--set=weights=random")
        yield f"`tlbook run ch10/{name}`, full size, random weights", full_size
    command("run", "ch05/word2vec", "--quick", "--max-steps=1")()
    yield "`tlbook run ch05/reuse_embeddings --quick`", command("run", "ch05/reuse_embeddings", "--quick")


def preparation() -> Work:
    tlbook.setup(data="sample", device="cpu")
    import tensorlayer as tl

    yield "`load_mnist_dataset`, the sample", tl.files.load_mnist_dataset
    for file in manifest.find("mnist").files:
        shape = [60_000 if "train" in file.name else 10_000] + [28, 28] * ("images" in file.name)
        header = np.array([0x800 + len(shape), *shape], ">i4").tobytes()
        Path(file.name).write_bytes(gzip.compress(header + np.random.randint(10, size=shape, dtype="u1").tobytes(), 1))
    inputs.take_for_mnist(".")
    yield "`load_mnist_dataset`, 70,000 pictures", tl.files.load_mnist_dataset
    for n_words in (170_000, 17_000_000):
        text = inputs.write_text(Path("text.txt").absolute(), n_words, 60_000)
        yield f"Reading {n_words:,} words", functools.partial(read_corpus, text)
        yield "`build_words_dataset` of them", functools.partial(tl.nlp.build_words_dataset, read_corpus(text))
    for count, side in [(128, 32), (16, 384)]:
        each = functools.partial(tl.prepro.threading_data, np.random.rand(count, side, side, 3).astype("f"))
        for name, options in AUGMENTATIONS.items():
            augment = functools.partial(each, getattr(tl.prepro, name), is_random=True, **options)
            yield f"`tl.prepro.{name}` of {count} pictures, {side} pixels a side", augment


def service() -> Work:
    command("run", "ch14/classifier", "--quick", "--max-steps=1")()
    arguments = [sys.executable, "-m", "tlbook", "run", "ch14/service", "--data=sample", "--set=port=0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as process, requests.Session() as user:
        try:
            lines = "".join(itertools.takewhile(lambda line: not line.startswith("Right:"), process.stdout or []))
            url = "http://" + lines.partition("http://")[2].partition("/predict")[0] + "/predict"
            user.trust_env = False
            for n_words in (10, 1000):
                ask = functools.partial(user.get, url, params={"text": "good " * n_words})
                ask().raise_for_status()
                yield f"`ch14/service` answers a message of {n_words:,} words", ask
        finally:
            process.kill()


def timings(work: Callable[[], Any]) -> list[float]:
    seconds: list[float] = []
    while len(seconds) < REPEATS and sum(seconds) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return seconds


def table(folder: Path, only: tuple[str, ...]) -> Iterator[str]:
    yield "| Work | Seconds |\n|---|---|"
    groups = [group for group in (commands, other_listings, service, preparation) if group.__name__ in only or not only]
    for group in groups:
        with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
            rows = [(name, timings(work)) for name, work in group()]
        yield from (f"| {name} | {with_spread(times, 1 if min(times) > 1 else 3)} |" for name, times in rows)
