"""The one way in which tlbook changes a library: replace, wrap, original, undo."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any

import wrapt
from packaging.requirements import Requirement

from tlbook.messages import TlbookError

TENSORFLOW, TENSORLAYER = "tensorflow>=2.22", "tensorlayer==1.8.3"


@dataclass(eq=False)
class Patch:
    """The changes that `install` makes. Its docstring says what they are for."""

    install: Callable[..., None]
    fits: Sequence[str]  # the versions that it was written for
    needs: Sequence[Any]  # private names, from `bridge.internals`. If one is gone, the patch stays off
    after: str  # a module that is slow to import. The patch waits for it, and `install` is given it
    state: str = "off"  # or waiting, or on

    @property
    def missing(self) -> list[str]:
        return [str(name) for name in self.needs if not name.exists]

    def describe(self) -> dict[str, str]:
        name = f"{self.install.__module__.split('.')[1]}.{self.install.__name__}"
        lists = {"fits": ", ".join(self.fits), "missing": ", ".join(self.missing)}
        return {"name": name, "purpose": self.install.__doc__ or "", "state": self.state, "after": self.after} | lists

    def apply(self) -> None:
        """Applying it again does nothing."""
        if self.state == "off" and not self.missing:
            self.state = "waiting"
            wrapt.register_post_import_hook(self.make_changes, self.after) if self.after else self.make_changes()

    def make_changes(self, *module: Any) -> None:
        """All of them, or none."""
        if self.state != "waiting":
            return
        installing.append(self)
        try:
            require(*self.fits)
            self.install(*module)
            self.state = "on"
        except BaseException:
            self.undo()
            raise
        finally:
            installing.pop()

    def undo(self) -> None:
        """What other patches have done to the same names stays."""
        for target in targets.values():
            if any(owner is self for owner, _ in target.changes):
                target.changes = [(owner, change) for owner, change in target.changes if owner is not self]
                target.rebuild()
        self.state = "off"


@dataclass
class Target:
    """One attribute of a module, a class or an object, with each change that has been made to it."""

    owner: Any
    name: str
    original: Any
    was_own: bool  # and not inherited or absent
    changes: list[tuple[Patch, Callable[[Any], Any]]] = field(default_factory=list)

    def rebuild(self) -> None:
        if self.changes or self.was_own:
            setattr(self.owner, self.name, functools.reduce(lambda old, one: one[1](old), self.changes, self.original))
        else:
            delattr(self.owner, self.name)


known: list[Patch] = []
installing: list[Patch] = []
targets: dict[tuple[int, str], Target] = {}


def patch(*fits: str, needs: Sequence[Any] = (), after: str = "") -> Callable[[Callable[..., None]], Patch]:
    """Makes a Patch of a function that calls `replace`, `wrap` or `change`."""

    def register(install: Callable[..., None]) -> Patch:
        known.append(Patch(install, fits, needs, after))
        return known[-1]

    return register


def apply(*modules: Any) -> None:
    """Applies every patch that these modules define."""
    for one in [one for module in modules for one in known if one.install.__module__ == module.__name__]:
        one.apply()


@functools.cache
def require(*requirements: str) -> None:
    for wanted in map(Requirement, requirements):
        for found in (one.version for one in list(metadata.distributions(name=wanted.name))[:1]):
            if not wanted.specifier.contains(found, prereleases=True):
                raise TlbookError("install.wrong_version", name=wanted.name, found=found, wanted=wanted)


def change(owner: Any, name: str, new_value: Callable[[Any], Any]) -> None:
    """`new_value` is given the present value."""
    if not ((target := targets.get((id(owner), name))) and target.changes):
        present = (inspect.getattr_static if inspect.isclass(owner) else getattr)(owner, name, None)
        target = targets[id(owner), name] = Target(owner, name, present, name in vars(owner))
    target.changes.append((installing[-1], new_value))
    target.rebuild()


def replace(owner: Any, *functions: Any, **values: Any) -> None:
    """Each of the `functions` takes the place of its namesake."""
    for name, value in ({function.__name__: function for function in functions} | values).items():
        change(owner, name, functools.partial(lambda new, old: new, value))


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


def arguments_of(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    """A call's arguments by name, defaults included."""
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return dict(bound.arguments)
