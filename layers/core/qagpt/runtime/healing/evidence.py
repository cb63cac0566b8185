"""What the browser's pages asked for and logged, and which of it the failing step led to."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit
from weakref import WeakSet

from playwright.sync_api import BrowserContext, ConsoleMessage, Error, Page, Request, Response

from ..messages import PageRequest
from ..secrets import is_secret_header, secrets_in, secrets_in_header

KEPT_ERRORS = 20
KEPT_REQUESTS = 500
# The requests that a step waits for. A missing icon or font explains no failure.
ESSENTIAL = {"document", "xhr", "fetch", "script"}
# Listening slows a passing test by a fifth. A newer Playwright can be asked afterwards instead.
HAS_HINDSIGHT = hasattr(Request, "existing_response") and hasattr(Page, "requests")


class Watcher:
    def __init__(self) -> None:
        self._contexts: WeakSet[BrowserContext] = WeakSet()
        self._heard: WeakSet[BrowserContext] = WeakSet()
        self._console: deque[str] = deque(maxlen=KEPT_ERRORS)
        self._starts: dict[Request, float] = {}
        self._responses: dict[Request, Response] = {}
        self._test_began = self._step_began = 0.0
        self._is_input = False

    @property
    def is_waiting(self) -> bool:
        requests = _of_page(self._requests())
        return any(not self._response(one) and not one.failure and _is_own(one) for one in requests)

    def forget(self) -> None:
        for seen in (self._console, self._starts, self._responses):
            seen.clear()
        self._test_began = self._step_began = time.time()

    def watch(self, context: BrowserContext, *, closely: bool = False) -> None:
        if context not in self._contexts:
            self._contexts.add(context)
            # Playwright tells why a request failed only if someone was listening at the time.
            context.on("requestfailed", lambda _: None)
        if (closely or not HAS_HINDSIGHT) and context not in self._heard:
            self._heard.add(context)
            context.on("console", lambda message: self._console.extend(_errors([message])))
            context.on("weberror", lambda error: self._console.append(f"Uncaught {error.error.message}"))
            context.on("request", self._on_request)
            context.on("response", lambda response: self._responses.update({response.request: response}))

    def step_begins(self, *, is_input: bool) -> None:
        """What came before is not this step's doing, nor that of the checks that follow it."""
        self._step_began, self._is_input = time.time(), is_input

    def console_errors(self) -> list[str]:
        errors = list(self._console)
        for page in self._unheard_pages():
            with suppress(Error):
                errors += _errors(page.console_messages(filter="all"))
                errors += [f"Uncaught {error.message}" for error in page.page_errors(filter="all")]
        return errors[-KEPT_ERRORS:]

    def troubled_requests(self) -> list[PageRequest]:
        requests, troubled = self._requests(), []
        tied = self._tied(requests)
        for request in requests:
            response = self._response(request)
            status = response.status if response else 0
            is_left_behind = not status and not request.failure and request not in _of_page(requests)
            # Leaving a page aborts its requests.
            if not 0 < status < 400 and not is_left_behind and "ERR_ABORTED" not in (request.failure or ""):
                troubled.append(
                    PageRequest(_described(request), status, request.failure or "", request in tied)
                )
        return troubled[-KEPT_ERRORS:]

    def secrets(self) -> Iterator[str]:
        """The tokens that the pages sent, and their cookies."""
        for request in self._requests():
            yield from secrets_in(request.url)
            for name, value in request.headers.items():
                yield from secrets_in_header(value) if is_secret_header(name) else ()
        for context in [one for one in self._contexts if one.pages]:
            with suppress(Error):
                yield from (one for cookie in context.cookies() for one in secrets_in_header(cookie["value"]))

    def _tied(self, requests: list[Request]) -> list[Request]:
        """The page that the last step opened, or else what its input sent that was not being sent anyway."""
        current = _of_page(requests)
        if (
            current
            and _opens_page(current[0])
            and (self._start(current[0]) or time.time()) >= self._step_began
        ):
            return current[:1]
        anyway = {
            _described(one) for one in current if self._start(one) < self._step_began and one.method == "GET"
        }
        return [
            request
            for request in current
            if self._is_input and self._start(request) >= self._step_began
            if _is_own(request) and _described(request) not in anyway
        ]

    def _requests(self) -> list[Request]:
        requests = list(self._starts)
        for page in self._unheard_pages():
            with suppress(Error):
                requests += [one for one in page.requests() if not 0 < self._start(one) < self._test_began]
        return [request for request in requests if request.resource_type in ESSENTIAL]

    def _unheard_pages(self) -> list[Page]:
        return [page for context in self._contexts if context not in self._heard for page in context.pages]

    def _on_request(self, request: Request) -> None:
        self._starts[request] = time.time()
        if len(self._starts) > KEPT_REQUESTS:
            oldest = next(iter(self._starts))
            del self._starts[oldest]
            self._responses.pop(oldest, None)

    def _start(self, request: Request) -> float:
        """0 for a request that has had no answer, unless it was heard to start."""
        return max(request.timing["startTime"], 0) / 1000 or self._starts.get(request, 0)

    def _response(self, request: Request) -> Response | None:
        return request.existing_response if HAS_HINDSIGHT else self._responses.get(request)


def _errors(messages: list[ConsoleMessage]) -> list[str]:
    texts = [message.text for message in messages if message.type == "error"]
    return [text for text in texts if not text.startswith("Failed to load resource")]


def _of_page(requests: list[Request]) -> list[Request]:
    """From the request for the last page that was opened."""
    return requests[max((at for at, one in enumerate(requests) if _opens_page(one)), default=0) :]


def _is_own(request: Request) -> bool:
    """To the application's host or one beside it, and not to an advertiser's."""
    with suppress(Error):
        urls = (request.url, request.frame.page.url)
        first, second = ((urlsplit(url).hostname or "").split(".")[-2:] for url in urls)
        return first == second or _opens_page(request)
    return False


def _opens_page(request: Request) -> bool:
    # A pop-up's first request has no frame yet.
    with suppress(Error):
        return request.is_navigation_request() and request.frame.parent_frame is None
    return False


def _described(request: Request) -> str:
    """Without the query or user information, which may carry a token."""
    url = urlsplit(request.url)
    return f"{request.method} {url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
