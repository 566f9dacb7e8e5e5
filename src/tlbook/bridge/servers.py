"""Keeps a `tf.train.Server` to its task's own address, which for a cluster on one computer is the loopback address.

TensorFlow's server listens on every interface, whatever address it is given, and runs any graph for any caller.
"""

import ipaddress
import socket
import sys
from typing import Any

from tensorflow.python.training import server_lib

from tlbook import current
from tlbook.bridge import listeners
from tlbook.bridge.namespace import v1
from tlbook.messages import TlbookError, say

tensorflow_init = v1.train.Server.__init__
# TensorFlow cannot stop a server, so a notebook's cell that runs again finds its port taken by its first run.
in_notebook: dict[bytes, Any] = {}


def create(
    server: Any,
    server_or_cluster_def: Any,
    job_name: str | None = None,
    task_index: int | None = None,
    protocol: str | None = None,
    config: Any = None,
    start: bool = True,
) -> None:
    definition = server_lib._make_server_def(server_or_cluster_def, job_name, task_index, protocol, config)
    addresses = {(job.name, index): one for job in definition.cluster.job for index, one in job.tasks.items()}
    host, port = split(addresses.get((definition.job_name, definition.task_index), ""))
    key = definition.SerializeToString(deterministic=True)
    if key in in_notebook:
        vars(server).update(vars(in_notebook[key]))
    else:
        own = own_address(host)
        if ipaddress.ip_address(own).is_loopback and not is_loopback(host):
            say("cluster.name_is_loopback", host=host, address=own)
        tensorflow_init(server, definition, start=False)
        if sys.platform == "win32":  # it cannot move an open port; its firewall refuses callers unless allowed
            say("cluster.firewall" if ipaddress.ip_address(own).is_loopback else "cluster.firewall_across", address=own)
        else:
            listeners.keep_to(own, int(split(server.target)[1]))
        if current.notebook_shell() and port != "0":
            in_notebook[key] = server
    if start:
        server.start()


def split(address: str) -> tuple[str, str]:
    host, _, port = address.rpartition(":")
    return host.strip("[]") or "localhost", port


def is_loopback(host: str) -> bool:
    return host.lower() in ("localhost", "::1") or host.startswith("127.")


def resolve(host: str) -> list[Any]:
    try:
        return socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except socket.gaierror:
        raise TlbookError("cluster.unknown_host", host=host) from None


def own_address(host: str) -> str:
    """The IP address of this computer that `host` stands for. One on the network is preferred, and then IPv4."""
    for family, _, _, _, address in sorted(resolve(host), key=lambda one: (is_loopback(str(one[4][0])), one[0])):
        try:
            with socket.socket(family) as probe:
                probe.bind(address)
        except OSError:
            continue
        return str(address[0])
    raise TlbookError("cluster.not_own_address", host=host)


def install() -> None:
    # On the class itself, which `create_local_server`, `tf.distribute.Server` and estimators use too.
    v1.train.Server.__init__ = create
