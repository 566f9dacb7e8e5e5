"""Rewrites a listing with its added cells, or a helper, for the Python 3.6 of the 2018 stack."""

import ast
from pathlib import Path
from typing import Any

from tlbook.book import parameters, source


class ForPython36(ast.NodeTransformer):
    """Drops the annotations of functions. Those of a listing's book cells are fit for Python 3.6 as they are."""

    def visit_arg(self, argument: ast.arg) -> ast.arg:
        return ast.arg(argument.arg)

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        function.returns = None
        return self.generic_visit(function)


def translated(path: Path, overrides: dict[str, Any]) -> str:
    code = source.read(path)
    tree = ast.parse(code.code)
    parameters.inject(tree, code, overrides)
    return ast.unparse(ast.fix_missing_locations(ForPython36().visit(tree)))
