"""HTTP exchanges, in a form that is the same for every client."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import perf_counter
from urllib.parse import urlsplit

from .attempt import current, milliseconds_since
from .network import is_remote

SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}


@dataclass(frozen=True)
class Reply:
    status: int
    headers: list[tuple[str, str]]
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
        self._action = attempt.record("http", self.method, self.path)
        self._start = perf_counter()
        attempt.outcome.changes_remote |= (
            self.method not in SAFE_METHODS and not in_process and is_remote(url)
        )

    def answered(self, status: int, content_type: str | None) -> bool:
        """Whether proof wants to review the whole reply. An endless one is left alone."""
        self._action.status, self._action.failed = status, False
        self._action.duration_ms = milliseconds_since(self._start)
        return self.timeline is not None and "event-stream" not in (content_type or "")

    def review(self, reply: Reply, replace: Callable[[Reply], None]) -> None:
        altered = self.timeline.on_reply(self, reply) if self.timeline else reply
        if altered != reply:
            replace(altered)
