"""What the cells of a listing do, without what makes no difference to its training."""

import ast
import functools
import hashlib

from tlbook.book.source import Cell, Source


class WithoutOutput(ast.NodeTransformer):
    def visit_Import(self, statement: ast.AST) -> None:
        return None

    def visit_ImportFrom(self, statement: ast.AST) -> None:
        return None

    def visit_Expr(self, statement: ast.Expr) -> ast.Expr | None:
        return None if ast.unparse(statement).startswith(("print(", "'", '"')) else statement


@functools.cache
def digest(code: str) -> str:
    """Comments, layout, imports and `print` do not count."""
    return hashlib.sha256(ast.unparse(WithoutOutput().visit(ast.parse(code))).encode()).hexdigest()[:16]


@functools.cache
def of(script: Source) -> dict[Cell, str]:
    """The code of each cell after the parameters. A script without cells is one."""
    lines = script.code.split("\n")
    first = script.parameters_cell
    cells = [cell for cell in script.cells if cell.number > first.number] if first else []
    codes = {cell: "\n".join(lines[cell.lines.start - 1 : cell.lines.stop - 1]) for cell in cells}
    try:
        codes = {cell: code for cell, code in codes.items() if ast.parse(code).body}
    except SyntaxError:  # a cell's mark inside a block
        codes = {}
    return codes or {Cell(1, range(1, len(lines) + 1), ()): script.code}


def first_line(code: str) -> str:
    """The first that is no comment, by which a reader knows the cell."""
    return next((line for line in code.split("\n") if line.strip() and not line.startswith("#")), "")


def names_in(code: str, use: type[ast.expr_context] = ast.expr_context) -> set[str]:
    """With `ast.Store`, the names that the code gives a value to, or changes an item or attribute of."""
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(getattr(node, "ctx", None), use)]
    defined = {node.name for node in ast.parse(code).body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    return defined | {ast.unparse(node).replace("[", ".").partition(".")[0] for node in nodes}
