"""Where in the reader's code a call is being made, and on which lines its values were typed.

`n_units=hidden` is followed back to `hidden = 800`, and a function's parameter to its caller's argument.
"""

import ast
import dataclasses
import functools
import inspect
import itertools
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

import numpy as np
import tensorflow as tf
import tensorlayer as tl

from tlbook import current
from tlbook.blueprint.model import CallSite, TypedValue
from tlbook.blueprint.recorder import known_data
from tlbook.blueprint.recorder.outline import Outline, Scope, outline_of
from tlbook.bridge.readers_code import is_readers, readers_frames

MOST_STEPS_BACK = 5
UNKNOWN = object()


@dataclass
class RunningExpression:
    """A frame of the reader's code, and the expression that it is evaluating."""

    frame: FrameType
    outline: Outline
    node: ast.AST
    caller: "RunningExpression | None"


def file_label(filename: str) -> str:
    assert current.run.script
    script = current.run.script.path
    return "" if filename == str(script) else os.path.relpath(filename, script.parent).replace(os.sep, "/")


def current_place() -> RunningExpression | None:
    place = None
    for frame in reversed(list(readers_frames(sys._getframe()))):
        outline = outline_of(frame.f_code.co_filename)
        if node := outline.running_in(frame):
            place = RunningExpression(frame, outline, node, place)
    return place


def here(with_loop: bool = False) -> CallSite:
    """`with_loop` adds the typed values of the `for` around the call, which say how often it is made."""
    place = current_place()
    return site_of(place, with_loop) if place else CallSite()


def site_of(place: RunningExpression, with_loop: bool = False) -> CallSite:
    statement = place.outline.statement_of(place.node)
    found = dict.fromkeys(typed_in(place.node, place, statement.lineno, (), MOST_STEPS_BACK))
    if with_loop and isinstance(loop := place.outline.parents[statement], ast.For):
        found |= dict.fromkeys(typed_in(loop.iter, place, loop.lineno, ("steps_in_a_row",), 1))
    line = getattr(place.node, "lineno", statement.lineno)
    return CallSite(line, file_label(place.outline.filename), statement.lineno, tuple(found))


def call_given(part: str) -> CallSite:
    """The innermost running call that names this part of the data, such as `evaluate(X_test, y_test)`."""
    place = current_place()
    while place:
        site = site_of(place)
        if any(typed.value == part for typed in site.typed_values):
            return site
        place = place.caller
    return here()


def loop_around() -> CallSite:
    """What the innermost `for` around the running call goes through."""
    place = current_place()
    while place:
        if loop := next((one for one in place.outline.around(place.node) if isinstance(one, ast.For)), None):
            return site_of(dataclasses.replace(place, node=loop.iter))
        place = place.caller
    return here()


def is_plain(value: Any) -> bool:
    return value is None or isinstance(value, int | float) or (isinstance(value, str) and value.isidentifier())


def value_of(node: ast.AST, frame: FrameType) -> Any:
    """Looks up a name, an attribute or an item. Never calls anything."""
    try:
        match node:
            case ast.Name(id=name):
                return frame.f_locals[name] if name in frame.f_locals else frame.f_globals[name]
            case ast.Attribute(value=owner, attr=attribute):
                return getattr(value_of(owner, frame), attribute)
            case ast.Subscript(value=owner, slice=ast.Constant(value=key)):
                settings = value_of(owner, frame)
                return settings.get(key, UNKNOWN) if isinstance(settings, dict) else UNKNOWN
    except Exception:  # a property can raise anything
        pass
    return UNKNOWN


def typed_in(
    node: ast.AST, place: RunningExpression, before: int, keywords: tuple[str, ...], steps: int
) -> Iterator[TypedValue]:
    """The typed values in `node`, which belongs to a statement on line `before`."""

    def typed(value: Any, at: Any = node) -> TypedValue:
        return TypedValue(value, at.lineno, file_label(place.outline.filename), keywords)

    value = value_of(node, place.frame)
    value = value.item() if isinstance(value, np.generic) else value
    match node:
        case ast.Constant(value=literal):
            if is_plain(literal):
                yield typed(literal)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            yield typed(-number)
        case ast.keyword(arg=keyword, value=argument):
            if keyword != "name":
                yield from typed_in(argument, place, before, (*keywords, keyword) if keyword else keywords, steps)
        case ast.Call(func=function, args=arguments, keywords=named):
            positional = itertools.zip_longest(parameter_names(value_of(function, place.frame)), arguments)
            as_keywords = [ast.keyword(name, argument) for name, argument in positional if argument]
            for part in (function, *as_keywords, *named):
                yield from typed_in(part, place, before, keywords, steps)
        case ast.Name() | ast.Attribute() if known_data.name_of(value) and not is_handed_in(node, place):
            yield typed(known_data.name_of(value))
        case ast.Name(id=name):
            if steps and is_worth_following(value):
                behind = typed_behind(name, value, place, before, keywords, steps - 1)
                yield from (dataclasses.replace(one, route=(node.lineno, *one.route)) for one in behind)
        case ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))) if is_plain(value):
            yield typed(value, setting_in(place.outline.tree, name, value) or node)
        case ast.Attribute(value=owner, attr=name):
            if not is_readers_function(value):
                yield typed(name)
            yield from typed_in(owner, place, before, keywords, steps)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from typed_in(child, place, before, keywords, steps)


