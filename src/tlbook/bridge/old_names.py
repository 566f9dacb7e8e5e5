"""Gives a library's module a name back for the reader's code. To other libraries it stays as it is today."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from tlbook.bridge.readers_code import is_readers_module
from tlbook.patching import change


def restore(module: ModuleType, *homes: Any, **values: Any) -> None:
    """For a patch. A name that the module lacks is one of the `values`, or is looked for in the `homes`."""

    def with_old_names(usual: Callable[[str], Any] | None) -> Callable[[str], Any]:
        def look_up(name: str) -> Any:
            if not name.startswith("_") and is_readers_module(sys._getframe(1).f_globals):
                if name in values:
                    return values[name]
                for home in homes:
                    if hasattr(home, name):
                        return getattr(home, name)
            if usual:
                return usual(name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)

        return look_up

    change(module, "__getattr__", with_old_names)
