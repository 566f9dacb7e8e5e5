"""Narrows a port that gRPC has opened on every address of this computer to one of them. gRPC has no setting for it."""

import contextlib
import ctypes
import ipaddress
import os
import platform
import re
import socket
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

MACOS_BOUND_IF = {socket.AF_INET: (socket.IPPROTO_IP, 25), socket.AF_INET6: (socket.IPPROTO_IPV6, 125)}
EPOLL_CTL_ADD = 1
EPOLL_EVENT = struct.Struct("=IQ" if platform.machine() == "x86_64" else "IQ")  # packed on x86-64 alone


def keep_to(address: str, port: int) -> None:
    if ipaddress.ip_address(address).is_unspecified:  # 0.0.0.0 asks for every address
        return
    for index, found in enumerate(sockets_at(port, psutil.CONN_LISTEN)):
        if index == 0 and (watchers := list(epolls_watching(found.fd))):
            listen_anew(found.fd, address, port, watchers)
        else:
            keep_to_interface(found.fd, address)
    for found in sockets_at(port, psutil.CONN_ESTABLISHED):  # callers who came while the port was wide open
        if found.laddr.ip.removeprefix("::ffff:") != address:
            with contextlib.suppress(OSError), socket.socket(fileno=os.dup(found.fd)) as connection:
                connection.shutdown(socket.SHUT_RDWR)


def sockets_at(port: int, status: str) -> list[Any]:
    return [one for one in psutil.Process().net_connections("tcp") if one.status == status and one.laddr.port == port]


def epolls_watching(descriptor: int) -> Iterator[tuple[int, bytes]]:
    """Each of Linux's epoll sets in which gRPC waits for callers, with the event that it has asked for."""
    for info in Path("/proc/self/fdinfo").glob("*"):
        with contextlib.suppress(OSError):  # closed meanwhile
            if entry := re.search(rf"tfd: +{descriptor} +events: +(\w+) +data: +(\w+)", info.read_text()):
                yield int(info.name), EPOLL_EVENT.pack(int(entry[1], 16), int(entry[2], 16))


def listen_anew(descriptor: int, address: str, port: int, watchers: list[tuple[int, bytes]]) -> None:
    """A socket cannot be bound twice, so a new one takes its number, and its place in the epoll sets."""
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as listener:
        listener.setblocking(False)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        os.dup2(listener.fileno(), descriptor, inheritable=False)  # closes the old one
        listener.bind((address, port))
        listener.listen(socket.SOMAXCONN)
    for epoll, event in watchers:
        if ctypes.CDLL(None, use_errno=True).epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, event):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def keep_to_interface(descriptor: int, address: str) -> None:
    """Without epoll, as on macOS, the nearest thing is the network interface that has the address."""
    wanted = "127.0.0.1" if ipaddress.ip_address(address).is_loopback else address
    name = next(name for name, own in psutil.net_if_addrs().items() if wanted in [one.address for one in own])
    with socket.socket(fileno=os.dup(descriptor)) as listener:
        if sys.platform == "darwin":
            listener.setsockopt(*MACOS_BOUND_IF[listener.family], socket.if_nametoindex(name))
        else:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, name.encode())
