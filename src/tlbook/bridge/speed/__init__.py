"""Faster ways to the same float32 results. docs/speed.md says how they stay out of sight."""

from tlbook.bridge import startup
from tlbook.bridge.speed import dropout, gradients, losses, lstm, normalisation, repeated_runs, running

EVERYWHERE = [running.twin_sessions, repeated_runs.repeated_runs, gradients.needed_gradients]
ON_THE_CPU = [normalisation.fast_normalisation, losses.fast_losses, lstm.fast_lstms, dropout.fast_dropout]


def switch(is_on: bool) -> None:
    if is_on:
        running.twins_kept_up.apply()  # it stays on, for the sessions that have a twin already
    for speed_up in EVERYWHERE + ([] if startup.has_gpu() else ON_THE_CPU):
        speed_up.apply() if is_on else speed_up.undo()
