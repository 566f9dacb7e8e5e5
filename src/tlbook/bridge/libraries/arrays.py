"""Restores what NumPy allowed in 2018, for the reader's code only.

A ragged list became an array of objects, such arrays could be loaded, `array == []` was False, and a print threshold
of NaN meant "everything".
"""

import ast
import functools
import math
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tlbook import storage
from tlbook.bridge import rewriting
from tlbook.bridge.tensorflow.namespace import Namespace
from tlbook.patching import patch, replace
from tlbook.storage.archive import object_array


def accepting_ragged(create: Callable[..., Any]) -> Callable[..., Any]:
    def create_any(*args: Any, **kwargs: Any) -> Any:
        try:
            return create(*args, **kwargs)
        except ValueError as error:
            if "inhomogeneous" not in str(error) or len(args) != 1 or kwargs:  # a dtype was asked for
                raise
            return object_array((len(args[0]),), list(args[0]))

    return create_any


array, asarray = accepting_ragged(np.array), accepting_ragged(np.asarray)


def savez(file: Any, *args: Any, **named: Any) -> None:
    np.savez(file, *map(asarray, args), **{name: asarray(value) for name, value in named.items()})


def load(file: Any, *args: Any, **options: Any) -> Any:
    """Pickled contents are read by `tlbook.storage`, which runs no code from the file."""
    if args or options.get("allow_pickle") or not isinstance(file, str | os.PathLike):
        return np.load(file, *args, **options)
    try:
        loaded = np.load(file, **options)
        return Archive(loaded, file) if isinstance(loaded, np.lib.npyio.NpzFile) else loaded
    except ValueError:
        value = storage.load(os.fspath(file))
        return value if isinstance(value, np.ndarray) else object_array((), [value])


class Archive(np.lib.npyio.NpzFile):
    def __init__(self, opened: Any, path: Any) -> None:
        super().__init__(path)
        opened.close()
        self.path = path

    def __getitem__(self, name: str) -> Any:
        try:
            return super().__getitem__(name)
        except ValueError:
            return storage.load(self.path)[name]


def set_printoptions(*args: Any, threshold: Any = None, **options: Any) -> None:
    options["threshold"] = sys.maxsize if str(threshold) == "nan" else threshold
    np.set_printoptions(*args, **options)


def reshape(a: Any, newshape: Any = None, order: Any = "C", **options: Any) -> Any:
    return np.reshape(a, options.pop("shape", newshape), order=order, **options)


def fromstring(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> np.ndarray:
    return np.fromstring(string, dtype, count, sep=sep) if sep else np.frombuffer(string, dtype, count).copy()


def linspace(start: Any, stop: Any, num: float = 50, *args: Any, **options: Any) -> Any:
    return np.linspace(start, stop, int(num), *args, **options)


def equals_empty_list(value: Any) -> Any:
    return False if isinstance(value, np.ndarray) and value.size else value == []


class CompareAsIn2018(ast.NodeTransformer):
    def visit_Compare(self, comparison: ast.Compare) -> ast.expr:
        self.generic_visit(comparison)
        match comparison:
            case ast.Compare(left=value, ops=[ast.Eq() | ast.NotEq() as sign], comparators=[ast.List(elts=[])]):
                test: ast.expr = rewriting.call(equals_empty_list, value, at=comparison)
                return ast.copy_location(test if isinstance(sign, ast.Eq) else ast.UnaryOp(ast.Not(), test), comparison)
        return comparison


OLD_NAMES: dict[str, Any] = {"Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "PINF": np.inf, "NINF": -np.inf}
OLD_NAMES |= {"NaN": np.nan, "NAN": np.nan, "math": math, "complex": complex, "unicode": str, "bool8": np.bool_}
OLD_NAMES |= {"float_": np.float64, "complex_": np.complex128, "string_": np.bytes_, "unicode_": np.str_}
OLD_NAMES |= {"alen": len, "alltrue": np.all, "sometrue": np.any, "product": np.prod, "cumproduct": np.cumprod}
OLD_NAMES |= {"mat": np.asmatrix, "rank": np.ndim, "round_": np.round, "row_stack": np.vstack, "trapz": np.trapezoid}
OLD_NAMES |= {"asscalar": np.ndarray.item, "asfarray": functools.partial(np.asarray, dtype=float), "int0": np.intp}
OLD_NAMES |= {"in1d": lambda *args, **options: np.isin(*args, **options).ravel()}

numpy = Namespace("numpy", np)
# Copied, because a name that is looked up in the base each time is ten times slower.
vars(numpy).update({name: value for name, value in vars(np).items() if not name.startswith("_")})


@patch("numpy>=2")
def lenient_numpy() -> None:
    """`np.float` and its kin. For the reader's code: `np.Inf` and other old names, ragged lists, `array == []`."""
    rewriting.add(CompareAsIn2018(), equals_empty_list)
    replace(numpy, savez, load, set_printoptions, reshape, fromstring, linspace, array=array, asarray=asarray)
    replace(numpy, **OLD_NAMES)
    replace(np, float=float, int=int, object=object, str=str)
