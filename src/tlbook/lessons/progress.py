"""Readers' copies of the listings loop over `Progress(steps)`. The runner gives every training loop its bar."""


def Progress(steps: range) -> range:
    return steps
