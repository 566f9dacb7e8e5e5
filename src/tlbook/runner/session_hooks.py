"""All that happens around `Session.run`, as one list. The first hook is the outermost; a patch may add one."""

import functools
from collections.abc import Callable
from typing import Any

from tlbook import current
from tlbook.bridge.speed import repeated_runs
from tlbook.bridge.tensorflow.sessions import BaseSession, Proceed, RunCall, plain_run
from tlbook.diagnosis import restoring, session_errors
from tlbook.patching import TENSORFLOW, patch, replace
from tlbook.runner import steps

Hook = Callable[[RunCall, Proceed], Any]
hooks: tuple[Hook, ...] = (
    session_errors.stop_at_nan,
    session_errors.explain,
    restoring.notice_lost_weights,
    steps.count,
    repeated_runs.reuse_plan,
)


@functools.cache
def chained(hooks: tuple[Hook, ...]) -> Proceed:
    if not hooks:
        return lambda call: plain_run(call.session, call.fetches, call.feed_dict, call.options, call.metadata)
    first, proceed = hooks[0], chained(hooks[1:])
    return lambda call: first(call, proceed)


def run(session: Any, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
    return chained(hooks)(RunCall(current.run, session, fetches, feed_dict, options, run_metadata))


@patch(TENSORFLOW)
def hooks_around_run() -> None:
    """`Session.run` stops at NaN, explains its errors, and counts and limits training steps."""
    replace(BaseSession, run)
