"""What a page has asked of its application, and has not been given."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import Error, Page, Request

from . import asking
from .asking import polling
from .tabs import Tabs, tabs_of

BRINGS_CONTENT = ("document", "fetch", "xhr", "script")
# Requests that go on beside whatever a person does.
BACKGROUND = re.compile(
    r"analytic|telemetry|metric|beacon|heartbeat|long-?poll|socket\.io|sockjs|signalr|/cdn-cgi/"
    r"|/(track(ing)?|collect|ping|poll|events?|stream|subscribe|rum|ads?)(/|$)",
    re.IGNORECASE,
)
# A read that takes longer is likely to be a long poll.
READ_S = 3


def wait_for_replies(page: Page) -> None:
    tabs = tabs_of(page)
    answered_requests(tabs.current, tabs)


def answered_requests(page: Page, tabs: Tabs) -> list[Request]:
    """Waits for this document's requests. One that outlasts the wait counts as a long poll from then on."""
    requests = _requests_of(page)
    pending = [one for one in requests if _is_pending(one) and _address(one) not in tabs.long_polls]
    if not pending:
        return requests
    for _ in polling(page):
        if not any(map(_is_pending, pending)):
            # A reply often leads to the next request.
            return answered_requests(page, tabs) if _may_go_on(requests, pending) else _requests_of(page)
    tabs.long_polls.update(_address(one) for one in pending if _is_pending(one))
    return _requests_of(page)


def awaits_replies(page: Page, tabs: Tabs) -> bool:
    now = time.monotonic()
    pending = [one for one in _requests_of(page) if _is_pending(one) and _address(one) not in tabs.long_polls]
    waited = [(one, now - tabs.pending_since.setdefault(one, now)) for one in pending]
    return any(seconds < (READ_S if one.method == "GET" else asking.WAIT_S) for one, seconds in waited)


def has_its_files(tabs: Tabs, scripts: list[str]) -> bool:
    """Whether each script, picture and font that the page asked for has come, and no script but these."""
    # Chromium is asked, since `page.requests()` would have Playwright report each request from then on.
    with suppress(Error, KeyError):
        files = tabs.sessions[tabs.current].send("Page.getResourceTree")["frameTree"]["resources"]
        return all(
            one["url"].partition("?")[0] in scripts if one["type"] == "Script" else one["mimeType"]
            for one in files
        )
    return False


def failure_among(requests: list[Request], tabs: Tabs, since_ms: float) -> str:
    """The last request to fail since then that wasn't made good, in words."""
    for request in reversed({_address(one): one for one in requests}.values()):
        response = request.existing_response
        if response and response.status >= 500 and request.timing["startTime"] >= since_ms:
            return f"{_address(request)} was answered with {response.status}"
        has_failed = not response and "ABORTED" not in (request.failure or "ABORTED")
        if has_failed and tabs.failed_at_ms.get(request, since_ms) >= since_ms:
            return f"{_address(request)} failed with {request.failure}"
        is_loading = request.method in ("PUT", "PATCH", "DELETE") or request.resource_type == "document"
        if is_loading and _is_pending(request):
            return f"{_address(request)} has not been answered"
    return ""


def _requests_of(page: Page) -> list[Request]:
    requests = [one for one in page.requests() if one.resource_type in BRINGS_CONTENT]
    loads = [
        at for at, one in enumerate(requests) if one.is_navigation_request() and not one.frame.parent_frame
    ]
    return [
        one
        for one in requests[loads[-1] if loads else 0 :]
        if _site(one.url) == _site(page.url) and not BACKGROUND.search(urlsplit(one.url).path)
    ]


def _may_go_on(requests: list[Request], answered: list[Request]) -> bool:
    """Not if the page only asks the same thing over and over."""
    earlier = {_address(one) for one in requests if one not in answered}
    return any(_address(one) not in earlier for one in answered)


def _is_pending(request: Request) -> bool:
    return not (request.existing_response or request.failure)


def _address(request: Request) -> str:
    return f"{request.method} {urlsplit(request.url).path}"


def _site(url: str) -> list[str]:
    return (urlsplit(url).hostname or "").split(".")[-2:]
