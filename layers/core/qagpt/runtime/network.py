"""Refuses connections that are off the allow-list, whichever client makes them."""

from __future__ import annotations

import socket
import sys
from collections import defaultdict
from collections.abc import Callable
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from .adapters.wrapping import wrap
from .attempt import current
from .order import ORDER

LOOPBACK = "localhost"
PORTS = {"http": 80, "https": 443}

_names_by_address: dict[str, set[str]] = defaultdict(set)
_listening: set[int] = set()


class OffAllowListError(PermissionError):
    pass


def guard_network() -> None:
    wrap(socket, "getaddrinfo", _resolve)
    wrap(socket.socket, "listen", _listen)
    sys.addaudithook(_audit)


def check_url(url: str) -> None:
    """For requests that the browser makes, outside this process."""
    parts = urlsplit(url.replace("\\", "/"))
    if parts.scheme in PORTS and parts.hostname:
        _check(parts.hostname, parts.port or PORTS[parts.scheme])


def is_remote(url: str) -> bool:
    host = urlsplit(url).hostname
    return host is not None and _canonical(host) != LOOPBACK


def _resolve(getaddrinfo: Callable[..., Any], host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
    name = host.decode() if isinstance(host, bytes) else host
    # A loopback address may be about to be bound. If not, it is checked when it is connected to.
    if name and isinstance(port, int) and port and _canonical(name) != LOOPBACK:
        _check(name, port)
    found = getaddrinfo(host, port, *args, **kwargs)
    if name:
        for *_, address in found:
            _names_by_address[address[0]].add(name)
    return found


def _listen(listen: Callable[..., None], server: socket.socket, *args: Any) -> None:
    listen(server, *args)
    if server.family in (socket.AF_INET, socket.AF_INET6):
        _listening.add(server.getsockname()[1])


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "socket.connect":
        return
    client, address = arguments
    if client.family in (socket.AF_INET, socket.AF_INET6) and client.type == socket.SOCK_STREAM:
        _check(*address[:2])
        current().connected_remotely |= _canonical(address[0]) != LOOPBACK


def _check(host: str, port: int) -> None:
    if _canonical(host) == LOOPBACK and port in _listening:
        return
    addresses = {f"{_canonical(name)}:{port}" for name in {host, *_names_by_address[host]}}
    listed = addresses & set(ORDER.allowed) or (ORDER.allow_loopback and _canonical(host) == LOOPBACK)
    if not listed or addresses & set(ORDER.own):
        current().outcome.refused = f"{host}:{port}"
        raise OffAllowListError(f"{host}:{port} is not on the allow-list")


def _canonical(host: str) -> str:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower()
    address = getattr(address, "ipv4_mapped", None) or address
    return LOOPBACK if address.is_loopback or address.is_unspecified else host
