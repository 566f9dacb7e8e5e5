"""Keeps a cluster whose tasks are all on this computer out of the network's reach.

TensorFlow's server listens on every interface, whatever address it is given, and runs any graph for any caller.
"""

import os
import socket
import sys
from typing import Any

import psutil

from tlbook.bridge.namespace import tensorflow1, v1
from tlbook.messages import say

THIS_COMPUTER = ("localhost", "127.0.0.1", "[::1]")
MACOS_BOUND_IF = {socket.AF_INET: (socket.IPPROTO_IP, 25), socket.AF_INET6: (socket.IPPROTO_IPV6, 125)}


class Server(v1.train.Server):
    def __init__(
        self,
        server_or_cluster_def: Any,
        job_name: str | None = None,
        task_index: int | None = None,
        protocol: str | None = None,
        config: Any = None,
        start: bool = True,
    ) -> None:
        super().__init__(server_or_cluster_def, job_name, task_index, protocol, config, start=False)
        addresses = [address for job in self.server_def.cluster.job for address in job.tasks.values()]
        if all(address.rpartition(":")[0] in THIS_COMPUTER for address in addresses):
            keep_to_loopback(int(self.target.rpartition(":")[2]))
        if start:
            self.start()


def keep_to_loopback(port: int) -> None:
    if sys.platform == "win32":  # it has no such option; its firewall refuses callers unless the reader allows them
        say("cluster.firewall")
        return
    for found in psutil.Process().net_connections("tcp"):
        if found.status == psutil.CONN_LISTEN and found.laddr.port == port:
            with socket.socket(fileno=os.dup(found.fd)) as listener:
                if sys.platform == "darwin":
                    listener.setsockopt(*MACOS_BOUND_IF[listener.family], socket.if_nametoindex("lo0"))
                else:
                    listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def install() -> None:
    tensorflow1.train.Server = Server
