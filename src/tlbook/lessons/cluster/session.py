"""A worker's session, which outlives a failed request, a lost connection and a parameter server's restart."""

import contextlib
import functools
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from tlbook import current
from tlbook.bridge import internals
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.bridge.tensorlayer.weights import assign
from tlbook.lessons.cluster import addresses, processes
from tlbook.lessons.cluster.processes import PAUSE_SECONDS
from tlbook.lessons.cluster.replica import Replica
from tlbook.messages import TlbookError, say
from tlbook.runner.loops import StopTraining

PATIENCE_SECONDS = 120
RETRY_SECONDS = 0.5
SECONDS_BETWEEN_COPIES = 10
SHARE_FOR_COPYING = 0.03  # of the time; a large network is copied less often
PASSING_ERRORS = (v1.errors.AbortedError, v1.errors.UnavailableError, v1.errors.DeadlineExceededError)
BROKEN_OFF = re.compile("Stream removed|RST_STREAM|Socket closed|Connection reset")  # gRPC files these under any error


def in_background(work: Callable[[], Any]) -> Future[Any]:
    """TensorFlow can wait for a server for ever, deaf to Ctrl-C. An executor's thread would hold up Python's exit."""
    outcome: Future[Any] = Future()

    def report() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=report, daemon=True).start()
    return outcome


class WorkerSession(v1.Session):
    """Runs everything through `link`, a session that it replaces whenever that fails.

    A step that failed halfway is taken again in full. To asynchronous training that is one more stale gradient.
    """

    def __init__(self, target: str, index: int, servers: list[str]) -> None:
        # With the parameter servers alone, so that a worker that dies takes no other with it.
        config = v1.ConfigProto(device_filters=["/job:ps", f"/job:worker/task:{index}"])
        self.link: Any = None
        super().__init__(target, config=config)
        self.connect = functools.partial(v1.Session, target, self.graph, config)
        self.servers = servers
        self.variables: list[Any] = []  # these two once the variables are prepared
        self.checks: list[Any] = []
        self.incarnations: set[int] = set()  # a server draws a new number each time it starts
        self.rollbacks = 0
        self.copy: list[Any] | None = None  # the chief's, of all the variables
        self.copied_at, self.next_copy_at = 0.0, float("inf")
        self.stop_signal: tuple[Any, int] | None = None  # a variable, and its value for as long as training goes on

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if internals.is_closed.of(self):
            raise RuntimeError("Attempted to use a closed Session.")
        if time.monotonic() > self.next_copy_at:
            self.take_copy()
        if self.stop_signal is None:
            return self.retrying(lambda: self.link.run(fetches, feed_dict, options, run_metadata))
        signal, go_on = self.stop_signal
        values, now = self.retrying(lambda: self.link.run((fetches, signal), feed_dict, options, run_metadata))
        if now > go_on:
            say("cluster.stopped_by_chief")
            raise StopTraining
        return values

    def retrying(self, request: Callable[[], Any]) -> Any:
        deadline, has_failed = time.monotonic() + PATIENCE_SECONDS, False

        def attempt() -> Any:
            with self.graph.as_default():
                if self.link is None:
                    self.reconnect(deadline)
                return request()

        while (seconds_left := deadline - time.monotonic()) > 0:
            try:
                return self.within(seconds_left, attempt)
            except TimeoutError:
                break
            except v1.errors.OpError as error:
                if not (isinstance(error, PASSING_ERRORS) or BROKEN_OFF.search(error.message)):
                    raise
                if not has_failed:
                    say("cluster.retrying", cause=type(error).__name__, seconds=PATIENCE_SECONDS)
                has_failed = True
            self.drop_link()
            time.sleep(RETRY_SECONDS)
        self.drop_link()
        raise TlbookError("cluster.lost", addresses=", ".join(self.servers), seconds=PATIENCE_SECONDS)

    def within(self, seconds: float, work: Callable[[], Any]) -> Any:
        """A recording finds the script's line on the stack, so there a request stays in the script's thread."""
        return work() if current.run.settings.is_recording else in_background(work).result(seconds)

    def reconnect(self, deadline: float) -> None:
        def wait_until(is_ready: Callable[[], bool]) -> None:
            while not is_ready():
                if time.monotonic() > deadline:
                    raise TimeoutError
                processes.revive("ps")
                time.sleep(PAUSE_SECONDS)

        wait_until(lambda: all(map(addresses.answers, self.servers)))
        self.link = link = self.connect()
        incarnations = {device.incarnation for device in link.list_devices()}
        if self.incarnations and incarnations != self.incarnations:
            if not self.variables:  # what a checkpoint has restored may be gone
                raise TlbookError("cluster.lost_at_start")
            if self.copy is not None:
                assign(link, self.variables, self.copy)
                say("cluster.rolled_back", seconds=round(time.monotonic() - self.copied_at))
                processes.revive("worker")  # one that had finished has lost its last steps
                wait_until(processes.have_started)
            wait_until(lambda: all(link.run(self.checks)))
            self.rollbacks += 1
        self.incarnations = incarnations

    def drop_link(self) -> None:
        link, self.link = self.link, None
        if link is not None:
            with contextlib.suppress(TimeoutError, v1.errors.OpError):  # closing asks the servers, which may be gone
                self.within(1, link.close)

    def take_copy(self) -> None:
        started = time.monotonic()
        self.copy = self.retrying(lambda: self.link.run(self.variables))
        self.copied_at = time.monotonic()
        self.next_copy_at = self.copied_at + max(SECONDS_BETWEEN_COPIES, (self.copied_at - started) / SHARE_FOR_COPYING)

    def keep_weights(self) -> None:
        """Goes on with the chief's own copy, so that no late worker changes what is being scored and saved."""
        if current.run.settings.is_recording:
            return
        processes.stop("worker")
        self.take_copy()
        self.drop_link()
        self.link, self.next_copy_at = Replica(self.graph, self.variables, self.copy or []), float("inf")

    def close(self) -> None:
        self.drop_link()
        super().close()


def open_session(server: Any, hosts: dict[str, list[str]]) -> WorkerSession:
    if current.notebook_shell():
        processes.start()  # again, with the parameters and the network as they are now
    for address in hosts["ps"] + (hosts["worker"] if processes.children else []):  # local workers begin together
        processes.wait_for(address)
    return WorkerSession(server.target, server.server_def.task_index, hosts["ps"])


def prepare_variables(sess: Any, is_chief: bool) -> None:
    """The chief initialises those that no checkpoint has restored. The other workers wait for that."""
    variables = v1.global_variables()
    checks = [v1.is_variable_initialized(variable) for variable in variables]
    if is_chief:
        sess.run([one.initializer for one, is_ready in zip(variables, sess.run(checks), strict=True) if not is_ready])
    while not all(sess.run(checks)):
        time.sleep(PAUSE_SECONDS)
    if isinstance(sess, WorkerSession):
        sess.variables, sess.checks = variables, checks
        if is_chief and not current.run.settings.is_recording:
            sess.take_copy()
