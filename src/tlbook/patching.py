"""The one way in which tlbook changes a library: replace, wrap, original, undo."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

import wrapt

from tlbook.messages import TlbookError

ABSENT = object()


@dataclass(eq=False)
class Patch:
    """The changes that `install` makes. Its docstring says what they are for."""

    install: Callable[..., None]
    fits: tuple[str, ...]  # the versions that it was written for, such as "tensorlayer==1.8.3"
    is_applied: bool = False

    @property
    def name(self) -> str:
        return f"{self.install.__module__.removeprefix('tlbook.')}.{self.install.__name__}"

    def apply(self, *arguments: Any) -> None:
        """Makes all of the changes or none. Applying it again does nothing."""
        if self.is_applied:
            return
        for requirement in self.fits:
            require(requirement)
        installing.append(self)
        try:
            self.install(*arguments)
        except BaseException:
            self.undo()
            raise
        finally:
            installing.pop()
        self.is_applied = True

    def undo(self) -> None:
        """What other patches have done to the same names stays."""
        for target in targets.values():
            if any(owner is self for owner, _ in target.changes):
                target.changes = [(owner, change) for owner, change in target.changes if owner is not self]
                target.rebuild()
        self.is_applied = False


@dataclass
class Target:
    """One attribute of a module, a class or an object, with each change that has been made to it."""

    owner: Any
    name: str
    original: Any
    was_own: bool  # and not inherited
    changes: list[tuple[Patch, Callable[[Any], Any]]] = field(default_factory=list)

    def rebuild(self) -> None:
        if self.changes or self.was_own:
            value = functools.reduce(lambda value, change: change[1](value), self.changes, self.original)
            setattr(self.owner, self.name, value)
        else:
            delattr(self.owner, self.name)


installing: list[Patch] = []
targets: dict[tuple[int, str], Target] = {}


def patch(*fits: str) -> Callable[[Callable[..., None]], Patch]:
    """Makes a Patch of a function that calls `replace` and `wrap`."""
    return lambda install: Patch(install, fits)


@functools.cache
def require(requirement: str) -> None:
    from packaging.requirements import Requirement  # slow to import, and the light commands patch nothing

    wanted = Requirement(requirement)
    if not wanted.specifier.contains(found := metadata.version(wanted.name), prereleases=True):
        raise TlbookError("install.wrong_version", name=wanted.name, found=found, wanted=wanted)


def change(owner: Any, name: str, new_value: Callable[[Any], Any]) -> None:
    target = targets.get((id(owner), name))
    if not (target and target.changes):
        target = targets[id(owner), name] = Target(owner, name, getattr(owner, name, ABSENT), name in vars(owner))
    value = new_value(getattr(owner, name, ABSENT))
    setattr(owner, name, value)
    target.changes.append((installing[-1], new_value))


def replace(owner: Any, **values: Any) -> None:
    for name, value in values.items():
        change(owner, name, functools.partial(lambda value, _: value, value))


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Makes `owner.name(...)` call `wrapper(function, ...)`. A method's `self` is its first argument, as usual."""

    def wrapped(function: Any) -> Any:
        def call(_: Any, instance: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return wrapper(function, *(args if instance is None else (instance, *args)), **kwargs)

        return wrapt.FunctionWrapper(function, call)

    getattr(owner, name)  # a name that is gone is an error now, and not at its first call
    change(owner, name, wrapped)


def original(owner: Any, name: str) -> Any:
    target = targets.get((id(owner), name))
    return target.original if target and target.changes else getattr(owner, name)
