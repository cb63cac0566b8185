"""Werkzeug's test client, which is Flask's too."""

from __future__ import annotations

from typing import Any

from ..exchanges import Reply, WatchedExchange, content_of
from .wrapping import Method, wrap


def watch(module: Any) -> None:
    def open_(original: Method, client: Any, *args: Any, **kwargs: Any) -> Any:
        def replace(reply: Reply) -> None:
            response.status_code, response.headers = reply.status, type(response.headers)(reply.headers)
            response.set_data(reply.body)
            response.__dict__.pop("text", None)

        response = original(client, *args, **kwargs)
        exchange = WatchedExchange(response.request.method, response.request.url, in_process=True)
        request = response.request
        exchange.request = lambda: (request.headers.items(), content_of(kwargs)[1])
        exchange.reply = lambda: (response.headers.items(), response.data if response.is_sequence else b"")
        if exchange.answered(response.status_code, response.content_type):
            exchange.review(Reply(response.status_code, list(response.headers), response.get_data()), replace)
        return response

    wrap(module.Client, "open", open_)
