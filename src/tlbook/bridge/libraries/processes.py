"""Since Python 3.14 a child process begins by running the script again. Those of 2018 have no guard against that."""

import multiprocessing.context
import sys

from tlbook.patching import patch, replace


@patch()
def forked_processes() -> None:
    """On Linux, `multiprocessing` forks unless the script chooses otherwise."""
    if sys.platform == "linux":
        # Not by set_start_method, which a script could then no longer call.
        replace(vars(multiprocessing.context)["_default_context"], _default_context=multiprocessing.get_context("fork"))
