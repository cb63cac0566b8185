"""httpx and httpx2, and the test clients that are built on them."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from ..attempt import current
from ..exchanges import Headers, Reply, WatchedExchange
from .wrapping import Method, wrap

IN_PROCESS_TRANSPORTS = {"ASGITransport", "WSGITransport", "_TestClientTransport"}


def watch(module: Any) -> None:
    def begin(client: Any, request: Any) -> WatchedExchange | None:
        transport = type(client._transport).__name__
        if transport == "MockTransport":
            return None
        sent = [*request.headers.values(), getattr(request, "_content", "")]
        exchange = request.qagpt_exchange = WatchedExchange(
            request.method, str(request.url), sent, in_process=transport in IN_PROCESS_TRANSPORTS
        )
        exchange.request = lambda: _content_of(request)
        return exchange

    def review(client: Any, exchange: WatchedExchange, response: Any, body: bytes) -> None:
        def replace(reply: Reply) -> None:
            for name in module.Response(200, headers=response.headers, request=response.request).cookies:
                client.cookies.delete(name)
            response.status_code, response.headers = reply.status, module.Headers(reply.headers)
            client.cookies.extract_cookies(response)
            response._content = reply.body
            response.__dict__.pop("_text", None)

        exchange.review(Reply(response.status_code, response.headers.multi_items(), body), replace)

    def send(original: Method, client: Any, request: Any, **kwargs: Any) -> Any:
        exchange, response = begin(client, request), original(client, request, **kwargs)
        if exchange and _answered(exchange, response):
            review(client, exchange, response, response.read())
        return response

    async def send_async(original: Method, client: Any, request: Any, **kwargs: Any) -> Any:
        exchange, response = begin(client, request), await original(client, request, **kwargs)
        if exchange and _answered(exchange, response):
            review(client, exchange, response, await response.aread())
        return response

    wrap(module.Response, "iter_raw", _iter_raw)
    wrap(module.Response, "aiter_raw", _aiter_raw)
    for client, around in ((module.Client, send), (module.AsyncClient, send_async)):
        wrap(client, "send", partial(_in_proof, False, around))
        # Proof sees each hop of a redirect, as it does with the other clients.
        wrap(client, "_send_single_request", partial(_in_proof, True, around))


def _answered(exchange: WatchedExchange, response: Any) -> bool:
    exchange.reply = lambda: _content_of(response)
    return exchange.answered(response.status_code, response.headers.get("Content-Type"))


def _content_of(message: Any) -> tuple[Headers, bytes]:
    return message.headers.multi_items(), getattr(message, "_content", b"")


def _reading(response: Any) -> AbstractContextManager[None]:
    exchange: WatchedExchange | None = getattr(response._request, "qagpt_exchange", None)
    if not exchange:
        return nullcontext()
    exchange.reply = lambda: _content_of(response)
    return exchange.reading(response.status_code)


def _iter_raw(original: Method, response: Any, *args: Any, **kwargs: Any) -> Iterator[bytes]:
    with _reading(response):
        yield from original(response, *args, **kwargs)


async def _aiter_raw(original: Method, response: Any, *args: Any, **kwargs: Any) -> AsyncIterator[bytes]:
    with _reading(response):
        async for chunk in original(response, *args, **kwargs):
            yield chunk


def _in_proof(is_wanted: bool, around: Method, original: Method, *args: Any, **kwargs: Any) -> Any:
    is_watched = (current().timeline is not None) == is_wanted
    return around(original, *args, **kwargs) if is_watched else original(*args, **kwargs)
