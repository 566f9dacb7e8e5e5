"""Restores, for the reader's code only, that an array of one value was a number, and arrays' `tostring`."""

import ast
from typing import Any

import numpy as np

from tlbook.bridge import rewriting
from tlbook.patching import patch


def as_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def formatted(template: str, values: Any) -> str:
    try:
        return template % values
    except TypeError:
        return template % (tuple(map(as_number, values)) if isinstance(values, tuple) else as_number(values))


def tostring_of(owner: Any) -> Any:
    return owner.tobytes if isinstance(owner, np.ndarray | np.generic) else owner.tostring


class ConvertAsIn2018(rewriting.Rewriter):
    def visit_Call(self, call: ast.Call) -> ast.Call:
        self.generic_visit(call)
        match call:
            case ast.Call(
                func=ast.Name(id="int" | "float") | ast.Attribute(value=ast.Name(id="math")), args=[value]
            ) if not isinstance(value, ast.Starred):
                call.args = [rewriting.call(as_number, value, at=value)]
            case ast.Call(func=ast.Attribute(value=owner, attr="tostring")):
                call.func = rewriting.call(tostring_of, owner, at=call.func)
        return call

    def visit_BinOp(self, operation: ast.BinOp) -> ast.expr:
        self.generic_visit(operation)
        match operation:
            case ast.BinOp(left=ast.Constant(value=str()) as template, op=ast.Mod(), right=values):
                return rewriting.call(formatted, template, values, at=operation)
        return operation


@patch("numpy>=2")
def arrays_as_numbers() -> None:
    """For the reader's code: `float`, `int`, `math` and `%` take an array of one value; arrays have `tostring`."""
    rewriting.add(ConvertAsIn2018(), rewriting.numba_can_call(as_number), formatted, tostring_of)
