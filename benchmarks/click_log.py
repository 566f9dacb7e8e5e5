"""Times `ClickLog` beside the plain Python loop of the readers' report, and measures its memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil

from benchmarks.figures import with_spread
from tlbook import slots
from tlbook.datasets import clicks

REPEATS = 5
FIELDS = [slots.sparse_float_vector("0", clicks.SIZES[0]), slots.integer_value("click", 2)]
FIELDS += [slots.integer_sequence(str(n), size) for n, size in enumerate(clicks.SIZES) if n]


def plain_loop(path: Path) -> Iterator[Any]:
    """It checks nothing, and its rows are still to be made into arrays."""
    with path.open() as file:
        for line in file:
            columns = line.strip().split("\t")
            vector, first, second, third = [], [], [], []
            for item in columns[15:]:
                slot_text, value_text = item.split(":")
                slot, value = int(slot_text), float(value_text)
                if slot < 55314:
                    vector.append((slot, value))
                elif slot < 55317:
                    first.append((slot, value))
                elif slot < 55767:
                    second.append((slot, value))
                else:
                    third.append((slot, value))
            yield vector, first, second, third, int(columns[2])


def read_all(path: Path) -> int:
    return sum(map(len, slots.ClickLog(path, FIELDS)))


def seconds(read: Callable[[], int], n_rows: int) -> float:
    started = time.perf_counter()
    assert read() == n_rows
    return time.perf_counter() - started


def peak_megabytes(path: Path) -> float:
    with subprocess.Popen([sys.executable, "-m", "benchmarks.click_log", path]) as child:
        peak = 0
        while child.poll() is None:
            peak = max(peak, psutil.Process(child.pid).memory_info().rss)
            time.sleep(0.005)
    return peak / 1e6


def measure(path: Path, n_rows: int, n_items: int) -> str:
    clicks.write_log(path, n_rows, n_items)
    readers = (lambda: sum(1 for _ in plain_loop(path)), lambda: read_all(path))
    pairs = [[seconds(read, n_rows) for read in readers] for _ in range(REPEATS)]
    ratios = [plain / ours for plain, ours in pairs]
    plain, ours = map(statistics.median, zip(*pairs, strict=True))
    log = f"{n_rows:,} × {n_items} items, {path.stat().st_size / 1e6:.0f} MB"
    return f"| {log} | {plain:.2f} | {ours:.2f} | {with_spread(ratios)} | {peak_megabytes(path):.0f} |"


def table(folder: Path, only: tuple[str, ...]) -> Iterator[str]:
    yield "| Rows | Plain loop, s | `ClickLog`, s | Times as fast | Peak memory, MB |\n|---|---|---|---|---|"
    for shape in [(15_000, 125), (150_000, 125), (300_000, 12)]:  # the report's rows have over 120 items
        yield measure(folder / "log.tsv", *shape)


if __name__ == "__main__":
    read_all(Path(sys.argv[1]))
