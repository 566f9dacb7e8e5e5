"""The syntax of one of the reader's files, indexed for the questions that `sites` asks."""

import ast
import functools
import inspect
from collections import defaultdict
from collections.abc import Iterator
from types import FrameType

import executing

Scope = ast.Module | ast.FunctionDef | ast.Lambda


class Outline:
    def __init__(self, filename: str) -> None:
        self.filename = filename
        self.tree = executing.Source.for_filename(filename).tree or ast.Module([], [])
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.entered_branches: set[int] = set()  # first lines of the `if` and `else` blocks that have run
        parts = [node for node in ast.walk(self.tree) if isinstance(node, ast.expr | ast.stmt)]
        self.by_span: dict[tuple[int | None, ...], ast.AST] = {
            (one.lineno, one.end_lineno, one.col_offset, one.end_col_offset): one for one in parts
        }
        self.bindings: dict[tuple[ast.AST, str], list[tuple[ast.stmt, ast.expr]]] = defaultdict(list)
        for statement in (node for node in parts if isinstance(node, ast.stmt)):
            for name, value in bound_by(statement):
                self.bindings[self.scope_of(statement), name].append((statement, value))

    def running_in(self, frame: FrameType) -> ast.AST | None:
        """The call or operator that this frame is in the middle of. Code that was rewritten is found by its span."""
        if node := executing.Source.executing(frame).node:
            return node
        return self.by_span.get(tuple(inspect.getframeinfo(frame, context=0).positions or ()))

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope_of(self, node: ast.AST) -> Scope:
        return next((outer for outer in self.around(node) if isinstance(outer, Scope)), self.tree)

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(outer for outer in (node, *self.around(node)) if isinstance(outer, ast.stmt))

    def has_run(self, statement: ast.stmt) -> bool:
        """False for a statement in a branch that was never taken, such as another preset's."""
        for node in (statement, *self.around(statement)):
            if isinstance(branch := self.parents.get(node), ast.If):
                block = branch.body if node in branch.body else branch.orelse
                if block[0].lineno not in self.entered_branches:
                    return False
        return True


def bound_by(statement: ast.stmt) -> Iterator[tuple[str, ast.expr]]:
    """(name, expression) for each name that the statement gives a value to, or adds to."""
    match statement:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from pairs(target, value)
        case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.AugAssign(target=target, value=value):
            yield from pairs(target, value)
        case ast.For(target=target, iter=value):
            yield from pairs(target, value)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="update"), args=[value])):
            yield name, value


def pairs(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target:
        case ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name)):
            yield name, value
        case ast.Tuple(elts=parts):
            values = value.elts if isinstance(value, ast.Tuple) else [value] * len(parts)
            for part, its_value in zip(parts, values, strict=False):
                yield from pairs(part, its_value)


@functools.cache
def outline_of(filename: str) -> Outline:
    return Outline(filename)
