"""Keeps a recorded agent's games short, and tells the other parts of the recorder about them."""

from typing import Any

from tlbook import current
from tlbook.blueprint.recorder import feeding
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge.libraries import games
from tlbook.patching import patch, wrap
from tlbook.runner.loops import StopTraining

MOVES_PER_GAME = 100  # or until its first reward: returns that are all zero cannot be standardised
MOVES_WITHOUT_A_GRAPH = 1000  # a Q-table builds nothing to record


def reset_game(reset: Any, game: Any) -> Any:
    activity.games += 1
    game.last_move, game.has_reward = activity.moves + MOVES_PER_GAME, False
    return reset(game)


def make_move(step: Any, game: Any, action: Any) -> Any:
    activity.moves += 1
    if activity.moves > MOVES_WITHOUT_A_GRAPH and not current.run.observed.has_session:
        raise StopTraining
    observation, reward, done, info = step(game, action)
    activity.last_move = None if done else (action, reward)
    game.has_reward |= bool(reward)
    return observation, reward, done or (game.has_reward and activity.moves >= game.last_move), info


def make_game(make: Any, id: str, **options: Any) -> Any:
    feeding.note_call("gym.make", {"id": games.RENAMED.get(id, id)})
    return make(id, **options)


@patch()
def short_games() -> None:
    wrap(games.Game, "reset", reset_game)
    wrap(games.Game, "step", make_move)
    wrap(games.gym, "make", make_game)
