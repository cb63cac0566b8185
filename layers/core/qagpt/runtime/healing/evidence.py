"""What the browser showed when a step failed."""

from __future__ import annotations

import base64
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

from playwright.sync_api import BrowserContext, ConsoleMessage, Error, Page, Request, Response

from ..secrets import Placeholders
from .fingerprint import masked

KEPT_ERRORS = 20
LINE_LENGTH = 300
SCREENSHOT_TIMEOUT_MS = 5000
# The requests that a step waits for. A missing icon or font explains no failure.
ESSENTIAL = {"document", "xhr", "fetch", "script"}

_ALERTS_JS = """() => {
    const alerts = "[role=alert], [class*=error i], [class*=danger i], [class*=invalid i], [class*=warn i]";
    const shown = [...document.querySelectorAll(alerts)].filter(one =>
        one.checkVisibility() && !one.matches("html, body, a, button, input, textarea, select") &&
        !one.querySelector("input, textarea, select"));
    const texts = shown.map(one => one.innerText || "");
    const focused = document.activeElement;
    if (focused?.matches(":user-invalid")) texts.push(`The form is invalid: ${focused.labels[0]?.innerText}`);
    return [...new Set(texts.map(text => text.replace(/\\s+/g, " ").trim()))].filter(Boolean).slice(0, 5);
}"""


class Watcher:
    """Listens to browser contexts from their start, so that a failure can be explained afterwards."""

    def __init__(self) -> None:
        self._console: deque[str] = deque(maxlen=KEPT_ERRORS)
        self._network: deque[dict[str, Any]] = deque(maxlen=KEPT_ERRORS)
        self._pending: set[Request] = set()
        self._contexts: WeakSet[BrowserContext] = WeakSet()

    @property
    def is_waiting(self) -> bool:
        return bool(self._pending)

    def forget(self) -> None:
        for seen in (self._console, self._network, self._pending):
            seen.clear()

    def watch(self, context: BrowserContext) -> None:
        if context in self._contexts:
            return
        self._contexts.add(context)
        context.on("console", self._on_console)
        context.on("weberror", lambda error: self._console.append(f"Uncaught {error.error.message}"))
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_failure)

    def observe(self, page: Page, variables: Mapping[str, str]) -> dict[str, Any]:
        """The fields of a `causes.Failure` that the browser can give."""
        alerts, screenshot, asks_for_password = [], "", False
        pending = [_described(request) for request in self._pending]
        with suppress(Error):
            screenshot = _screenshot(page, variables)
            alerts = page.evaluate(_ALERTS_JS)
            asks_for_password = page.locator("input[type=password]:visible").count() == 1
        texts = {"console_errors": list(self._console), "alerts": alerts, "pending_requests": pending}
        return {
            **{
                key: [line[:LINE_LENGTH] for line in lines] for key, lines in masked(texts, variables).items()
            },
            "bad_responses": masked(list(self._network), variables),
            "screenshot": screenshot,
            "asks_for_password": asks_for_password,
        }

    def _on_console(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._console.append(message.text)

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ESSENTIAL and _is_own(request):
            self._pending.add(request)

    def _on_response(self, response: Response) -> None:
        self._pending.discard(response.request)
        if response.request.is_navigation_request() and _is_for_top_frame(response.request):
            self._pending.clear()
            for earlier in self._network:
                earlier["is_of_this_page"] = False
        if response.status >= 400:
            self._record(response.request, response.status, response.status_text)

    def _on_failure(self, request: Request) -> None:
        self._pending.discard(request)
        # Leaving a page aborts its requests.
        if "ERR_ABORTED" not in (request.failure or ""):
            self._record(request, 0, request.failure or "failed")

    def _record(self, request: Request, status: int, problem: str) -> None:
        if request.resource_type in ESSENTIAL:
            facts = {"status": status, "problem": problem, "is_own": _is_own(request)}
            self._network.append({"request": _described(request), **facts})


def _is_own(request: Request) -> bool:
    """To the application's host or one beside it, and not to an advertiser's."""
    with suppress(Error):
        sites = [
            (urlsplit(url).hostname or "").split(".")[-2:] for url in (request.url, request.frame.page.url)
        ]
        return sites[0] == sites[1] or (request.is_navigation_request() and _is_for_top_frame(request))
    return False


def _is_for_top_frame(request: Request) -> bool:
    # A pop-up's first request has no frame yet.
    with suppress(Error):
        return request.frame.parent_frame is None
    return False


def _described(request: Request) -> str:
    """Without the query or user information, which may carry a token."""
    url = urlsplit(request.url)
    return f"{request.method} {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def _screenshot(page: Page, variables: Mapping[str, str]) -> str:
    values = Placeholders(variables).values
    covered = []
    for frame in filter(lambda frame: frame.url, page.frames):
        covered.append(frame.locator("input[type=password], input[autocomplete*=password]"))
        covered += [frame.get_by_text(value) for value in values]
        fields = frame.locator("input, textarea")
        shown = fields.evaluate_all("fields => fields.map(field => field.value)")
        covered += [fields.nth(at) for at, text in enumerate(shown) if any(value in text for value in values)]
    image = page.screenshot(type="jpeg", quality=50, scale="css", mask=covered, timeout=SCREENSHOT_TIMEOUT_MS)
    return base64.b64encode(image).decode()
