"""Faster ways to the same float32 results. docs/speed.md says how they stay out of sight.

Each looks at the setting `speed_ups` when it is used, so a later `setup` turns them off or on.
"""

from tlbook.bridge import startup
from tlbook.bridge.speed import dropout, gradients, losses, lstm, normalisation, repeated_runs, running


def install() -> None:
    running.install()
    repeated_runs.install()
    gradients.install()
    if startup.has_gpu():  # the rest stands in for slow CPU kernels
        return
    normalisation.install()
    losses.install()
    dropout.install()
    lstm.install()
