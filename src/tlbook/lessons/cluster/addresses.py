"""Where a cluster's tasks are."""

import contextlib
import re
import socket

from tlbook.bridge.tensorflow.servers import split
from tlbook.messages import TlbookError

JOBS = ("ps", "worker")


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


def answers(address: str) -> bool:
    host, port = split(address)
    try:
        socket.create_connection((host, int(port)), timeout=5).close()
    except OSError:
        return False
    return True
