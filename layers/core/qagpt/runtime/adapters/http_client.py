"""http.client, which stands for requests, urllib3 and urllib."""

from __future__ import annotations

import io
import zlib
from contextlib import suppress
from typing import Any

from ..exchanges import Reply, WatchedExchange
from .wrapping import Method, wrap

GZIP_OR_ZLIB = 47


def watch(module: Any) -> None:
    def putrequest(
        original: Method, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        host = f"[{connection.host}]" if ":" in connection.host else connection.host
        connection.qagpt_exchange = WatchedExchange(
            method, url if "://" in url[:8] else f"http://{host}{url}"
        )
        return original(connection, method, url, *args, **kwargs)

    def send(original: Method, connection: Any, data: Any) -> Any:
        exchange = getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.timeline:
            exchange.sent += str(data)
        return original(connection, data)

    def getresponse(original: Method, connection: Any) -> Any:
        response, exchange = original(connection), getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.answered(response.status, response.getheader("Content-Type")):
            _review(exchange, response)
        return response

    for around in (putrequest, send, getresponse):
        wrap(module.HTTPConnection, around.__name__, around)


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
