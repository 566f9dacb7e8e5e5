"""Rewrites a listing for the Python 3.6 of the 2018 stack."""

import ast
from pathlib import Path
from typing import Any

from tlbook.book import parameters, source


class ForPython36(ast.NodeTransformer):
    """Drops annotations and `zip(strict=)`, and spells out the union of two dictionaries."""

    def visit_arg(self, argument: ast.arg) -> ast.arg:
        return ast.arg(argument.arg)

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        function.returns = None
        return self.generic_visit(function)

    def visit_AnnAssign(self, statement: ast.AnnAssign) -> ast.AST:
        statement.annotation = ast.Constant(None)
        return self.generic_visit(statement)

    def visit_keyword(self, keyword: ast.keyword) -> ast.AST | None:
        return None if keyword.arg == "strict" else self.generic_visit(keyword)

    def visit_BinOp(self, operation: ast.BinOp) -> ast.AST:
        self.generic_visit(operation)
        if isinstance(operation.op, ast.BitOr):
            return ast.Call(ast.Name("union"), [operation.left, operation.right], [])
        return operation


def translated(path: Path, overrides: dict[str, Any]) -> str:
    code = source.read(path)
    tree = ast.parse(code.code)
    parameters.inject(tree, code, overrides)
    return ast.unparse(ast.fix_missing_locations(ForPython36().visit(tree)))
