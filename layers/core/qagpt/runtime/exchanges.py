"""HTTP exchanges, in a form that is the same for every client."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from .attempt import current, milliseconds_since
from .messages import shortened
from .methods import SAFE_METHODS
from .network import is_remote
from .order import ORDER
from .secrets import is_secret_header, mask_header, mask_named, secrets_in, secrets_in_header

KEPT_BYTES = 32_000
SHOWN_CHARACTERS = 4_000

Headers = list[tuple[str, str]]
# Called once the test is over, to give what the client still holds. It must not read from the connection.
Content = Callable[[], tuple[Iterable[tuple[str, str]], object]]


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Headers
    body: bytes


class WatchedExchange:
    """Made as a request leaves, and told of its answer."""

    def __init__(self, method: str, url: str, sent: Iterable[object] = (), *, in_process: bool = False):
        attempt, parts = current(), urlsplit(url)
        self.method = method.upper()
        self.path = parts.path + (f"?{parts.query}" if parts.query else "")
        self.timeline = attempt.timeline
        # Everything that the request carried, to tell which values of earlier replies it depends on.
        self.sent = " ".join(map(str, [url, *sent])) if self.timeline else ""
        self.request: Content | None = None
        self.reply: Content | None = None
        entry = attempt.record("http", self.method, self.path)
        entry.exchange, self._action = self, entry.action
        self._start, self._earlier_ms = perf_counter(), entry.action.duration_ms
        attempt.outcome.changes_remote |= (
            self.method not in SAFE_METHODS and not in_process and is_remote(url)
        )

    def answered(self, status: int, content_type: str | None) -> bool:
        """Whether proof wants to review the whole reply. An endless one is left alone."""
        self._action.status, self._action.failed = status, False
        self._action.duration_ms = self._earlier_ms + milliseconds_since(self._start)
        return self.timeline is not None and "event-stream" not in (content_type or "")

    @contextmanager
    def reading(self, status: int) -> Iterator[None]:
        """A reply that breaks off or never ends leaves its action failed, with a status."""
        self._action.status, self._action.failed = status, True
        try:
            yield
        except GeneratorExit:
            self._action.failed = False
            raise
        self._action.failed = False

    def review(self, reply: Reply, replace: Callable[[Reply], None]) -> None:
        altered = self.timeline.on_reply(self, reply) if self.timeline else reply
        if altered != reply:
            replace(altered)

    def secrets(self) -> Iterator[str]:
        """What passed in it that looks like a token or a password."""
        yield from secrets_in(self.path)
        for headers, body in map(_read, (self.request, self.reply)):
            yield from secrets_in(body)
            for name, value in headers:
                yield from secrets_in_header(value) if _is_secret(name) else secrets_in(value)

    def transcript(self) -> tuple[str, str]:
        """What was sent and what came back, as far as it did."""
        status = self._action.status
        sent = _as_text(f"{self.method} {self.path}", self.request)
        return sent, _as_text(f"HTTP {status}", self.reply) if status else ""


def _is_secret(header: str) -> bool:
    return is_secret_header(header) or header.lower() in ORDER.secret_headers


def _read(content: Content | None) -> tuple[Headers, str]:
    with suppress(Exception):
        headers, body = content() if content else ((), "")
        if isinstance(body, (bytes, bytearray)):
            start = body[:KEPT_BYTES].decode(errors="replace")
            body = "(binary)" if "\0" in start else start + "..." * (len(body) > KEPT_BYTES)
        return [(str(name), str(value)) for name, value in headers], str(body or "")[: KEPT_BYTES + 3]
    return [], ""


def _as_text(start: str, content: Content | None) -> str:
    headers, body = _read(content)
    lines = [f"{name}: {mask_header(value) if _is_secret(name) else value}" for name, value in headers]
    return "\n".join([start, *lines, "", shortened(mask_named(body), SHOWN_CHARACTERS)]).rstrip()


def content_of(options: dict[str, Any]) -> tuple[Headers, object]:
    """Of a request that is given as keyword arguments."""
    body = next((options[name] for name in ("json", "data", "form") if options.get(name) is not None), "")
    text = json.dumps(body, default=str, ensure_ascii=False) if isinstance(body, (dict, list)) else body
    return list(dict(options.get("headers") or {}).items()), text
