"""Shows each HTTP client's exchanges to QA-GPT, and lets proof replace a reply.

The clients are wrapped where the reply is already decrypted, so this works over TLS and for an address that
is written into the test. http.client stands for requests, urllib3 and urllib.
"""

from __future__ import annotations

import io
import json
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urljoin

from .exchanges import Exchange, Reply
from .network import check_url
from .order import ORDER
from .patching import wrap

Method = Callable[..., Any]
IN_PROCESS_TRANSPORTS = {"ASGITransport", "WSGITransport", "_TestClientTransport"}
GZIP_OR_ZLIB = 47


def watch_http_client(module: Any) -> None:
    def putrequest(
        original: Method, connection: Any, method: str, url: str, *args: Any, **kwargs: Any
    ) -> Any:
        host = f"[{connection.host}]" if ":" in connection.host else connection.host
        connection.qagpt_exchange = Exchange(method, url if "://" in url[:8] else f"http://{host}{url}")
        return original(connection, method, url, *args, **kwargs)

    def send(original: Method, connection: Any, data: Any) -> Any:
        exchange = getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.timeline:
            exchange.sent += str(data)
        return original(connection, data)

    def getresponse(original: Method, connection: Any) -> Any:
        response, exchange = original(connection), getattr(connection, "qagpt_exchange", None)
        if exchange and exchange.answered(response.status, response.getheader("Content-Type")):
            _review_http_client(exchange, response)
        return response

    for around in (putrequest, send, getresponse):
        wrap(module.HTTPConnection, around.__name__, around)


def _review_http_client(exchange: Exchange, response: Any) -> None:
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


def watch_httpx(module: Any) -> None:
    def begin(client: Any, request: Any) -> Exchange | None:
        transport = type(client._transport).__name__
        if transport == "MockTransport":
            return None
        sent = [*request.headers.values(), getattr(request, "_content", "")]
        return Exchange(request.method, str(request.url), sent, in_process=transport in IN_PROCESS_TRANSPORTS)

    def review(exchange: Exchange, response: Any, body: bytes) -> None:
        def replace(reply: Reply) -> None:
            response.status_code, response.headers = reply.status, module.Headers(reply.headers)
            response._content = reply.body
            response.__dict__.pop("_text", None)

        exchange.review(Reply(response.status_code, response.headers.multi_items(), body), replace)

    def send(original: Method, client: Any, request: Any, **kwargs: Any) -> Any:
        exchange, response = begin(client, request), original(client, request, **kwargs)
        if exchange and exchange.answered(response.status_code, response.headers.get("Content-Type")):
            review(exchange, response, response.read())
        return response

    async def send_async(original: Method, client: Any, request: Any, **kwargs: Any) -> Any:
        exchange, response = begin(client, request), await original(client, request, **kwargs)
        if exchange and exchange.answered(response.status_code, response.headers.get("Content-Type")):
            review(exchange, response, await response.aread())
        return response

    wrap(module.Client, "send", send)
    wrap(module.AsyncClient, "send", send_async)


def watch_aiohttp(module: Any) -> None:
    async def request(original: Method, session: Any, method: str, url: Any, **kwargs: Any) -> Any:
        def replace(reply: Reply) -> None:
            response.status, response._body = reply.status, reply.body
            response._cache["headers"] = sys.modules["multidict"].CIMultiDict(reply.headers)

        exchange = Exchange(method, str(session._build_url(url)), kwargs.values())
        response = await original(session, method, url, **kwargs)
        if exchange.answered(response.status, response.content_type):
            headers = list(response.headers.items())
            exchange.review(Reply(response.status, headers, await response.read()), replace)
        return response

    wrap(module.ClientSession, "_request", request)


def watch_playwright_requests(module: Any) -> None:
    def request(original: Method, context: Any, *args: Any, **kwargs: Any) -> Any:
        url = args[0] if args else kwargs.get("url", kwargs.get("url_or_request"))
        address = str(getattr(url, "url", url))
        check_url(address)
        method = kwargs.get("method") or original.__name__.replace("fetch", "get")
        exchange = Exchange(method, urljoin(ORDER.base_url, address), kwargs.values())
        response = original(context, *args, **kwargs)
        if exchange.answered(response.status, response.headers.get("content-type")):
            reply = Reply(response.status, list(response.headers.items()), response.body())
            exchange.review(reply, partial(_replace_playwright_reply, response._impl_obj))
        return response

    for name in ("delete", "fetch", "get", "head", "patch", "post", "put"):
        wrap(module.APIRequestContext, name, request)


def _replace_playwright_reply(response: Any, reply: Reply) -> None:
    async def body(_: Any) -> bytes:
        return reply.body

    members = {"status": reply.status, "ok": reply.status < 300, "headers": dict(reply.headers), "body": body}
    response.__class__ = type("APIResponse", (type(response),), members)


def watch_werkzeug(module: Any) -> None:
    def open_(original: Method, client: Any, *args: Any, **kwargs: Any) -> Any:
        def replace(reply: Reply) -> None:
            response.status_code, response.headers = reply.status, type(response.headers)(reply.headers)
            response.set_data(reply.body)
            response.__dict__.pop("text", None)

        response = original(client, *args, **kwargs)
        exchange = Exchange(response.request.method, response.request.url, in_process=True)
        if exchange.answered(response.status_code, response.content_type):
            exchange.review(Reply(response.status_code, list(response.headers), response.get_data()), replace)
        return response

    wrap(module.Client, "open", open_)


def watch_django(module: Any) -> None:
    def handle(original: Method, handler: Any, environ: dict[str, Any]) -> Any:
        def replace(reply: Reply) -> None:
            response.status_code, response.headers = reply.status, type(response.headers)(dict(reply.headers))
            if reply.body != response.content:
                response.content = reply.body
                # REST framework keeps what it rendered, and its tests read that.
                with suppress(ValueError):
                    response.data = json.loads(reply.body)

        exchange = Exchange(environ["REQUEST_METHOD"], environ["PATH_INFO"], in_process=True)
        response = original(handler, environ)
        if exchange.answered(response.status_code, response.get("Content-Type")) and not response.streaming:
            exchange.review(Reply(response.status_code, list(response.items()), response.content), replace)
        return response

    wrap(module.ClientHandler, "__call__", handle)
