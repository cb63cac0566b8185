"""http.client, which stands for requests, urllib3 and urllib."""

from __future__ import annotations

import io
import zlib
from contextlib import suppress
from functools import partial
from typing import Any

from ..exchanges import KEPT_BYTES, Headers, Reply, WatchedExchange
from .wrapping import Method, wrap

GZIP_OR_ZLIB = 47


def watch(module: Any) -> None:
    def putrequest(
        original: Method, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        host = f"[{connection.host}]" if ":" in connection.host else connection.host
        exchange = WatchedExchange(method, url if "://" in url[:8] else f"http://{host}{url}")
        connection.qagpt_exchange, connection.qagpt_sent = exchange, bytearray()
        exchange.request = partial(_parsed, connection.qagpt_sent)
        return original(connection, method, url, *args, **kwargs)

    def send(original: Method, connection: Any, data: Any) -> Any:
        exchange = getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.timeline:
            exchange.sent += str(data)
        if exchange and isinstance(data, bytes):
            _keep(connection.qagpt_sent, data)
        return original(connection, data)

    def getresponse(original: Method, connection: Any) -> Any:
        response, exchange = original(connection), getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.answered(response.status, response.getheader("Content-Type")):
            _review(exchange, response)
        elif exchange and response.fp:
            response.fp = _Tap(response, exchange)
        return response

    for around in (putrequest, send, getresponse):
        wrap(module.HTTPConnection, around.__name__, around)


class _Tap:
    """A response's file, which keeps the start of what is read from it."""

    def __init__(self, response: Any, exchange: WatchedExchange) -> None:
        self._file, self._status, self._exchange = response.fp, response.status, exchange
        self._kept = bytearray()
        exchange.reply = partial(_decoded, response.getheaders(), self._kept)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._file, name)
        return partial(self._read, member) if name.startswith("read") and name != "readable" else member

    def _read(self, read: Method, *args: Any) -> Any:
        with self._exchange.reading(self._status):
            data = read(*args)
        _keep(self._kept, args[0][:data] if isinstance(data, int) else data or b"")
        return data


def _keep(kept: bytearray, data: bytes) -> None:
    kept += data[: 2 * KEPT_BYTES - len(kept)]


def _parsed(request: bytearray) -> tuple[Headers, bytes]:
    head, _, body = bytes(request).partition(b"\r\n\r\n")
    lines = [line.partition(": ") for line in head.decode("latin-1").split("\r\n")[1:]]
    return _decoded([(name, value) for name, _, value in lines], body)


def _decoded(headers: Headers, raw: bytes | bytearray) -> tuple[Headers, bytes]:
    named, body = {name.lower(): value for name, value in headers}, bytes(raw)
    if "chunked" in named.get("transfer-encoding", ""):
        stream, body = io.BytesIO(body), b""
        with suppress(ValueError):
            while size := int(stream.readline().partition(b";")[0], 16):
                body += stream.read(size + 2)[:size]
    if "content-encoding" in named:
        with suppress(zlib.error):
            body = zlib.decompressobj(GZIP_OR_ZLIB).decompress(body, 2 * KEPT_BYTES)
    return headers, body


def _review(exchange: WatchedExchange, response: Any) -> None:
    def serve(body: bytes) -> None:
        response.fp, response.length, response.chunked = io.BytesIO(body), len(body), False
        del response.headers["Transfer-Encoding"]

    def replace(reply: Reply) -> None:
        response.status = response.code = reply.status
        for name in set(response.headers):
            del response.headers[name]
        for name, value in reply.headers:
            if name.lower() not in ("content-encoding", "content-length"):
                response.headers[name] = value
        serve(reply.body)

    body = response.read()
    serve(body)
    if response.getheader("Content-Encoding"):
        with suppress(zlib.error):
            body = zlib.decompress(body, GZIP_OR_ZLIB)
    exchange.review(Reply(response.status, response.getheaders(), body), replace)
