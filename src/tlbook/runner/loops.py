"""Every loop of the reader's code, and of TensorLayer's trainers, takes its items through one list of hooks."""

import ast
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any

from tlbook import current
from tlbook.bridge import rewriting
from tlbook.patching import TENSORLAYER, patch, replace
from tlbook.runner.progress import with_progress

WHILE = itertools.repeat(None)  # the items of a `while` loop
Hook = Callable[[Iterable[Any], str, current.Run], Iterable[Any]]  # is given the name of the loop's variable


class StopTraining(SystemExit):
    """Ends a script whose training loop is out of reach, with status 0."""


def show_progress(items: Iterable[Any], name: str, run: current.Run) -> Iterable[Any]:
    is_outermost = not run.observed.is_in_loop and (items is WHILE or isinstance(items, Sized))
    return with_progress(items, run) if is_outermost and not run.settings.is_recording else items


def until_limit(items: Iterable[Any], name: str, run: current.Run) -> Iterable[Any]:
    """Ends a loop that trains at --max-steps or --minutes, so that the code after it still runs."""
    return limited(iter(items), run.observed) if run.settings.max_steps or run.settings.minutes else items


def limited(items: Iterator[Any], seen: current.Observed) -> Iterator[Any]:
    steps_before = seen.steps + seen.refused_steps
    for item in items:
        yield item
        if seen.limit_reached and seen.steps + seen.refused_steps > steps_before:
            seen.ended_loops += 1
            return


hooks: list[Hook] = [show_progress, until_limit]  # a patch adds its own with `patching.change`


def watch(items: Iterable[Any] = WHILE, name: str = "") -> Iterable[Any]:
    for hook in hooks:
        items = hook(items, name, current.run)
    return items


def yields(loop: ast.AST) -> bool:
    """Such a loop supplies batches. Ending it would make the `next` in a training loop fail."""
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(loop))


class WatchLoops(rewriting.Rewriter):
    def visit_For(self, loop: ast.For) -> ast.For:
        self.generic_visit(loop)
        if not yields(loop):
            loop.iter = rewriting.call(watch, loop.iter, ast.Constant(ast.unparse(loop.target)), at=loop.iter)
        return loop

    def visit_While(self, loop: ast.While) -> ast.stmt:
        """`while test: body` becomes `for _ in watch(): if not test: break; body`."""
        self.generic_visit(loop)
        if loop.orelse or yields(loop):  # an `else` is rare, and `break` would skip it
            return loop
        leave = ast.copy_location(ast.If(ast.UnaryOp(ast.Not(), loop.test), [ast.Break()], []), loop.test)
        turn = ast.Name("__tlbook_turn__", ast.Store())
        return ast.copy_location(ast.For(turn, rewriting.call(watch, at=loop.test), [leave, *loop.body], []), loop)


@patch()
def hooks_around_loops() -> None:
    """The reader's training loops show their progress, and end at `--max-steps` and `--minutes`."""
    rewriting.add(WatchLoops(), watch, is_first=True)


def watched_range(*bounds: int) -> Iterable[int]:
    """The epochs of `pretrain` go by their layer's name."""
    caller = sys._getframe(1)
    if caller.f_code.co_name == "pretrain":
        return watch(range(*bounds), caller.f_locals["self"].name)
    return watch(range(*bounds), "epoch" if caller.f_code.co_name == "fit" else "")


@patch(TENSORLAYER, after="tensorlayer")
def hooks_around_trainers(tl: Any) -> None:
    """The loops of `tl.utils.fit` and `ReconLayer.pretrain` have the same hooks."""
    batches = types.SimpleNamespace(minibatches=lambda *args, **kwargs: watch(tl.iterate.minibatches(*args, **kwargs)))
    for trainer in (tl.utils, tl.layers.core):
        replace(trainer, range=watched_range, iterate=batches)
