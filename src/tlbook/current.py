"""The run in progress: what was asked for, which does not change, and what has been observed of it."""

import dataclasses
import json
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tlbook.book.catalog import Listing
from tlbook.book.source import Source
from tlbook.messages import TlbookError, say, suggestion

DATA_CHOICES = ("book", "sample")
DEVICE_CHOICES = ("auto", "cpu", "gpu")


@dataclass(frozen=True)
class Settings:
    data: str = "book"
    device: str = "auto"
    seed: int = 0
    max_steps: int | None = None
    minutes: float | None = None
    trace: bool = False  # show an error's whole trace, in place of its explanation
    speed_ups: bool = True  # off: every op is the one that the code names
    is_recording: bool = False  # for a blueprint, which needs no download, no other process and no checkpoint

    def __post_init__(self) -> None:
        for name, choices in {"data": DATA_CHOICES, "device": DEVICE_CHOICES}.items():
            value = getattr(self, name)
            if value not in choices:
                raise TlbookError("run.unknown_choice", name=name, value=value, hint=suggestion(str(value), choices))

    def child_command(self, target: str | Path, *options: str) -> list[str]:
        """Another `tlbook run`, with all of these settings."""
        settings = f"--settings={json.dumps(vars(self))}"
        return [sys.executable, "-m", "tlbook", "run", str(target), settings, *options]


class Tally(NamedTuple):
    steps: int = 0
    seconds: float = 0.0


@dataclass
class Observed:
    namespace: dict[str, Any] = field(default_factory=dict)  # the listing's global variables
    cells: Any = None  # in a listing's notebook, its NotebookCells
    datasets: dict[str, str] = field(default_factory=dict)  # name -> book, unverified, sample or own
    not_trained_on: set[str] = field(default_factory=set)  # of those
    prepared_data: Path | None = None  # another run's file, which is read in place of them all
    has_session: bool = False
    no_batch: str = ""  # why the latest `tl.iterate` loop got none
    is_playing: bool = False  # an agent's moves, and the runs that choose them, are part of its training
    placement: dict[str, str] = field(default_factory=dict)  # trained variable -> cpu or gpu
    steps: int = 0
    refused_steps: int = 0  # asked for after the limit was reached
    limit_reached: bool = False
    ended_loops: int = 0  # by that limit
    is_in_loop: bool = False
    seconds: float = 0.0
    first_step_at: float | None = None
    last_step_ended: float | None = None  # None once something else, such as evaluation, has run
    checkpoint: Any = None  # the latest Checkpoint
    has_resumed: bool = False
    epochs: dict[str, int] = field(default_factory=dict)  # that the weights have had, by stage
    saved_tally: Tally = Tally()  # when the checkpoint was last saved

    @property
    def tally(self) -> Tally:
        return Tally(self.steps, self.seconds)


@dataclass(frozen=True)
class Run:
    settings: Settings = Settings()
    script: Source | None = None  # set when tlbook executes a file
    target: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    launch_folder: Path = field(default_factory=Path.cwd)
    folder: Path = Path()  # for tlbook's own output
    listing: Listing | None = None
    observed: Observed = field(default_factory=Observed)

    def count_step(self, started: float) -> None:
        """Counts a training step that began at `started` on the `time.perf_counter` clock."""
        seen, minutes, now = self.observed, self.settings.minutes, time.perf_counter()
        seen.steps += 1
        seen.seconds += now - (seen.last_step_ended or started)  # preparing the batch is training too
        seen.last_step_ended, seen.first_step_at = now, seen.first_step_at or started
        if seen.steps == self.settings.max_steps or (minutes and now - seen.first_step_at >= 60 * minutes):
            seen.limit_reached = True
            say("run.stopped_early", steps=seen.steps)

    def go_back_to(self, tally: Tally) -> None:
        """The weights are again as they were then, so the steps since no longer count."""
        seen = self.observed
        (seen.steps, seen.seconds), seen.refused_steps, seen.first_step_at = tally, 0, None
        seen.limit_reached = seen.steps == self.settings.max_steps


run = Run()


def start(new: Run, **changes: Any) -> Run:
    global run
    run = dataclasses.replace(new, **changes)
    return run


def path_of(name: object) -> Path:
    """A path as the reader typed it, which a listing needs while it works in its output folder."""
    return run.launch_folder / str(name)


def note_data(name: object, kind: str = "own") -> None:
    run.observed.datasets[str(name)] = kind


def notebook_shell() -> Any:
    """The IPython shell, or None outside a notebook."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
