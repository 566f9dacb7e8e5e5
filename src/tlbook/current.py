"""The run in progress: its settings, and what the bridge has seen of it so far."""

import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tlbook.messages import TlbookError, say, suggestion
from tlbook.source import Source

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
    stop_at_nan: bool = True
    speed_ups: bool = True  # off: every op is the one that the code names

    def __post_init__(self) -> None:
        for name, choices in {"data": DATA_CHOICES, "device": DEVICE_CHOICES}.items():
            value = getattr(self, name)
            if value not in choices:
                raise TlbookError("run.unknown_choice", name=name, value=value, hint=suggestion(str(value), choices))

    def as_options(self) -> list[str]:
        """For another `tlbook run`."""
        values = {name: getattr(self, name) for name in ("data", "device", "seed", "max_steps", "minutes")}
        options = [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value is not None]
        return options + ["--trace"] * self.trace + ["--no-speed-ups"] * (not self.speed_ups)

    @property
    def is_trial(self) -> bool:
        return self.data == "sample" or bool(self.max_steps or self.minutes)


class Tally(NamedTuple):
    steps: int = 0
    seconds: float = 0.0


@dataclass
class Run:
    settings: Settings = field(default_factory=Settings)
    script: Source | None = None  # set when tlbook executes a file
    target: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    namespace: dict[str, Any] = field(default_factory=dict)  # the listing's global variables
    launch_folder: Path = field(default_factory=Path.cwd)
    folder: Path = Path()  # for tlbook's own output
    datasets: dict[str, str] = field(default_factory=dict)  # name -> book, unverified, sample or own
    not_trained_on: set[str] = field(default_factory=set)  # of those
    prepared_data: Path | None = None  # another run's file, which is read in place of them all
    cells: Any = None  # in a listing's notebook, its NotebookCells
    saved_tally: Tally = Tally()  # when the checkpoint was last saved
    has_resumed: bool = False
    epochs: dict[str, int] = field(default_factory=dict)  # that the weights have had, by stage
    placement: dict[str, str] = field(default_factory=dict)  # trained variable -> cpu or gpu
    steps: int = 0
    refused_steps: int = 0  # asked for after the limit was reached
    seconds: float = 0.0
    first_step_at: float | None = None
    last_step_ended: float | None = None  # None once something else, such as evaluation, has run
    limit_reached: bool = False
    has_session: bool = False
    is_playing: bool = False  # an agent's moves, and the runs that choose them, are part of its training

    @property
    def tally(self) -> Tally:
        return Tally(self.steps, self.seconds)

    def go_back_to(self, tally: Tally) -> None:
        """The weights are again as they were then, so the steps since no longer count."""
        self.steps, self.seconds = tally
        self.refused_steps, self.first_step_at = 0, None
        self.limit_reached = self.steps == self.settings.max_steps

    def count_step(self, started: float) -> None:
        """Counts a training step that began at `started` on the `time.perf_counter` clock."""
        now = time.perf_counter()
        self.steps += 1
        trained_in.add(self.folder)
        self.seconds += now - (self.last_step_ended or started)  # preparing the batch is training too
        self.last_step_ended = now
        self.first_step_at = self.first_step_at or started
        out_of_time = self.settings.minutes is not None and now - self.first_step_at >= 60 * self.settings.minutes
        if out_of_time or self.steps == self.settings.max_steps:
            self.limit_reached = True
            say("run.stopped_early", steps=self.steps)

    def count_move(self, started: float) -> None:
        """A move in a game. Where no network is trained, as with a Q-table, it is the training step."""
        self.is_playing = True
        self.last_step_ended = self.last_step_ended or started
        if not (self.has_session or self.limit_reached):
            self.count_step(started)


run = Run()
trained_in: set[Path] = set()  # the folders of this process's runs


def start(settings: Settings, **fields: Any) -> None:
    global run
    # A notebook's earlier run has left the process inside its output folder.
    run = Run(settings, launch_folder=run.launch_folder if run.cells else Path.cwd(), **fields)


def notebook_shell() -> Any:
    """The IPython shell, or None outside a notebook."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
