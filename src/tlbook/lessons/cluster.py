"""A listing that trains on several processes: who they are, starting them, and waiting for them."""

import atexit
import contextlib
import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from tlbook import catalog, current, parameters, source
from tlbook.bridge.namespace import v1
from tlbook.lessons.checkpoints import Checkpoint
from tlbook.messages import TlbookError, say

JOBS = ("ps", "worker")
IS_CHILD = "TLBOOK_CLUSTER_CHILD"
PAUSE_SECONDS = 0.05
SILENT_SECONDS = 15  # without a step, after which the other workers are taken for dead

children: dict[str, subprocess.Popen[bytes]] = {}


def join(cluster: str | None, task: str, n_servers: int, n_workers: int) -> tuple[dict[str, list[str]], str, int]:
    """Each job's addresses, and this process's job and index. With no `cluster`, starts the other tasks here."""
    hosts = parse(cluster) if cluster else dict(zip(JOBS, local_addresses(n_servers, n_workers), strict=True))
    tasks = [f"{job}:{index}" for job in JOBS for index in range(len(hosts[job]))]
    if task not in (tasks if cluster else ["worker:0"]):
        raise TlbookError("cluster.unknown_task", task=task, tasks=", ".join(tasks) if cluster else "worker:0")
    if not cluster:
        stop()  # those of a notebook's earlier run
        setting = " ".join(f"{job}={','.join(hosts[job])}" for job in JOBS)
        children.update({other: start(setting, other) for other in tasks if other != task})
        atexit.register(stop)
    if os.environ.get(IS_CHILD):
        threading.Thread(target=leave_with_parent, daemon=True).start()
    job, index = task.split(":")
    return hosts, job, int(index)


def parse(cluster: str) -> dict[str, list[str]]:
    """Reads "ps=a:2222 worker=b:2222,c:2222"."""
    hosts: dict[str, list[str]] = {}
    job = ""
    for word in re.findall(r"[^\s,;=]+", cluster.lower()):
        host, _, port = word.rpartition(":")
        if word in JOBS:
            job = word
        elif job and host and port.isdecimal() and 0 < int(port) < 65536:
            hosts.setdefault(job, []).append(word)
        else:
            raise TlbookError("cluster.bad_setting", cluster=cluster)
    addresses = [address for job in hosts for address in hosts[job]]
    if len(hosts) < len(JOBS) or len(set(addresses)) < len(addresses):
        raise TlbookError("cluster.bad_setting", cluster=cluster)
    return hosts


def local_addresses(*counts: int) -> list[list[str]]:
    with contextlib.ExitStack() as held:  # all at once, so that no port is given twice
        groups = [[held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(n)] for n in counts]
        return [[f"127.0.0.1:{one.getsockname()[1]}" for one in group] for group in groups]


def start(cluster: str, task: str) -> subprocess.Popen[bytes]:
    """Runs this listing again, with the same parameters, as another task."""
    run = current.run
    script = run.script or source.read(catalog.find(run.target).path)
    defaults = parameters.defaults(script)
    values = {name: run.namespace.get(name, default) for name, default in defaults.items()}
    changed = {name: value for name, value in values.items() if defaults[name] not in (value, parameters.COMPUTED)}
    folder = Path("tasks", task.replace(":", "-")).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "tlbook", "run", str(script.path), f"--out={folder}", "--device=cpu"]
    command += [f"--set={name}={value!r}" for name, value in (changed | {"cluster": cluster, "task": task}).items()]
    command += [f"--data={run.settings.data}", f"--seed={run.settings.seed}"]
    command += [f"--max-steps={run.settings.max_steps}"] if run.settings.max_steps else []
    with (folder / "log.txt").open("wb") as log:
        environment = os.environ | {IS_CHILD: "1", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}
        return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log)


def leave_with_parent() -> NoReturn:
    os.read(0, 1)  # returns when the parent's end of the pipe closes, however the parent ended
    os._exit(0)


def stop() -> None:
    """Ends the tasks that `join` started."""
    while children:
        _, child = children.popitem()
        child.kill()
        child.communicate()


def serve() -> NoReturn:
    """A parameter server only answers. TensorFlow's own `server.join()` would not hear Ctrl-C."""
    say("cluster.serving")
    while True:
        time.sleep(1)


def open_session(server: Any, hosts: dict[str, list[str]]) -> Any:
    """A session with the parameter servers alone, so that a worker that dies takes no other with it."""
    index = server.server_def.task_index
    for address in hosts["ps"] + (hosts["worker"] if children else []):  # local workers begin together
        wait_for(address)
    return v1.Session(server.target, config=v1.ConfigProto(device_filters=["/job:ps", f"/job:worker/task:{index}"]))


def wait_for(address: str) -> None:
    say("cluster.waiting", address=address)
    host, _, port = address.rpartition(":")
    while True:
        try:
            return socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
        except socket.gaierror:
            raise TlbookError("cluster.unknown_host", host=host) from None
        except OSError:
            time.sleep(PAUSE_SECONDS)
        for task, child in children.items():
            if child.poll() is not None:
                raise TlbookError("cluster.task_ended", task=task, log=Path("tasks").absolute())


def prepare_variables(sess: Any, is_chief: bool) -> None:
    """The chief initialises those that no checkpoint has restored. The other workers wait for that."""
    variables = v1.global_variables()
    checks = [v1.is_variable_initialized(variable) for variable in variables]
    if is_chief:
        sess.run([one.initializer for one, is_ready in zip(variables, sess.run(checks), strict=True) if not is_ready])
    while not all(sess.run(checks)):
        time.sleep(PAUSE_SECONDS)


class WorkerEpochs:
    """How many epochs each worker has finished, in a variable, so that the chief sees it and a checkpoint keeps it."""

    def __init__(self, index: int, n_workers: int, n_epoch: int) -> None:
        self.index, self.n_epoch = index, n_epoch
        self.finished = v1.get_variable(
            "finished_epochs", [n_workers], v1.int32, v1.zeros_initializer(), trainable=False
        )
        self.finish_one = v1.scatter_add(self.finished, [index], [1])

    def remaining(self, sess: Any) -> Iterator[int]:
        for epoch in range(sess.run(self.finished)[self.index] + 1, self.n_epoch + 1):
            yield epoch
            sess.run(self.finish_one)

    def wait_for_all(self, sess: Any, global_step: Any, checkpoint: Checkpoint) -> None:
        """The chief's last duty: saving, for as long as some worker still trains."""
        step, heard_at = None, time.monotonic()
        while not current.run.limit_reached and (late := np.flatnonzero(sess.run(self.finished) < self.n_epoch)).size:
            time.sleep(PAUSE_SECONDS)
            if (now := sess.run(global_step)) != step:
                step, heard_at = now, time.monotonic()
            elif time.monotonic() - heard_at > SILENT_SECONDS:
                say("cluster.unfinished", workers=", ".join(f"worker:{index}" for index in late))
                break
            if checkpoint.is_due:
                checkpoint.save()
        checkpoint.save()
