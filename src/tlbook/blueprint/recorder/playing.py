"""Keeps a recorded agent's games short, and tells the other parts of the recorder about them."""

from typing import Any

from tlbook import current
from tlbook.blueprint.recorder import feeding
from tlbook.blueprint.recorder.shortening import activity
from tlbook.bridge import games
from tlbook.bridge.loops import StopTraining

MOVES_PER_GAME = 100  # or until its first reward: returns that are all zero cannot be standardised
MOVES_WITHOUT_A_GRAPH = 1000  # a Q-table builds nothing to record


def install() -> None:
    reset, step = games.Game.reset, games.Game.step

    def reset_watched(game: Any) -> Any:
        activity.games += 1
        game.last_move, game.has_reward = activity.moves + MOVES_PER_GAME, False
        return reset(game)

    def step_watched(game: Any, action: Any) -> Any:
        activity.moves += 1
        if activity.moves > MOVES_WITHOUT_A_GRAPH and not current.run.has_session:
            raise StopTraining
        observation, reward, done, info = step(game, action)
        game.has_reward |= bool(reward)
        return observation, reward, done or (game.has_reward and activity.moves >= game.last_move), info

    def make_watched(id: str, **options: Any) -> games.Game:
        feeding.note_call("gym.make", {"id": games.RENAMED.get(id, id)})
        return games.make(id, **options)

    games.Game.reset, games.Game.step = reset_watched, step_watched  # type: ignore[assignment,method-assign]
    vars(games.gym).update(make=make_watched)
