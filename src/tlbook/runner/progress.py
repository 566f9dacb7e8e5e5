"""The expected time of the outermost loop that trains, and its progress bar."""

import contextlib
import math
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import Any

from tlbook import current
from tlbook.messages import say
from tlbook.messages.display import duration

TIMING_SECONDS = 2
LONG_TURN_SECONDS = 10  # beside such a turn, preparing the graph is too little to matter


def with_progress(items: Iterable[Any], run: current.Run) -> Iterator[Any]:
    run.observed.is_in_loop = True
    try:
        remaining, pace = iter(items), Pace(run.observed)
        for done, item in enumerate(remaining, 1):
            yield item
            if pace.is_known(done):
                total = len(items) if isinstance(items, Sized) else None
                if total:
                    say_expected_time(run.settings, pace, done, total)
                yield from with_bar(remaining, done, total)
    finally:
        run.observed.is_in_loop = False


class Pace:
    """Of a loop's turns. The first that trains also prepares the graph, so timing begins after it."""

    def __init__(self, seen: current.Observed) -> None:
        self.seen, self.is_warm = seen, False
        self.steps_per_turn = self.steps_per_second = 0.0
        self.restart(done=0)

    def restart(self, done: int) -> None:
        self.done, self.steps, self.started = done, self.seen.steps, time.perf_counter()

    def is_known(self, done: int) -> bool:
        if not (steps := self.seen.steps - self.steps):
            return False
        seconds = time.perf_counter() - self.started
        if seconds > (TIMING_SECONDS if self.is_warm else LONG_TURN_SECONDS):
            self.steps_per_turn, self.steps_per_second = steps / (done - self.done), steps / seconds
            return True
        if not self.is_warm:
            self.is_warm = True
            self.restart(done)
        return False


def say_expected_time(settings: current.Settings, pace: Pace, done: int, total: int) -> None:
    rate = pace.steps_per_second
    steps = min(total * pace.steps_per_turn, settings.max_steps or math.inf, rate * 60 * (settings.minutes or math.inf))
    if done < total:
        say("run.expected_time", duration=duration(steps / rate), steps=round(steps), rate=round(rate, 1))


def with_bar(remaining: Iterator[Any], done: int, total: int | None) -> Iterator[Any]:
    """The bar stays out of log files, and what the loop prints appears above it."""
    if not (sys.stdout.isatty() or current.notebook_shell()):
        yield from remaining
        return
    from tqdm import tqdm
    from tqdm.contrib import DummyTqdmFile

    bar = tqdm(remaining, initial=done, total=total, file=sys.stdout, unit="", mininterval=0.5, leave=False)
    with bar, contextlib.redirect_stdout(DummyTqdmFile(sys.stdout)):
        yield from bar
