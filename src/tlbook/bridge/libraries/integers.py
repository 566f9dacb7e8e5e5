"""Restores how NumPy widened small integers in 2018, for the reader's code only (erratum small-integers).

A uint8 label times 255 was an int64, and today it wraps around. An array of them times 1000 became uint16, and today
it is refused. An array times 255 wrapped around then as it does now.
"""

import ast
import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tlbook.bridge import rewriting
from tlbook.bridge.readers_code import is_readers
from tlbook.patching import patch, replace

SMALL_INTEGERS = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32)
OPERATORS = ("add", "sub", "mul", "floordiv", "mod", "divmod", "pow", "lshift", "rshift", "and", "or", "xor")
FLAGS_OFFSET = 21 * ctypes.sizeof(ctypes.c_void_p)  # of tp_flags in CPython's PyTypeObject
IMMUTABLE = 1 << 8


def widening(kind: type, name: str) -> Callable[..., Any]:
    narrow, wide = getattr(kind, name), getattr(np.int64, name)

    def operate(number: Any, other: Any, *modulus: Any) -> Any:
        if type(other) is int and is_readers(sys._getframe(1).f_code.co_filename):
            return wide(np.int64(int(number)), other, *modulus)
        return narrow(number, other, *modulus)

    return operate


def widen_scalars(kind: type) -> None:
    """Replaces the type's own operators. That reaches `sum(labels)` too, and costs all other arithmetic nothing."""
    names = [f"__{side}{operator}__" for operator in OPERATORS for side in ("", "r")]
    operators = {name: widening(kind, name) for name in names}
    flags = ctypes.c_ulong.from_address(id(kind) + FLAGS_OFFSET)
    assert flags.value == kind.__flags__
    flags.value &= ~IMMUTABLE  # Python refuses to change a type that is written in C
    replace(kind, **operators)


def wide_enough(value: Any, number: int) -> Any:
    """An array of integers in a type that also holds `number`; anything else as it is."""
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "iu":
        return value
    if value.ndim == 0 and value.dtype in SMALL_INTEGERS:  # it counted as a scalar
        return value.astype(np.int64)
    is_signed = value.dtype.kind == "i" and number > 0
    return value.astype(
        np.promote_types(value.dtype, np.min_scalar_type(-number - 1 if is_signed else number)), copy=False
    )


class WidenArrays(rewriting.Rewriter):
    """`labels * 1000` becomes `wide_enough(labels, 1000) * 1000`."""

    def visit_BinOp(self, operation: ast.BinOp) -> ast.BinOp:
        self.generic_visit(operation)
        if not isinstance(operation.op, ast.Div):
            left, right = operation.left, operation.right
            operation.left, operation.right = self.beside(left, right), self.beside(right, left)
        return operation

    def beside(self, operand: ast.expr, other: ast.expr) -> ast.expr:
        match other:
            case ast.Constant(value=int(number)) if number > np.iinfo(np.int8).max:
                pass
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(size))):
                number = -size
            case _:
                return operand
        if isinstance(operand, ast.Constant):
            return operand
        return rewriting.call(wide_enough, operand, ast.Constant(number), at=operand)


@patch("numpy>=2")
def wide_integers() -> None:
    """`255 * label` and `sum(labels)` widen a small integer, and `labels * 1000` an array, for the reader's code."""
    for kind in SMALL_INTEGERS:
        widen_scalars(kind)
    rewriting.add(WidenArrays(), rewriting.numba_can_call(wide_enough))
