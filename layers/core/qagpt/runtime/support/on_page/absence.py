"""Checks that something is not there, or not more often. Anything is absent from a page that isn't ready."""

from __future__ import annotations

import time
from typing import Any

from playwright.sync_api import Page, expect

from . import asking
from .asking import ask, explained, polling, selector, within
from .finding import PROBLEMS, text_on
from .settling import await_start, has_timers, is_at_work
from .tabs import tabs_of
from .traffic import answered_requests, failure_among

UNREADY = {"loading": "The page is still loading.", "blank": "The page is blank.", **PROBLEMS}


def expect_no_text(page: Page, text: str, region: str = "") -> None:
    """Text that goes away holds, unless it is a message that the last action raised."""
    _expect_none(page, text, "unwanted", region, f'Expected no "{text}"{within(region)}.')


def expect_hidden(page: Page, name: str, region: str = "") -> None:
    _expect_none(page, name, "unhidden", region, f'Expected "{name}"{within(region)} to be hidden.')


def expect_count(page: Page, name: str, count: int | str, region: str = "") -> None:
    """How many elements have that role, such as "row", or show that text."""
    expected = f'Expected {count} of "{name}"{within(region)}.'
    in_lists = _ready(page, {"name": name, "kind": "each", "region": region}, expected).get("count")
    if in_lists is not None:
        assert in_lists == int(count), f"{expected} There are {in_lists}."
        return
    each = text_on(page, name, region, "each")
    with explained(lambda: f"{expected} There are {each.count()}."):
        expect(each).to_have_count(int(count))


def _expect_none(page: Page, name: str, kind: str, region: str, expected: str) -> None:
    query = {"name": name, "kind": kind, "region": region}
    was_shown = _ready(page, query, expected)["shown"]
    found = text_on(page, name, region, kind)
    if kind == "unwanted" and found.page is not tabs_of(page).current:
        raise AssertionError(f'{expected} A native dialog said "{found.text_content()}".')
    with explained(
        lambda: f'{expected} The page shows "{ask(found.page, "standing", **query)["shown"] or name}".'
    ):
        expect(found).to_have_count(0)
    # What took it away may have been a crash.
    if was_shown:
        _ready(page, query, expected)


def _ready(page: Page, query: dict[str, str], expected: str) -> dict[str, Any]:
    """Waits until the page has done all that the last action began, with its lists scrolled through."""
    tabs, swept, report = tabs_of(page), dict[str, Any](), dict[str, Any]()
    await_start(page)
    started = last_busy = time.monotonic()
    for _ in polling(page, 2 * asking.WAIT_S):
        current = tabs.current
        requests = answered_requests(current, tabs)
        asked = _inside_frame(current, query)
        report = ask(current, "standing", **asked)
        if fault := _fault(report) or failure_among(requests, tabs, report["actedAt"]):
            raise AssertionError(f"{expected} The page can't show that, since {fault}.")
        if report["raised"]:
            how = "last action raised the message" if report["actedAt"] and not swept else "page shows"
            raise AssertionError(f'{expected} The {how} "{report["raised"]}".')
        # A page that is never idle is judged all the same, once it has had its time.
        if time.monotonic() - started < asking.WAIT_S and is_at_work(tabs, report):
            last_busy = time.monotonic()
            continue
        is_busy = report["raised"] is None or has_timers(report, swept.get("since", 0))
        if is_busy or tabs.current is not current:
            continue
        is_found = report["shown"] and query["kind"] != "each"
        if not is_found and report["extent"] != swept.get("extent", 0):
            swept = ask(current, "scrolled", **asked) | {"extent": report["extent"], "since": report["now"]}
            assert swept["outcome"] != "late", f"{expected} A list is too long to be scrolled to its end."
        elif is_found or not report["unready"]:
            return report | swept
        elif time.monotonic() - last_busy > asking.WAIT_S:
            break
    if report["unready"]:
        raise AssertionError(f"{expected} {UNREADY[report['unready']].format(**query)}")
    assert report["extent"] == swept.get("extent", report["extent"]), f"{expected} A list keeps growing."
    return report | swept


def _fault(report: dict[str, Any]) -> str:
    if report["isBrowsersPage"]:
        return "it failed to load, and the browser shows its own error page"
    if report["isPainted"]:
        return "it paints its content on a canvas, where text can't be read. Name a region beside that"
    return f"it is a server error ({report['status']})" if report["status"] >= 500 else ""


def _inside_frame(page: Page, query: dict[str, str]) -> dict[str, str]:
    """The top page can't see a region that lies in a frame of another origin, so it answers for itself."""
    if not query["region"] or len(page.frames) == 1:
        return query
    region = selector(kind="region", region=query["region"])
    is_elsewhere = not page.locator(region).count() and page.frame_locator().locator(region).count()
    return {**query, "name": "\0", "region": ""} if is_elsewhere else query
