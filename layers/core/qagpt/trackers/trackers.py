"""The trackers. Each is a package here with an `events` module (in) and an `api` module (out)."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol

from qagpt.errors import NotFoundError
from qagpt.trackers.issue import Ignored, Issue
from qagpt.trackers.payloads import Payload

TRACKERS = ("github", "gitlab", "jira")


class Events(Protocol):
    """A tracker's `events` module. Header names are in lower case."""

    def is_authentic(self, headers: Mapping[str, str], raw_body: bytes, secret: str) -> bool: ...

    def screen(self, headers: Mapping[str, str], payload: Payload) -> Ignored | None:
        """Why this event is no news of an issue, if it isn't."""

    def recognises(self, payload: Payload) -> bool: ...

    def issue_in(self, payload: Payload) -> Issue: ...


def package_of(tracker: str) -> str:
    if tracker not in TRACKERS:
        raise NotFoundError(f"There is no such tracker. Use one of: {', '.join(TRACKERS)}.")
    return f"qagpt.trackers.{tracker}"


def events_of(tracker: str) -> Events:
    return import_module(f"{package_of(tracker)}.events")
