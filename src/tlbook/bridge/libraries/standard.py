"""Restores what Python's own library has lost since 3.6, for the reader's code only."""

import collections
import collections.abc
import fractions
import inspect
import math
import time
from typing import Any

from tlbook.bridge import old_names
from tlbook.patching import patch

ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")


def getargspec(function: Any) -> ArgSpec:
    return ArgSpec(*inspect.getfullargspec(function)[:4])


@patch()
def python_of_2018() -> None:
    """For the reader's code: `time.clock`, `collections.Iterable` and its kin, `fractions.gcd`, `getargspec`."""
    old_names.restore(time, clock=time.perf_counter)
    old_names.restore(collections, collections.abc)
    old_names.restore(fractions, gcd=math.gcd)
    old_names.restore(inspect, getargspec=getargspec)
