"""Times a training loop from inside, in laps, so that two processes can take turns at the CPU."""

import threading
import time
from typing import Any

from benchmarks.workers.channel import Channel, Remote


class Stopwatch:
    """A turn lasts from one `tick` to the next. The first turn warms up, and then each lap is asked for."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.started: Any = None
        self.laps = 0
        self.lap_seconds, self.seconds, self.turns = 0.0, 0.0, 0

    def now(self) -> float:
        return time.perf_counter() - Remote.seconds_in_transit

    def tick(self) -> None:
        if self.started is not None:
            self.seconds, self.turns = self.seconds + self.now() - self.started, self.turns + 1
            if self.seconds > self.lap_seconds:
                self.channel.send(("lap", self.seconds / self.turns))
                self.lap_seconds, self.seconds, self.turns = self.channel.receive(), 0.0, 0
                self.laps += 1
        self.started = self.now()

    def drop_turn(self) -> None:
        self.started = None

    def watch_sessions(self, session_class: Any, flatten: Any) -> None:
        """Ticks at the optimizer that runs first, so a GAN's turn has all its steps. Evaluation drops the turn."""
        run = session_class.run
        steps: Any = []

        def watched_run(session: Any, fetches: Any, *args: Any, **kwargs: Any) -> Any:
            if threading.current_thread() is threading.main_thread():
                wanted = set(map(id, flatten(fetches)))
                training = [op for op in session.graph.get_collection_ref("train_op") if id(op) in wanted]
                steps.extend(training[: 1 - len(steps)])
                if not training:
                    self.drop_turn()
                elif training[0] is steps[0]:
                    self.tick()
            return run(session, fetches, *args, **kwargs)

        session_class.run = watched_run

    def watch_games(self, gym: Any) -> None:
        """Ticks at each move, so the updates are shared out among the moves."""
        make = gym.make

        def make_watched(name: str) -> Any:
            game = make(name)
            step = game.step

            def watched_step(action: Any) -> Any:
                self.tick()
                return step(action)

            game.step = watched_step
            return game

        gym.make = make_watched

    def watch(self, unit: str, gym: Any) -> None:
        from tensorflow.python.client.session import BaseSession
        from tensorflow.python.util import nest

        if unit == "move":
            self.watch_games(gym)
        else:
            self.watch_sessions(BaseSession, nest.flatten)
