"""The one way to walk a graph, whether of ops or of a blueprint's nodes."""

from collections.abc import Callable, Iterable
from typing import Any


def in_order(last: Iterable[Any], needs: Callable[[Any], Iterable[Any]]) -> list[Any]:
    """These and all that they need, each after what it needs."""
    ordered, seen = [], set()
    waiting = [(node, False) for node in last][::-1]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            ordered.append(node)
        elif node not in seen:
            seen.add(node)
            waiting += [(node, True), *((needed, False) for needed in needs(node))]
    return ordered
