"""Keeps a `tf.train.Server` to its task's own address, which for a cluster on one computer is the loopback address.

TensorFlow's server listens on every interface, whatever address it is given, and runs any graph for any caller.
"""

import ipaddress
import socket
import sys
from typing import Any

from tlbook import current
from tlbook.bridge import internals
from tlbook.bridge.tensorflow import listeners
from tlbook.bridge.tensorflow.namespace import v1
from tlbook.messages import TlbookError, say
from tlbook.patching import TENSORFLOW, arguments_of, patch, wrap

# TensorFlow cannot stop a server, so a notebook's cell that runs again finds its port taken by its first run.
in_notebook: dict[bytes, Any] = {}


def create(init: Any, server: Any, *args: Any, **kwargs: Any) -> None:
    given = arguments_of(init, (server, *args), kwargs)
    start = given.pop("start")
    definition = internals.server_definition(*list(given.values())[1:])
    addresses = {(job.name, index): one for job in definition.cluster.job for index, one in job.tasks.items()}
    host, port = split(addresses.get((definition.job_name, definition.task_index), ""))
    key = definition.SerializeToString(deterministic=True)
    if key in in_notebook:
        vars(server).update(vars(in_notebook[key]))
    else:
        own = own_address(host)
        if ipaddress.ip_address(own).is_loopback and not is_loopback(host):
            say("cluster.name_is_loopback", host=host, address=own)
        init(server, definition, start=False)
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


@patch(TENSORFLOW, needs=[internals.server_definition])
def servers_on_own_address() -> None:
    """Every `tf.train.Server` listens on its task's own address alone."""
    wrap(v1.train.Server, "__init__", create)
