"""Ends training loops at --max-steps or --minutes, so that the code after them still runs.

Every loop of the reader's code, and of TensorLayer's trainers, takes its items through `watch`.
"""

import ast
import builtins
import functools
import importlib.machinery
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tlbook import current
from tlbook.bridge.readers_code import is_readers

HOOK = "__tlbook_watch__"
WHILE = itertools.repeat(None)  # the items of a `while` loop


class StopTraining(SystemExit):
    """Ends a script whose training loop is out of reach, with status 0."""


def until_limit(items: Iterable[Any]) -> Iterable[Any]:
    settings = current.run.settings
    return items if settings.max_steps is None and settings.minutes is None else limited(iter(items))


def limited(items: Iterator[Any]) -> Iterator[Any]:
    run = current.run
    steps_before = run.steps + run.refused_steps
    for item in items:
        yield item
        if run.limit_reached and run.steps + run.refused_steps > steps_before:  # only loops that train
            return


policy: Callable[[Iterable[Any]], Iterable[Any]] = until_limit


def watch(items: Iterable[Any] = WHILE) -> Iterable[Any]:
    return policy(items)


def yields(loop: ast.AST) -> bool:
    """Such a loop supplies batches. Ending it would make the `next` in a training loop fail."""
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(loop))


class Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        """A function that Numba compiles is left as it is."""
        is_compiled = any("jit" in ast.unparse(decorator) for decorator in function.decorator_list)
        return function if is_compiled else self.generic_visit(function)


class WatchLoops(Rewriter):
    def visit_For(self, loop: ast.For) -> ast.For:
        self.generic_visit(loop)
        if not yields(loop):
            loop.iter = self.call([loop.iter], loop.iter)
        return loop

    def visit_While(self, loop: ast.While) -> ast.stmt:
        """`while test: body` becomes `for _ in watch(): if not test: break; body`."""
        self.generic_visit(loop)
        if loop.orelse or yields(loop):  # an `else` is rare, and `break` would skip it
            return loop
        leave = ast.copy_location(ast.If(ast.UnaryOp(ast.Not(), loop.test), [ast.Break()], []), loop.test)
        turn = ast.Name("__tlbook_turn__", ast.Store())
        return ast.copy_location(ast.For(turn, self.call([], loop.test), [leave, *loop.body], []), loop)

    def call(self, arguments: list[ast.expr], place: ast.AST) -> ast.Call:
        return ast.copy_location(ast.Call(ast.Name(HOOK, ast.Load()), arguments, []), place)


rewriters: list[ast.NodeTransformer] = [WatchLoops()]


def add_rewriter(rewriter: ast.NodeTransformer) -> None:
    rewriters.append(rewriter)
    if shell := current.notebook_shell():
        shell.ast_transformers.append(rewriter)


def watched(tree: ast.Module) -> ast.Module:
    for rewriter in rewriters:
        tree = rewriter.visit(tree)
    return ast.fix_missing_locations(tree)


class WatchingLoader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> types.CodeType:
        """Never cached, so nothing is written beside the reader's modules."""
        return compile(watched(ast.parse(self.get_data(self.path), self.path)), self.path, "exec", dont_inherit=True)


class WatchingFinder(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        spec = super().find_spec(fullname, path, target)
        if spec and spec.origin and spec.origin.endswith(".py") and is_readers(spec.origin):
            spec.loader = WatchingLoader(fullname, spec.origin)
        return spec


@functools.cache
def install_hook() -> None:
    setattr(builtins, HOOK, watch)
    if current.run.script:
        sys.meta_path[sys.meta_path.index(importlib.machinery.PathFinder)] = WatchingFinder
    if shell := current.notebook_shell():
        shell.ast_transformers.append(WatchLoops())


def install() -> None:
    import tensorlayer as tl

    install_hook()
    # tl.utils.fit and ReconLayer.pretrain loop over `range` for epochs, and over `minibatches` within one.
    batches = types.SimpleNamespace(minibatches=lambda *args, **kwargs: watch(tl.iterate.minibatches(*args, **kwargs)))
    for trainer in (tl.utils, tl.layers.core):
        trainer.range = lambda *bounds: watch(range(*bounds))
        trainer.iterate = batches
