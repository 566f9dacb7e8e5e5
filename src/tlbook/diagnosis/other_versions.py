"""Tells a name that another version of a library has from a misspelt one."""

import functools
import json
import re
import sys
import tomllib

from tlbook.messages import text
from tlbook.paths import DATA

PUBLIC_NAMES = {  # of modules
    r"\._api\.v2(\.compat\.v1)?": "",
    r"^tf_keras.*legacy\.layers$": "tensorflow.layers",
    r"^tf_keras(\.api\._v\d\.keras)?": "keras",
    r"^gymnasium": "gym",
}


@functools.cache
def names_of_2018() -> dict[str, list[str]]:
    """By module, as `tests/stack_2018/names.py` found them."""
    return {module: names.split() for module, names in json.loads((DATA / "names_2018.json").read_bytes()).items()}


def coverage(packages: list[str]) -> dict[str, list[int]]:
    """How many names each had, and how many of those a reader's code finds. A module counts for the nearest."""
    counts = {package: [0, 0] for package in packages}
    for path, names in names_of_2018().items():
        if package := max((one for one in packages if f"{path}.".startswith(f"{one}.")), key=len, default=None):
            counts[package][0] += len(names)
            counts[package][1] += sum(can_import(path, name) for name in names)
    return counts


def can_import(module: str, name: str) -> bool:
    try:
        exec(f"from {module} import {name}", {"__name__": "__main__"})
    except ImportError:
        return False
    return True


def lacking(error: BaseException) -> tuple[str, str]:
    """The module, as the reader names it, and the name that it does not have."""
    module = name = ""
    if isinstance(error, ModuleNotFoundError):
        module, _, name = (error.name or "").rpartition(".")
    elif isinstance(error, ImportError) and (
        found := re.match(r"cannot import name '(\w+)' from '([\w.]+)'", str(error))
    ):
        name, module = found.groups()
    elif isinstance(error, AttributeError) and error.name:
        module, name = str(getattr(error.obj, "__name__", "")), error.name
    for inner, public in PUBLIC_NAMES.items():
        module = re.sub(inner, public, module)
    return module, name


def cause_of(error: BaseException) -> str:
    module, name = lacking(error)
    if name in names_of_2018().get(module, ()):
        return text("errors.not_restored", name=f"{module}.{name}")
    later = tomllib.loads((DATA / "later_names.toml").read_text(encoding="utf-8"))
    releases = [release for release, modules in later.items() if name in modules.get(module, "").split()]
    if not releases:
        return ""
    message = text("errors.later_release", name=f"{module}.{name}", release=" / ".join(releases))
    has_twin = hasattr(sys.modules.get(module), f"{name}Layer")
    return f"{message} {text('errors.name_in_the_book', name=f'{name}Layer')}" if has_twin else message
