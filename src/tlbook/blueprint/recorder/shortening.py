"""Shortens a script's loops to the turns that show something new, and lets its periodic branches run."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass, field
from typing import Any

from tlbook import current
from tlbook.blueprint.model import Count
from tlbook.blueprint.recorder import call_sites, calls
from tlbook.blueprint.recorder.outline import outline_of
from tlbook.bridge import rewriting
from tlbook.bridge.readers_code import readers_frames
from tlbook.patching import change, patch
from tlbook.runner import loops

TRAINING_TURNS = 2
EVALUATION_TURNS = 30  # enough for a whole pass over a sample; 2 when the loop is entered again
SCHEDULE_TURNS = 16  # of the outermost loop, when the learning rate can change
SHORT_LOOP = 5  # "two generator updates a step" is part of the computation


@dataclass
class Activity:
    """What the script has done so far. `phases` keeps it up to date."""

    runs: int = 0
    steps: int = 0
    discoveries: int = 0
    has_schedule: bool = False
    games: int = 0  # an agent's, and its moves in them
    moves: int = 0
    games_per_update: Count | None = None
    last_move: tuple[Any, float] | None = None  # the action and its reward, unless it ended the game
    last_output: Any = None  # the latest array that a session has returned


@dataclass(eq=False)
class Loop:
    items: Iterable[Any]
    name: str  # of its variable
    at_start: Activity = field(default_factory=Activity)
    turn: int = 0
    has_jumped: bool = False
    has_length: bool = False
    has_inner_training: bool = False

    @property
    def has_trained(self) -> bool:
        return activity.steps > self.at_start.steps

    @property
    def is_short(self) -> bool:
        return isinstance(self.items, range | list | tuple) and len(self.items) <= SHORT_LOOP

    @property
    def unit(self) -> str:
        if activity.games:
            return "games"
        return "epochs" if self.has_inner_training or "epoch" in self.name.lower() else "steps"


activity = Activity()
active: list[Loop] = []
counts: dict[Any, Count] = {}
entered_loops: set[Any] = set()
taken_branches: set[Any] = set()


def caller_position(depth: int) -> tuple[Any, int]:
    frame = sys._getframe(depth + 1)
    return frame.f_code, frame.f_lasti


def shorten(items: Iterable[Any], name: str, run: current.Run) -> Iterable[Any]:
    # Until there is a graph, a loop prepares data.
    return shortened(Loop(items, name), caller_position(2)) if calls.site_of else items


def shortened(loop: Loop, position: Any) -> Iterator[Any]:
    items = loop.items
    loop.at_start = at_start = Activity(**vars(activity))
    evaluation_turns = TRAINING_TURNS if position in entered_loops else EVALUATION_TURNS
    entered_loops.add(position)
    active.append(loop)
    try:
        for loop.turn, item in enumerate(items):
            discoveries = activity.discoveries
            yield item
            if loop.has_trained and loop is active[0] and not loop.has_length:
                note_length(loop, position)
            is_one_game = activity.moves > at_start.moves and activity.games == at_start.games
            if loop.is_short or is_one_game or activity.runs == at_start.runs or activity.discoveries > discoveries:
                continue
            if loop.has_trained:
                enough = SCHEDULE_TURNS if activity.has_schedule and loop is active[0] else TRAINING_TURNS
            else:  # an agent plays whole episodes before its first update
                enough = evaluation_turns if activity.steps or not calls.update_of else sys.maxsize
            if loop.turn + 1 >= enough:
                break
        else:
            return
        if loop.has_trained and isinstance(items, range) and item != items[-1]:  # some things happen only at the end
            loop.has_jumped = True
            yield items[-1]
    finally:
        active.remove(loop)
        for outer in active if loop.has_trained and not loop.is_short else ():
            outer.has_inner_training = True


def note_length(loop: Loop, position: Any) -> None:
    place, loop.has_length = call_sites.current_place(), True
    length: Any = len(loop.items) if isinstance(loop.items, Sized) else None
    test = getattr(place.outline.statement_of(place.node), "test", None) if place else None
    if place and isinstance(test, ast.Compare):  # while step < n_steps
        length = getattr(test.comparators[0], "value", None)
        length = length if isinstance(length, int) else call_sites.value_of(test.comparators[0], place.frame)
    if place and isinstance(length, int | float):
        stack = tuple(frame.f_lineno for frame in readers_frames(place.frame))
        counts.setdefault((position, stack), Count("length", length, call_sites.here(), loop.unit))


def is_due(outcome: bool, interval: Any) -> bool:
    """Stands in for `step % interval == 0`, and is true the first time that training meets it."""
    position = caller_position(1)
    if position in taken_branches or not calls.update_of or not isinstance(interval, int):
        return outcome
    taken_branches.add(position)
    if activity.steps:
        counts[position] = Count("interval", interval, call_sites.here(), active[-1].unit if active else "steps")
    elif activity.games and not activity.games_per_update:
        activity.games_per_update = Count("interval", interval, call_sites.here())
    return True


def note_branch(line: int) -> None:
    outline_of(sys._getframe(1).f_code.co_filename).entered_branches.add(line)


class WatchBranches(ast.NodeTransformer):
    def visit_If(self, branch: ast.If) -> ast.If:
        self.generic_visit(branch)
        branch.test = self.periodic(branch.test)
        for block in filter(None, (branch.body, branch.orelse)):
            block.insert(
                0,
                ast.copy_location(
                    ast.Expr(rewriting.call(note_branch, ast.Constant(block[0].lineno), at=block[0])), block[0]
                ),
            )
        return branch

    def periodic(self, test: ast.expr) -> ast.expr:
        match test:
            case ast.BoolOp():
                test.values = list(map(self.periodic, test.values))
            case (
                ast.Compare(left=ast.BinOp(op=ast.Mod(), right=interval), ops=[ast.Eq()])
                | ast.Compare(left=ast.Call(func=ast.Attribute(attr="mod"), args=[_, interval]), ops=[ast.Eq()])
                | ast.UnaryOp(op=ast.Not(), operand=ast.BinOp(op=ast.Mod(), right=interval))
            ):
                return rewriting.call(is_due, test, interval, at=test)
        return test


@patch()
def short_loops() -> None:
    rewriting.add(WatchBranches(), is_due, note_branch, is_first=True)
    change(loops, "hooks", lambda old: [*old, shorten])
