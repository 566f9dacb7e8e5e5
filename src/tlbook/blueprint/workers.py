"""The processes that record. Each has loaded TensorFlow, which takes longer than most recordings do."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil


class Worker:
    def __init__(self) -> None:
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "tlbook.blueprint.recorder"],
            cwd=tempfile.gettempdir(),
            env=os.environ | {"PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            bufsize=0,
            start_new_session=True,
        )

    def do(self, job_file: Path, seconds: float) -> int:
        """The job's exit status. Raises TimeoutError if it is stuck where Python cannot interrupt it."""
        assert self.process.stdin and self.process.stdout
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            self.kill()

        (timer := threading.Timer(seconds, give_up)).start()
        try:
            with contextlib.suppress(OSError):  # it has died, and its status says so
                self.process.stdin.write(f"{job_file}\n".encode())
            status = int(self.process.stdout.readline() or self.process.wait())
        finally:
            timer.cancel()
        if is_late.is_set():
            raise TimeoutError
        return status

    def last_words(self) -> str:
        self.log.seek(max(0, self.log.seek(0, os.SEEK_END) - 500))
        return self.log.read().decode(errors="replace").strip()

    def kill(self) -> None:
        """With whatever it has started."""
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True) if self.is_alive else []:
                child.kill()
        self.process.kill()
        if sys.platform != "win32":  # orphans are no longer its children, but they keep its group
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None


class Workers:
    """One for each thread that asks."""

    def __init__(self) -> None:
        self.by_thread: dict[int, Worker] = {}

    def mine(self) -> Worker:
        worker = self.by_thread.get(threading.get_ident())
        if worker and worker.is_alive:
            return worker
        if worker:
            worker.kill()
        worker = self.by_thread[threading.get_ident()] = Worker()
        return worker


@contextlib.contextmanager
def started() -> Iterator[Workers]:
    """Ends them all, since Ctrl-C does not reach them."""
    workers = Workers()
    try:
        yield workers
    finally:
        for worker in list(workers.by_thread.values()):
            worker.kill()
