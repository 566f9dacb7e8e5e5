"""Rewrites the syntax of the reader's code as it is compiled. Each line keeps its number."""

import ast
import builtins
import functools
import importlib.machinery
import sys
import types
from collections.abc import Callable
from typing import Any

from tlbook import current
from tlbook.bridge.readers_code import is_readers
from tlbook.patching import change, patch, replace

rewriters: list[ast.NodeTransformer] = []


class Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        """A function that Numba compiles is left as it is."""
        is_compiled = any("jit" in ast.unparse(decorator) for decorator in function.decorator_list)
        return function if is_compiled else self.generic_visit(function)


class Hook(functools.partial[Any]):
    @functools.cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it compiles a function that calls the hook. It has its own rules for numbers."""
        numba = sys.modules["numba"]
        self.compiled = numba.njit(lambda value, setting=0: value)
        return numba.typeof(self.compiled)


def numba_can_call(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that adjusts its first argument. Under Numba it leaves that as it is."""
    return functools.update_wrapper(Hook(function), function)


def add(rewriter: ast.NodeTransformer, *functions: Callable[..., Any], is_first: bool = False) -> None:
    """For a patch. The rewritten code can `call` these functions."""
    replace(builtins, **{f"__tlbook_{function.__name__}__": function for function in functions})
    change(sys.modules[__name__], "rewriters", lambda old: [rewriter, *old] if is_first else [*old, rewriter])


def call(function: Callable[..., Any], *arguments: ast.expr, at: ast.AST) -> ast.Call:
    return ast.copy_location(ast.Call(ast.Name(f"__tlbook_{function.__name__}__", ast.Load()), [*arguments], []), at)


def rewritten(tree: ast.Module) -> ast.Module:
    for rewriter in rewriters:
        tree = rewriter.visit(tree)
    return ast.fix_missing_locations(tree)


class RewritingLoader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> types.CodeType:
        """Never cached, so nothing is written beside the reader's modules."""
        return compile(rewritten(ast.parse(self.get_data(self.path), self.path)), self.path, "exec", dont_inherit=True)


class RewritingFinder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if spec and spec.origin and spec.origin.endswith(".py") and is_readers(spec.origin):
            spec.loader = RewritingLoader(fullname, spec.origin)
        return spec


def find_modules_with(finder: type) -> None:
    """For a patch."""
    usual = (importlib.machinery.PathFinder, RewritingFinder)
    replace(sys, meta_path=[finder if one in usual else one for one in sys.meta_path])


@patch()
def rewritten_code() -> None:
    """What other patches rewrite in the reader's code is also rewritten in a script's own modules and a notebook."""
    if current.run.script:
        find_modules_with(RewritingFinder)
    if shell := current.notebook_shell():
        replace(shell, ast_transformers=[*shell.ast_transformers, types.SimpleNamespace(visit=rewritten)])
