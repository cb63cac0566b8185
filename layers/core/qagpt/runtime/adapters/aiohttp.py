"""aiohttp's client."""

from __future__ import annotations

import sys
from typing import Any

from ..exchanges import Reply, WatchedExchange
from .wrapping import Method, wrap


def watch(module: Any) -> None:
    async def request(original: Method, session: Any, method: str, url: Any, **kwargs: Any) -> Any:
        def replace(reply: Reply) -> None:
            response.status, response._body = reply.status, reply.body
            response._cache["headers"] = sys.modules["multidict"].CIMultiDict(reply.headers)

        exchange = WatchedExchange(method, str(session._build_url(url)), kwargs.values())
        response = await original(session, method, url, **kwargs)
        if exchange.answered(response.status, response.content_type):
            headers = list(response.headers.items())
            exchange.review(Reply(response.status, headers, await response.read()), replace)
        return response

    wrap(module.ClientSession, "_request", request)
