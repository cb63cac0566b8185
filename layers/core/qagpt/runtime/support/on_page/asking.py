"""The way to the scripts in the page: selectors for elements, and questions for all else."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import Error, Frame, Page, Playwright

from ..bundle import FINDING, bundle

POLL_MS = 50
# How long a step waits for what Playwright itself doesn't wait for, such as a tab or a download.
WAIT_S = 10.0
# `timers` and `defers` are as timers.js keeps them. Without that script, the page may be doing anything.
ASK = """query => new Promise(resolve => {
    const id = Math.random(), timers = () => [...window[Symbol.for("named.timers")]?.values() ?? []];
    const kept = () => ({timers: timers(), defers: window[Symbol.for("named.defers")] ?? true});
    const listener = event => resolve({...JSON.parse(event.detail), ...kept(), now: Date.now()});
    document.addEventListener(`named:reply:${id}`, listener, {once: true});
    const question = {cancelable: true, detail: JSON.stringify({id, ...query})};
    if (document.dispatchEvent(new CustomEvent("named:question", question))) resolve(null);
})"""


class StepError(AssertionError):
    """The page did not let an action do what its step says."""


def register(playwright: Playwright, extension: str = "") -> None:
    # Another folder of tests may have registered the same engine.
    with suppress(Error):
        source = bundle(FINDING, f"{extension}\nreturn engine;")
        playwright.selectors.register("named", source, content_script=True)


def selector(**query: str) -> str:
    return "named=" + json.dumps({key: value for key, value in query.items() if value}, ensure_ascii=False)


def ask(page: Page | Frame, report: str, **query: str) -> dict[str, Any]:
    """One of the reports in reports.js. A page that is being left is asked again once the next has come."""
    reply: dict[str, Any] | None = None
    for _ in polling():
        try:
            reply = page.evaluate(ASK, {"report": report, **query})
            if reply is not None:
                break
            # The scripts start with the first locator that is used in a document.
            page.locator(selector(kind="region")).count()
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
    if reply is None or "error" in reply:
        raise Error(f"The page could not be read. {reply['error'] if reply else 'It keeps navigating.'}")
    return reply


def polling(page: Page | None = None, seconds: float | None = None) -> Iterator[None]:
    """Goes round until the time is up. Given a page, it pauses between rounds and takes in its events."""
    deadline = time.monotonic() + (WAIT_S if seconds is None else seconds)
    yield
    while time.monotonic() < deadline:
        if page:
            next(iter(page.context.pages), page).wait_for_timeout(POLL_MS)
        yield


@contextmanager
def explained(message: Callable[[], str]) -> Iterator[None]:
    """Puts a failed expectation in the step's own terms."""
    __tracebackhide__ = True
    try:
        yield
    except AssertionError as error:
        with suppress(Error):
            error.args = (message(),)
        raise


def within(region: str) -> str:
    return f' in "{region}"' if region else ""


def listed(texts: list[str]) -> str:
    return ", ".join(f'"{text}"' for text in texts) or "nothing"
