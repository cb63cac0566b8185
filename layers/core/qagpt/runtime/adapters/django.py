"""Django's test client."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from ..exchanges import Reply, WatchedExchange
from .wrapping import Method, wrap


def watch(module: Any) -> None:
    def handle(original: Method, handler: Any, environ: dict[str, Any]) -> Any:
        def replace(reply: Reply) -> None:
            response.status_code, response.headers = reply.status, type(response.headers)(dict(reply.headers))
            if reply.body != response.content:
                response.content = reply.body
                # REST framework keeps what it rendered, and its tests read that.
                with suppress(ValueError):
                    response.data = json.loads(reply.body)

        exchange = WatchedExchange(environ["REQUEST_METHOD"], environ["PATH_INFO"], in_process=True)
        response = original(handler, environ)
        request = response.wsgi_request
        exchange.request = lambda: (request.headers.items(), getattr(request, "_body", b""))
        exchange.reply = lambda: (response.items(), b"" if response.streaming else response.content)
        if exchange.answered(response.status_code, response.get("Content-Type")) and not response.streaming:
            exchange.review(Reply(response.status_code, list(response.items()), response.content), replace)
        return response

    wrap(module.ClientHandler, "__call__", handle)
