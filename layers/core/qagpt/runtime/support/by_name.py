"""Locators for elements as a person would name them. They wait and retry like any other locator.

The name is matched in the page, by the files in scripts/. Two equally good elements are an error.
"""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from string import punctuation
from typing import Any
from urllib.parse import quote, urlsplit

from playwright.sync_api import Error, FrameLocator, Locator, Page, Playwright, expect

from .bundle import NAMING, bundle

SCRIPTS = (*NAMING, "regions.js", "find.js")
SETTLE_S = 2
POLL_MS = 50
LATE_OPTION_MS = 10_000
STATUS = "() => performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0"
OPTIONS = "list => list.options && [...list.options].map(option => [option.label, option.value])"


def register(playwright: Playwright, extension: str = "") -> None:
    # Another folder of tests may have registered the same engine.
    with suppress(Error):
        source = bundle(SCRIPTS, f"{extension}\nreturn engine;")
        playwright.selectors.register("named", source, content_script=True)


def prepare(page: Page, base_url: str, headers: dict[str, str]) -> None:
    """Say yes to confirm boxes, and send the headers to the application but to no other host."""
    page.on("dialog", lambda dialog: dialog.accept())
    if headers:
        send_headers(page, base_url, headers)


def send_headers(page: Page, base_url: str, headers: dict[str, str]) -> None:
    """`page.route` would carry them along a redirect to any host. Chromium itself asks at each hop."""

    def add_headers(paused: dict[str, Any]) -> None:
        both = [*paused["request"]["headers"].items(), *headers.items()]
        merged = {name.lower(): {"name": name, "value": value} for name, value in both}
        request = {"requestId": paused["requestId"], "headers": list(merged.values())}
        # The page may have dropped the request, or closed.
        with suppress(Error):
            session.send("Fetch.continueRequest", request)

    address = urlsplit(base_url)
    default_port = ":443" if address.scheme == "https" else ":80"
    site = f"{address.scheme}://{address.netloc.lower().removesuffix(default_port)}/*"
    session = page.context.new_cdp_session(page)
    session.on("Fetch.requestPaused", add_headers)
    session.send("Fetch.enable", {"patterns": [{"urlPattern": site}]})


def selector(**query: str) -> str:
    return "named=" + json.dumps({key: value for key, value in query.items() if value}, ensure_ascii=False)


def element(page: Page, name: str, kind: str, region: str = "", **more: str) -> Locator:
    """The element of that name. Its kind, such as "field" or "clickable", follows from the action."""
    if frame := _frame_called(page, region):
        return frame.locator(selector(name=name, kind=kind, **more))
    return page.frame_locator().locator(selector(name=name, kind=kind, region=region, **more))


def text_on(page: Page, text: str, region: str = "") -> Locator:
    """The place that shows the text, ignoring case and spacing."""
    if not text.strip():
        raise ValueError("The expected text is empty, so any page would show it.")
    on_page = page.locator(selector(name=text, kind="text", region=region))
    return on_page if len(page.frames) > 1 and on_page.count() else element(page, text, "text", region)


def choose(choices: Locator, option: str) -> None:
    """Pick an option by its label, else by its value, from a native list or a styled one."""
    options = choices.evaluate(OPTIONS)
    if options is None:
        _choose_styled(choices, option)
    elif (index := _index_of(option, options)) is not None:
        choices.select_option(index=index)
    else:
        choices.select_option(option, timeout=LATE_OPTION_MS)


def expect_value(field: Locator, value: str) -> None:
    """The field's whole value. For a list, the chosen option's label will do as well."""
    _expect_content(field, value)


def expect_populated(field: Locator, typed: str) -> None:
    """The field holds what was typed, though it may have changed its case, spacing or punctuation."""
    characters = [character for character in typed if character.isalnum()] or list(typed)
    pattern = re.compile(r"[\W_]*".join(map(re.escape, characters)), re.IGNORECASE)
    _expect_content(field, pattern)


def expect_no_text(page: Page, text: str, region: str = "") -> None:
    """Any text is absent from a page that is still loading or has crashed, or a region that isn't there."""
    page.wait_for_load_state("domcontentloaded")
    wait_for_replies(page)
    if region:
        expect(page.frame_locator().locator(selector(kind="region", region=region))).to_be_visible()
    expect(text_on(page, text, region)).to_have_count(0)
    status = page.locator(":root").evaluate(STATUS)
    assert status < 500, f"The page is a server error ({status}), which shows nothing about the text."


def containing(text: str) -> re.Pattern[str]:
    if not text:
        raise ValueError("The expected part of the URL is empty, so any URL would hold it.")
    # The browser reports a URL with its spaces and accents encoded.
    spellings = {text, quote(text, safe=punctuation)}
    return re.compile("|".join(map(re.escape, sorted(spellings))))


def _frame_called(page: Page, region: str) -> FrameLocator | None:
    """A frame of another origin can't see its own title, so it is entered from outside."""
    if not region or len(page.frames) == 1:
        return None
    frames = page.locator(selector(kind="frame", region=region))
    return frames.content_frame if frames.count() == 1 else None


def _expect_content(field: Locator, content: str | re.Pattern[str]) -> None:
    expect(field).to_be_attached()
    if not field.evaluate("field => field.matches('input, textarea, select')"):
        expect(field).to_have_text(content)
        return
    options = field.evaluate(OPTIONS) or []
    index = _index_of(content, options) if isinstance(content, str) else None
    expect(field).to_have_value(content if index is None else options[index][1])


def _choose_styled(choices: Locator, option: str) -> None:
    wanted = element(choices.page, option, "option")
    if choices.get_attribute("role") != "listbox":
        choices.click()
        search = choices.page.locator("input:focus:read-write")
        # Some lists load their options only for what is typed.
        if search.count() and not wanted.count():
            search.fill(option)
    try:
        wanted.click(timeout=LATE_OPTION_MS)
    except Error:
        if wanted.count():
            raise
        # In the words that Playwright uses for a native list.
        raise Error(f'Choosing "{option}" did not find some options.') from None


def _index_of(option: str, options: list[list[str]]) -> int | None:
    words = option.casefold().split()
    exact = [at for at, (label, _) in enumerate(options) if label == option]
    alike = [at for at, (label, _) in enumerate(options) if label.casefold().split() == words]
    by_value = [at for at, (_, value) in enumerate(options) if value == option]
    return next(iter(exact + alike + by_value), None)


def wait_for_replies(page: Page) -> None:
    deadline = time.monotonic() + SETTLE_S
    pending = [
        request for request in page.requests() if request.resource_type in ("document", "fetch", "xhr")
    ]
    while pending and time.monotonic() < deadline:
        page.wait_for_timeout(POLL_MS)
        pending = [request for request in pending if not (request.existing_response or request.failure)]
