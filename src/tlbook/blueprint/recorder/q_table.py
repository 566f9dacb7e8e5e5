"""Finds out what a script without a graph does to its Q-table.

Before each move the table is filled with probe values, and the move gets a made-up reward. The change that follows is
then fitted to Q[s, a] += rate * (reward + discount * max(Q[s']) - Q[s, a]).
"""

import ast
import dataclasses
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tlbook.blueprint.model import Blueprint, CallSite, Node, Phase
from tlbook.blueprint.recorder import call_sites, calls, feeding
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge.libraries import games
from tlbook.patching import patch, wrap

LONG_GAME = 100  # moves; the first game does not end before, which shows the script's own limit
FEWEST_MOVES = 10
EXACT = 1e-4  # a table may be float32


class Move(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    before: np.ndarray


@dataclass
class Watch:
    table: np.ndarray
    start: Any
    update_site: CallSite
    choice_site: CallSite
    loop_site: CallSite
    moves: list[Move] = field(default_factory=list)
    afters: list[np.ndarray] = field(default_factory=list)
    best_chosen: list[bool] = field(default_factory=list)
    first_game: int = 0


watches: list[Watch] = []
random = np.random.RandomState(0)


def find_table(shape: tuple[int, int]) -> Watch | None:
    """It is the array of that shape to which the running file assigns items."""
    place = call_sites.current_place()
    for statement in ast.walk(place.outline.tree) if place else ():
        target = statement.targets[0] if isinstance(statement, ast.Assign) else getattr(statement, "target", None)
        if not (place and isinstance(target, ast.Subscript)):
            continue
        while isinstance(target, ast.Subscript):
            target = target.value
        table = call_sites.value_of(target, place.frame)
        if isinstance(table, np.ndarray) and table.shape == shape and table.dtype.kind == "f":
            start = float(table.flat[0]) if np.ptp(table) == 0 else "random"
            update = call_sites.site_of(dataclasses.replace(place, node=statement))
            choice = call_sites.here()
            chosen_at = next((typed.line for typed in choice.typed_values if "argm" in str(typed.value)), choice.line)
            return Watch(table, start, update, dataclasses.replace(choice, line=chosen_at), call_sites.loop_around())
    return None


def make_move(step: Any, game: Any, action: Any) -> Any:
    state = getattr(game.unwrapped, "s", None)
    if calls.site_of or state is None:
        return step(game, action)
    if not watches and activity.moves == 0:
        watches.extend(filter(None, [find_table((game.nS, game.nA))]))
    if not watches:
        return step(game, action)
    watch = watches[0]
    if watch.moves:
        watch.afters.append(watch.table.copy())
        watch.best_chosen.append(action == watch.table[state].argmax())
    next_state, _, done, info = step(game, action)
    if activity.games == 1:
        watch.first_game += 1
        done = watch.first_game >= LONG_GAME
    watch.table[:] = random.uniform(size=watch.table.shape)
    watch.table[next_state] *= not done  # as in a real table, where a last square's row stays 0
    watch.moves.append(Move(state, int(action), random.uniform(), next_state, watch.table.copy()))
    return next_state, watch.moves[-1].reward, done, info


def rule_of(watch: Watch) -> dict[str, Any]:
    terms, changes = [], []
    for (state, action, reward, next_state, before), after in zip(watch.moves, watch.afters, strict=False):
        terms.append([reward - before[state, action], before[next_state].max()])
        changes.append(after[state, action] - before[state, action])
    rate, discounted = fitted = np.linalg.lstsq(terms, changes)[0]
    if not any(changes):
        return {"rule": "no update"}
    if np.abs(np.dot(terms, fitted) - changes).max() > EXACT:
        return {"rule": "another formula"}
    return {
        "rule": "Q-learning",
        "learning_rate": round(float(rate), 4),
        "discount": round(float(discounted / rate), 4),
    }


def add_to(blueprint: Blueprint) -> None:
    for watch in watches:
        if len(watch.afters) < FEWEST_MOVES:
            continue
        late = watch.best_chosen[-len(watch.best_chosen) // 3 :]
        habits = {"explores": not all(watch.best_chosen), "prefers_the_best": bool(np.mean(late) > 0.6)}
        first = len(blueprint.nodes)
        blueprint.nodes += [
            Node("call", "game", watch.loop_site, {"most_moves": watch.first_game}),
            Node("call", "choice of action", watch.choice_site, habits, [first]),
            Node("optimizer", "Q-table", watch.update_site, rule_of(watch) | {"start": watch.start}, [first + 1]),
            feeding.latest_calls["gym.make"],
        ]
        blueprint.phases.append(Phase("training", first + 2, watch.update_site, [first + 3]))


@patch()
def probed_table() -> None:
    wrap(games.Game, "step", make_move)
