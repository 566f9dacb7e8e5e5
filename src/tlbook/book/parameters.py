"""A script's top-level parameters: finding them, checking new values, and putting those in."""

import ast
import contextlib
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tlbook.book.catalog import Listing
from tlbook.book.source import Source
from tlbook.messages import TlbookError, suggestion

COMPUTED: Any = ...  # stands for a default that is not a literal


def assignments(body: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], ast.stmt, str, Any]]:
    """(block, statement, name, value) for each assignment outside functions and loops."""
    for statement in body:
        if isinstance(statement, ast.If | ast.With | ast.Try):
            yield from assignments(statement.body)
            yield from assignments(getattr(statement, "orelse", []))
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                for name, value in unpack(target, statement.value):
                    yield body, statement, name, value


def unpack(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, Any]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        for pair in zip(target.elts, value.elts, strict=True):
            yield from unpack(*pair)
    elif isinstance(target, ast.Name):
        try:
            yield target.id, ast.literal_eval(value)
        except (ValueError, TypeError):
            yield target.id, COMPUTED


def defaults(source: Source) -> dict[str, Any]:
    """Those of the tagged parameters cell or, in a file without one, of the whole top level."""
    cell = source.parameters_cell
    found: dict[str, Any] = {}
    for _, statement, name, value in assignments(ast.parse(source.code, str(source.path)).body):
        if cell is None or statement.lineno in cell.lines:
            found.setdefault(name, value)
    return found


def inject(tree: ast.Module, source: Source, values: dict[str, Any]) -> None:
    """Adds `name = value` after the default, so that every line keeps its number."""
    cell = source.parameters_cell
    seen = set()
    for block, statement, name, default in list(assignments(tree.body)):
        # Without a cell, `n_epoch = 200` may stand twice; but `rate = rate / 2` builds on the new value.
        is_default = statement.lineno in cell.lines if cell else name not in seen or default is not COMPUTED
        seen.add(name)
        if name in values and is_default:
            [replacement] = ast.parse(f"{name} = {values[name]!r}").body
            for node in ast.walk(replacement):
                ast.copy_location(node, statement)
            block.insert(block.index(statement) + 1, replacement)


def overrides(
    source: Source, listing: Listing | None, typed: Iterable[str], quick: bool = False, preset: str | None = None
) -> dict[str, Any]:
    """The values that --preset, --quick and --set ask for; a later one wins."""
    target = listing.id if listing else source.path.name
    presets = listing.presets if listing else {}
    if preset and preset not in presets:
        raise TlbookError("run.unknown_preset", target=target, name=preset, hint=suggestion(preset, presets))
    values = (presets[preset] if preset else {}) | (listing.quick if listing and quick else {})
    for assignment in typed:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise TlbookError("run.set_needs_value", assignment=assignment)
        known, name = defaults(source), listing.renamed.get(name, name) if listing else name
        if name not in known:
            raise TlbookError("run.unknown_parameter", name=name, target=target, hint=suggestion(name, known))
        values[name] = parse(name, value, known[name])
        if listing:
            values[name] = checked(listing, name, values[name], known[name])
    return values


def parse(name: str, typed: str, default: Any) -> Any:
    """What the reader typed, as a value of the default's kind."""
    value: Any = {"true": True, "false": False, "none": None}.get(typed.lower(), typed)
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        value = ast.literal_eval(typed)
    is_number = type(value) is int or (type(value) is float and math.isfinite(value))
    if isinstance(default, str) or (default is None and is_number and Path(typed).exists()):  # a folder named 20240101
        return value if isinstance(value, str) else typed
    if isinstance(default, bool):
        if value not in (0, 1):
            raise TlbookError("run.needs_bool", name=name, value=typed)
        return bool(value)
    if isinstance(default, int | float):
        if not is_number:
            raise TlbookError("run.needs_float", name=name, value=typed)
        return type(default)(value) if value == int(value) else value
    if isinstance(default, list | tuple) and not isinstance(value, list | tuple):
        raise TlbookError("run.needs_list", name=name, value=typed, default=default)
    return value if is_number or not isinstance(value, float) else typed


def checked(listing: Listing, name: str, value: Any, default: Any) -> Any:
    """Refuses a value that the listing cannot work with, before anything slow has started."""
    if name in listing.choices:
        choice = str(value).lower().replace("-", "_")
        if choice not in listing.choices[name]:
            hint = suggestion(choice, listing.choices[name])
            raise TlbookError("run.unknown_choice", name=name, value=value, hint=hint)
        return choice
    if type(default) is int and type(value) is not int:
        raise TlbookError("run.needs_int", name=name, value=value)
    if name == "learning_rate" and isinstance(value, str):  # its default may be None
        raise TlbookError("run.needs_float", name=name, value=value)
    if name in listing.multiple_of:
        require_multiple(name, value, listing.multiple_of[name])
    least = 1 if type(default) is int and default > 0 and listing.quick.get(name) != 0 else 0
    may_be_negative = type(default) in (int, float) and default < 0
    if type(value) in (int, float) and value < least and not may_be_negative:
        raise TlbookError("run.too_small", name=name, value=value, least=least)
    return value


def require_multiple(name: str, value: int, factor: int) -> None:
    if value % factor:
        raise TlbookError("run.needs_multiple", name=name, value=value, factor=factor)


def anchored(value: Any, folder: Path, default: Any = "") -> Any:
    """A run works inside its output folder, so a path that the reader gave from `folder` is made absolute."""
    if not isinstance(value, str) or not value:
        return value
    with contextlib.suppress(OSError, RuntimeError):  # a sentence can be too long to be a path
        path = folder / Path(value).expanduser()
        # A bare word such as `adam` stays a word, even beside a folder of that name.
        if path.exists() and (path.is_file() or default is None or not value.isidentifier()):
            return str(path)
    return value
