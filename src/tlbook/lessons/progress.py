"""A progress bar for a training loop, and its expected time."""

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tqdm import tqdm
from tqdm.contrib import DummyTqdmFile

from tlbook import current
from tlbook.messages import say
from tlbook.messages.display import duration

TIMING_SECONDS = 2


@dataclass
class Progress:
    """Loop over it as over the range. The bar stays out of log files, and what the loop prints appears above it."""

    steps: range

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[int]:
        steps = with_expected_time(self.steps)
        if not (sys.stdout.isatty() or current.notebook_shell()):
            yield from steps
            return
        bar = tqdm(steps, total=len(self), file=sys.stdout, unit="step", mininterval=0.5, leave=False)
        with bar, contextlib.redirect_stdout(DummyTqdmFile(sys.stdout)):
            yield from bar


def with_expected_time(steps: range) -> Iterator[int]:
    settings = current.run.settings
    remaining = iter(steps)
    for done, step in enumerate(remaining):
        yield step
        if done == 0:  # the first step also prepares the graph
            started = time.perf_counter()
        elif (elapsed := time.perf_counter() - started) > TIMING_SECONDS:
            rate = done / elapsed
            total = min(len(steps), settings.max_steps or len(steps), int(rate * 60 * (settings.minutes or 1e9)))
            say("run.expected_time", duration=duration(total / rate), steps=total, rate=rate)
            break
    yield from remaining
