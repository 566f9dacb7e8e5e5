"""TensorFlow says only "Missing required positional argument". This adds the function and the argument."""

import contextlib
import inspect
import sys
import traceback
from typing import Any

from tlbook.bridge import internals
from tlbook.patching import TENSORFLOW, patch, wrap


def name_the_function(filter_frames: Any, trace: Any) -> Any:
    """TensorFlow calls this for every error that leaves one of its functions."""
    error = sys.exception()
    if isinstance(error, TypeError) and error.args == ("Missing required positional argument",):
        call = list(traceback.walk_tb(trace))[-1][0].f_locals
        with contextlib.suppress(KeyError, ValueError):
            function = call["dispatch_target"]
            try:
                inspect.signature(function).bind(*call["args"], **call["kwargs"])
            except TypeError as missing:
                error.args = (f"{function.__name__}() is {missing}",)
    return filter_frames(trace)


@patch(TENSORFLOW, needs=[internals.filter_frames])
def named_arguments() -> None:
    """A TensorFlow function that lacks an argument says its name and the argument's."""
    wrap(*internals.filter_frames.place, name_the_function)
