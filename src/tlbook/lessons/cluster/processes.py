"""Joining a cluster and, where it is all on this computer, starting and ending its other processes."""

import atexit
import os
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from tlbook import current
from tlbook.bridge.tensorflow import servers
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.lessons.cluster import addresses
from tlbook.lessons.cluster.addresses import JOBS
from tlbook.lessons.cluster.commands import command
from tlbook.messages import TlbookError, say

IS_CHILD = "TLBOOK_CLUSTER_CHILD"
PAUSE_SECONDS = 0.05


@dataclass
class Child:
    """This listing, run again as another task."""

    cluster: str
    task: str
    folder: Path
    process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.stop()
        self.folder.mkdir(parents=True, exist_ok=True)
        arguments = command(self.cluster, self.task, self.folder)
        environment = os.environ | {IS_CHILD: "1", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
        with (self.folder / "log.txt").open("ab") as log:
            # In a session of its own, so that interrupting a notebook's cell does not end the cluster.
            self.process = subprocess.Popen(
                arguments, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
            )

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    @property
    def address(self) -> str:
        job, index = self.task.split(":")
        return addresses.parse(self.cluster)[job][int(index)]

    @property
    def has_ended(self) -> bool:
        return self.process is None or self.process.poll() is not None


children: list[Child] = []
in_this_process: list[Any] = []


def join(cluster: str | None, task: str, n_servers: int, n_workers: int) -> tuple[dict[str, list[str]], str, int]:
    """Each job's addresses, and this process's job and index. With no `cluster`, starts the other tasks here."""
    if cluster and not current.run.settings.is_recording:
        hosts = addresses.parse(cluster)
    else:
        hosts = dict(zip(JOBS, addresses.local_addresses(n_servers, n_workers), strict=True))
    tasks = [f"{job}:{index}" for job in JOBS for index in range(len(hosts[job]))]
    if task not in (tasks if cluster else ["worker:0"]):
        raise TlbookError("cluster.unknown_task", task=task, tasks=", ".join(tasks) if cluster else "worker:0")
    stop()  # those of a notebook's earlier run
    children.clear()
    if current.run.settings.is_recording:  # the servers are in this process, and there is no other worker
        in_this_process.extend(v1.train.Server(hosts, "ps", index) for index in range(len(hosts["ps"])))
    elif not cluster:
        setting = " ".join(f"{job}={','.join(hosts[job])}" for job in JOBS)
        others = [other for other in tasks if other != task]
        children.extend(Child(setting, other, Path("tasks", other.replace(":", "-")).absolute()) for other in others)
        atexit.register(stop)
        start()
    if os.environ.get(IS_CHILD):
        threading.Thread(target=leave_with_parent, daemon=True).start()
    job, index = task.split(":")
    return hosts, job, int(index)


def start() -> None:
    stop()
    for child in children:
        child.start()


def stop(job: str = "") -> None:
    """Ends the tasks that `join` started: all of them, or one job's."""
    for child in children:
        if child.task.startswith(job):
            child.stop()


def revive(job: str) -> None:
    """Starts again the job's tasks that have ended by themselves."""
    for child in children:
        if child.task.startswith(job) and child.process and child.has_ended:
            child.start()


def have_started() -> bool:
    return all(child.has_ended or addresses.answers(child.address) for child in children)


def leave_with_parent() -> NoReturn:
    os.read(0, 1)  # returns when the parent's end of the pipe closes, however the parent ended
    os._exit(0)


def serve() -> NoReturn:
    """A parameter server only answers. TensorFlow's own `server.join()` would not hear Ctrl-C."""
    say("cluster.serving")
    while True:
        time.sleep(1)


def wait_for(address: str) -> None:
    """Has no limit, since tasks that are started by hand come in any order."""
    servers.resolve(servers.split(address)[0])  # a mistyped name would never answer
    say("cluster.waiting", address=address)
    while not addresses.answers(address):
        time.sleep(PAUSE_SECONDS)
        for child in children:
            if child.has_ended:
                raise TlbookError("cluster.task_ended", task=child.task, log=child.folder)