def is_handed_in(node: ast.AST, place: RunningExpression) -> bool:
    scope = place.outline.scope_of(node)
    names = [] if isinstance(scope, ast.Module) else [arg.arg for arg in parameters(scope)]
    return isinstance(node, ast.Name) and node.id in names


def is_readers_function(value: Any) -> bool:
    return inspect.isfunction(value) and is_readers(value.__code__.co_filename)


def parameter_names(function: Any) -> list[str]:
    """So that a library call's positional arguments count as if they had their keywords."""
    try:
        found = [] if is_readers_function(function) else inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # not known, or a builtin without a signature
        return []
    return [parameter.name for parameter in found if parameter.kind is parameter.POSITIONAL_OR_KEYWORD]


def is_worth_following(value: Any) -> bool:
    """What is part of the graph has a site of its own."""
    is_graph = tf.is_tensor(value) or isinstance(value, tf.Operation | tl.layers.Layer)
    return not (is_graph or isinstance(value, ModuleType) or hasattr(value, "sess_str"))


def typed_behind(
    name: str, value: Any, place: RunningExpression, before: int, keywords: tuple[str, ...], steps: int
) -> Iterator[TypedValue]:
    """The typed values in whatever gave `name` its value, in this function or a scope around it."""
    outline = place.outline
    scopes = [scope for scope in outline.around(place.node) if isinstance(scope, Scope)]
    for scope in scopes:
        bindings = [pair for pair in outline.bindings.get((scope, name), []) if outline.has_run(pair[0])]
        earlier = [pair for pair in bindings if pair[0].lineno < before]
        is_parameter = not isinstance(scope, ast.Module) and name in [arg.arg for arg in parameters(scope)]
        if scope is not scopes[0]:  # an outer scope may have run on past the function's definition
            earlier = [pair for pair in bindings if pair[0].lineno < line_running_in(scope, place)]
        if earlier:
            for statement, expression in in_force(earlier):
                inner = RunningExpression(place.frame, outline, expression, place.caller)
                found = list(typed_in(expression, inner, statement.lineno, keywords, steps))
                if is_plain(value) and value not in [typed.value for typed in found]:  # it was computed
                    found.append(TypedValue(value, statement.lineno, file_label(outline.filename), keywords))
                yield from found
            return
        if is_parameter and scope is scopes[0] and not isinstance(scope, ast.Module):
            yield from typed_by_caller(name, scope, place, keywords, steps)
            return
    if inspect.isroutine(value) or inspect.isclass(value):  # imported by name
        if not is_readers_function(value):
            yield TypedValue(name, getattr(place.node, "lineno", before), file_label(outline.filename), keywords)
    elif is_plain(value):
        yield TypedValue(value, before, file_label(outline.filename), keywords)


def line_running_in(scope: ast.AST, place: RunningExpression | None) -> float:
    while place:
        if place.outline.scope_of(place.node) is scope:
            return place.frame.f_lineno
        place = place.caller
    return float("inf")


def in_force(bindings: list[tuple[ast.stmt, ast.expr]]) -> list[tuple[ast.stmt, ast.expr]]:
    """The last assignment, with what was added to it since (`+=`, `.update`, `[key] =`)."""
    kept = []
    for statement, expression in sorted(bindings, key=lambda pair: -pair[0].lineno):
        kept.append((statement, expression))
        is_item = isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript)
        if not (is_item or isinstance(statement, ast.AugAssign | ast.Expr)):
            break
    return kept


def parameters(function: ast.FunctionDef | ast.Lambda) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args]


def typed_by_caller(
    name: str, function: ast.FunctionDef | ast.Lambda, place: RunningExpression, keywords: tuple[str, ...], steps: int
) -> Iterator[TypedValue]:
    names, caller = [arg.arg for arg in parameters(function)], place.caller
    if caller and isinstance(call := caller.node, ast.Call) and place.frame.f_back is caller.frame:
        given = dict(zip(names[names[0] == "self" :], call.args, strict=False))
        given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        if name in given:
            yield from typed_in(given[name], caller, caller.outline.statement_of(call).lineno, keywords, steps)
            return
    defaults = dict(zip(reversed(names), reversed(function.args.defaults), strict=False))
    if name in defaults:
        outside = RunningExpression(place.frame, place.outline, function, caller)
        yield from typed_in(defaults[name], outside, function.lineno, keywords, steps)


@functools.cache
def setting_in(tree: ast.Module, name: str, value: Any) -> ast.AST | None:
    """For `FLAGS.rate`, `config.rate` or `settings["rate"]`: the literal that stands on a line with that name."""
    lines = {node.lineno for node in ast.walk(tree) if isinstance(node, ast.expr | ast.keyword) and names(node, name)}
    literals = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node.lineno in lines)
    return next((node for node in literals if node.value == value and type(node.value) is type(value)), None)


def names(node: ast.AST, name: str) -> bool:
    return any(getattr(node, field, None) == name for field in ("id", "attr", "arg", "value"))
