"""httpx and httpx2, and the test clients that are built on them."""

from __future__ import annotations

from typing import Any

from ..exchanges import Reply, WatchedExchange
from .wrapping import Method, wrap

IN_PROCESS_TRANSPORTS = {"ASGITransport", "WSGITransport", "_TestClientTransport"}


def watch(module: Any) -> None:
    def begin(client: Any, request: Any) -> WatchedExchange | None:
        transport = type(client._transport).__name__
        if transport == "MockTransport":
            return None
        sent = [*request.headers.values(), getattr(request, "_content", "")]
        return WatchedExchange(
            request.method, str(request.url), sent, in_process=transport in IN_PROCESS_TRANSPORTS
        )

    def review(exchange: WatchedExchange, response: Any, body: bytes) -> None:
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
