"""aiohttp's client."""

from __future__ import annotations

import sys
from contextlib import nullcontext
from typing import Any

from ..exchanges import Reply, WatchedExchange, content_of
from .wrapping import Method, wrap


def watch(module: Any) -> None:
    async def request(original: Method, session: Any, method: str, url: Any, **kwargs: Any) -> Any:
        def replace(reply: Reply) -> None:
            response.status, response._body = reply.status, reply.body
            response._cache["headers"] = sys.modules["multidict"].CIMultiDict(reply.headers)

        exchange = WatchedExchange(method, str(session._build_url(url)), kwargs.values())
        exchange.request = lambda: content_of(kwargs)
        response = await original(session, method, url, **kwargs)
        exchange.request = lambda: (response.request_info.headers.items(), content_of(kwargs)[1])
        exchange.reply = lambda: (response.headers.items(), response._body)
        response.qagpt_exchange = exchange
        if exchange.answered(response.status, response.content_type):
            headers = list(response.headers.items())
            exchange.review(Reply(response.status, headers, await response.read()), replace)
        return response

    async def read(original: Method, response: Any) -> Any:
        exchange = getattr(response, "qagpt_exchange", None)
        with exchange.reading(response.status) if exchange else nullcontext():
            return await original(response)

    wrap(module.ClientSession, "_request", request)
    wrap(module.ClientResponse, "read", read)
